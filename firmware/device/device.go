// Package device reaches a real board through Linux's spidev or i2c-dev, and keeps its owner's neurons safe
// while it is in use.
//
// The steps are [Open], [Device.Identify], [Device.Borrow], any use of [Device.Port], and [Device.Close].
// No neuron is written before Borrow has a backup that is known to be good, and Close puts that back.
package device

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A Config names a board, and its link.
type Config struct {
	// Path is the device file, such as /dev/spidev0.0 or /dev/i2c-1.
	Path string
	// Board is by default a NeuroShield on SPI, and a CM1K on I2C.
	Board bus.Board
	// Via is [rig.SPI] or [rig.I2C]. Open takes it from Path; for New it is by default the board's link.
	Via rig.Interface
	// LinkSpeed is SPI's clock: by default, and at most, the board's fastest. A program cannot set I2C's.
	LinkSpeed registers.Frequency
}

func (c *Config) complete() error {
	if c.Via == rig.I2C {
		c.Board = cmp.Or(c.Board, bus.CM1KI2C)
	}
	c.Board = cmp.Or(c.Board, bus.NeuroShield)
	c.Via = cmp.Or(c.Via, rig.LinkOf(c.Board))
	switch {
	case c.Via == rig.I2C && c.LinkSpeed != 0:
		return errors.New("a program cannot set the speed of an I2C bus: Linux takes it from the device tree")
	case c.Via == rig.I2C:
	case c.Via != rig.SPI || c.Board.SPISpeed == 0:
		return fmt.Errorf("the %s board has no SPI bridge, so it cannot be at %s", c.Board.Name, c.Path)
	case c.LinkSpeed > c.Board.SPISpeed:
		return fmt.Errorf("the %s takes SPI at up to %v, and its neurons would not be safe at %v", c.Board.Name, c.Board.SPISpeed, c.LinkSpeed)
	default:
		c.LinkSpeed = cmp.Or(c.LinkSpeed, c.Board.SPISpeed)
	}
	return nil
}

// A Link makes one transfer: an SPI frame, or an I2C write to the chip and then a read.
type Link func(w, r []byte) error

// Tx makes a Link an [spi.Conn].
func (l Link) Tx(w, r []byte) error { return l(w, r) }

type i2cLink Link

func (l i2cLink) Tx(_ uint16, w, r []byte) error { return l(w, r) }

// A Device is an open board. One goroutine uses it, and another may call [Device.Abort].
type Device struct {
	// Config has its defaults filled in.
	Config Config
	// Part and Chips are the chain that [Device.Identify] confirmed.
	Part  registers.Part
	Chips int
	// Restored is set once Close or Abort has put borrowed neurons back.
	Restored bool

	chain   survey
	release func()

	// mu is held for each transfer, and throughout any step that must not be cut short.
	mu         sync.Mutex
	link       Link
	closed     bool
	closeErr   error
	modeSaved  bool
	mode       uint8                    // ModeKNN or 0, as the board was found
	backup     *knowledgefile.Knowledge // set while the neurons are borrowed
	backupPath string
}

// New returns a device on a link that is already open, such as a rig's. It sends nothing.
func New(config Config, link Link) (*Device, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	return &Device{Config: config, link: link, release: func() {}}, nil
}

// Model describes a simulator of the identified board.
func (d *Device) Model() rig.Config {
	return rig.Config{Board: d.Config.Board, Part: d.Part, Chips: d.Chips, Via: d.Config.Via, LinkSpeed: d.Config.LinkSpeed}
}

var (
	errClosed      = errors.New("the device is closed")
	errNotBorrowed = errors.New("the board's neurons have no backup")
)

// Port returns a new port on the board. It sends nothing unless the neurons are borrowed.
func (d *Device) Port() registers.Port { return d.portOn(d.Tx) }

// Tx makes one raw transfer, as a [Link] does. It sends nothing unless the neurons are borrowed.
func (d *Device) Tx(w, r []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backup == nil {
		return errNotBorrowed
	}
	return d.txLocked(w, r)
}

// txUnborrowed is for the steps before Borrow, which write no neuron.
func (d *Device) txUnborrowed(w, r []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.txLocked(w, r)
}

func (d *Device) txLocked(w, r []byte) error {
	if d.closed {
		return errClosed
	}
	if err := d.link(w, r); err != nil {
		return fmt.Errorf("%s: %w", d.Config.Path, err)
	}
	return nil
}

// portOn makes a new master, since one that has failed stays so.
func (d *Device) portOn(link Link) registers.Port {
	if d.Config.Via == rig.I2C {
		return i2c.NewMaster(i2cLink(link))
	}
	return spi.NewMaster(link)
}

// CanReset reports whether the link can pulse G_RESET_, which takes a bridge with an FPGA.
func (d *Device) CanReset() bool { return d.Config.Via == rig.SPI && !d.Config.Board.NoFPGA }

// Reset pulses G_RESET_ on a borrowed board.
func (d *Device) Reset() error {
	if !d.CanReset() {
		return fmt.Errorf("the %s cannot be reset through %s", d.Config.Board.Name, d.Config.Path)
	}
	port := d.Port()
	PulseReset(port)
	return registers.Err(port)
}

// PulseReset resets the chip through a bridge's FPGA, and waits for it. If the link fails, the port keeps the error.
func PulseReset(port registers.Port) {
	port.Write(spi.FPGAReset, 0)
	// This is generous, since no source says how long a bridge holds G_RESET_ low.
	time.Sleep(50 * time.Millisecond)
}

// Close puts the borrowed neurons and the settings back, reads them to be sure, and frees the device.
// If they cannot be put back, the error is a [*RestoreError]. A second call only returns the same.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.closeLocked()
}

// Abort is Close for a process that is about to exit, as on a signal. It may be called while another
// goroutine uses the device, and that goroutine then blocks for ever.
func (d *Device) Abort() error {
	d.mu.Lock()
	return d.closeLocked()
}

func (d *Device) closeLocked() error {
	switch {
	case d.closed:
		return d.closeErr
	case d.backup != nil:
		d.closeErr = d.putBack()
		d.Restored = d.closeErr == nil
	case d.modeSaved:
		// A survey or a save may have been cut short in Save/Restore mode. Its own error is the one to report.
		d.portOn(d.txLocked).Write(registers.NSR, uint16(d.mode))
	}
	d.closed, d.backup = true, nil
	d.release()
	return d.closeErr
}
