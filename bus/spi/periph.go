package spi

import (
	"errors"
	"fmt"
	"sync"

	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

var (
	_ spi.PortCloser = (*Bridge)(nil)
	_ spi.Conn       = (*Bridge)(nil)
	_ conn.Limits    = (*Bridge)(nil)
)

// maxMessage is the default size of the buffer of Linux's spidev.
const maxMessage = 4096

var errClosed = errors.New("spi: the port is closed")

// periphPort is the state of a Bridge as a periph.io port. It refuses what
// periph.io's Linux port refuses, and is as safe for concurrent use.
type periphPort struct {
	sync.Mutex
	connected, closed bool
	driverSelects     bool // the driver asked for NoCS, and works chip select itself
	wanted, limit     registers.Frequency
	unwantedMISO      []byte
}

// Configure is Apply with the mode as periph.io gives it.
func (b *Bridge) Configure(speed registers.Frequency, mode spi.Mode, bits int) {
	linuxMode := uint8(mode & spi.Mode3)
	if mode&spi.LSBFirst != 0 {
		linuxMode |= LSBFirst
	}
	if mode&spi.HalfDuplex != 0 {
		linuxMode |= threeWire
	}
	b.periph.driverSelects = mode&spi.NoCS != 0
	b.Apply(Settings{Speed: speed, Mode: linuxMode, Bits: bits})
}

func (b *Bridge) String() string { return "nmsim " + b.board.Name }

func hertz(speed physic.Frequency) (registers.Frequency, error) {
	if speed < 100*physic.Hertz || speed > physic.GigaHertz {
		return 0, fmt.Errorf("spi: a speed of %v is not from 100Hz to 1GHz", speed)
	}
	return registers.Frequency(speed / physic.Hertz), nil
}

// speed is the lower of what Connect and LimitSpeed gave, or 0 before either.
func (p *periphPort) speed() registers.Frequency {
	if p.wanted == 0 || p.limit == 0 {
		return max(p.wanted, p.limit)
	}
	return min(p.wanted, p.limit)
}

// Connect sets the link up. It works once, until [Bridge.Reopen].
func (b *Bridge) Connect(speed physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	b.periph.Lock()
	defer b.periph.Unlock()
	wanted, err := hertz(speed)
	switch {
	case err != nil:
		return nil, err
	case mode&^(spi.Mode3|spi.HalfDuplex|spi.NoCS|spi.LSBFirst) != 0:
		return nil, fmt.Errorf("spi: there is no mode %v", mode)
	case bits < 1 || bits > 255:
		return nil, fmt.Errorf("spi: a word cannot have %d bits", bits)
	case b.periph.closed:
		return nil, errClosed
	case b.periph.connected:
		return nil, errors.New("spi: Connect works only once on a port")
	}
	b.periph.connected, b.periph.wanted = true, wanted
	b.Configure(b.periph.speed(), mode, bits)
	return b, nil
}

// LimitSpeed caps the link's clock, whatever Connect asks for.
func (b *Bridge) LimitSpeed(speed physic.Frequency) error {
	b.periph.Lock()
	defer b.periph.Unlock()
	limit, err := hertz(speed)
	if err != nil {
		return err
	}
	b.periph.limit = limit
	b.ConfigureAsLinux(b.periph.speed(), b.settings.Mode, b.settings.Bits)
	return nil
}

// Close makes the port unusable. The chip keeps its state, and chip select its level.
func (b *Bridge) Close() error {
	b.periph.Lock()
	defer b.periph.Unlock()
	if b.periph.closed {
		return errClosed
	}
	b.periph.closed = true
	return nil
}

// Reopen gives a fresh port on the same board, as a program that starts again would find it.
func (b *Bridge) Reopen() {
	b.periph.Lock()
	defer b.periph.Unlock()
	b.periph.connected, b.periph.closed, b.periph.wanted, b.periph.limit = false, false, 0, 0
	b.Configure(0, spi.Mode0, 8)
}

// Duplex is full, unless Connect asked for half.
func (b *Bridge) Duplex() conn.Duplex {
	b.periph.Lock()
	defer b.periph.Unlock()
	if b.halfDuplex() {
		return conn.Half
	}
	return conn.Full
}

func (b *Bridge) halfDuplex() bool { return b.settings.Mode&threeWire != 0 }

// MaxTxSize is the most bytes that one call takes.
func (b *Bridge) MaxTxSize() int { return maxMessage }

// Tx is one frame. One buffer may be empty. If neither is, they have one
// length, or in half duplex r is read after w is written.
func (b *Bridge) Tx(w, r []byte) error {
	b.periph.Lock()
	defer b.periph.Unlock()
	if b.halfDuplex() && len(w) > 0 && len(r) > 0 {
		return b.sendPackets([]spi.Packet{{W: w, KeepCS: true}, {R: r}})
	}
	return b.sendPackets([]spi.Packet{{W: w, R: r}})
}

// TxPackets ends a frame after each packet without KeepCS.
func (b *Bridge) TxPackets(packets []spi.Packet) error {
	b.periph.Lock()
	defer b.periph.Unlock()
	return b.sendPackets(packets)
}

// Read is Tx with nothing to write.
func (b *Bridge) Read(r []byte) (int, error) { return transferred(len(r), b.Tx(nil, r)) }

// Write is Tx with nothing to read.
func (b *Bridge) Write(w []byte) (int, error) { return transferred(len(w), b.Tx(w, nil)) }

func transferred(count int, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return count, nil
}

func (b *Bridge) checkPackets(packets []spi.Packet) error {
	total := 0
	for _, p := range packets {
		both := len(p.W) > 0 && len(p.R) > 0
		if both && len(p.W) != len(p.R) {
			return errors.New("spi: the write and read buffers differ in length")
		}
		if both && b.halfDuplex() {
			return errors.New("spi: a packet both writes and reads, in half duplex")
		}
		total += max(len(p.W), len(p.R))
	}
	switch {
	case b.periph.closed:
		return errClosed
	case total == 0:
		return errors.New("spi: the buffers are empty")
	case total > maxMessage:
		return fmt.Errorf("spi: a call has more than the %d bytes that Linux takes", maxMessage)
	}
	return nil
}

func (b *Bridge) sendPackets(packets []spi.Packet) error {
	if err := b.checkPackets(packets); err != nil {
		// The driver may ignore the error, and its traffic is lost either way.
		b.Report.About(err.Error()).Reportf("bad-transfer", "%v", err)
		return err
	}
	for _, p := range packets {
		b.sendPacket(p)
	}
	return nil
}

func (b *Bridge) sendPacket(p spi.Packet) {
	switch {
	case len(p.W) == 0:
		clear(p.R)
		p.W = p.R
	case len(p.R) == 0:
		b.periph.unwantedMISO = append(b.periph.unwantedMISO[:0], p.W...)
		p.R = b.periph.unwantedMISO
	}
	if p.BitsPerWord != 0 {
		defer b.Apply(b.settings)
		b.ConfigureAsLinux(b.settings.Speed, b.settings.Mode, int(p.BitsPerWord))
	}
	if !b.periph.driverSelects {
		b.Select()
	}
	b.Transfer(p.W, p.R)
	if !b.periph.driverSelects && !p.KeepCS {
		b.Deselect()
	}
}

// SelectPin is the board's chip select as a GPIO, for a driver that connects with NoCS.
func (b *Bridge) SelectPin() gpio.PinOut { return selectPin{gpio.INVALID, b} }

type selectPin struct {
	gpio.PinOut
	bridge *Bridge
}

func (p selectPin) Name() string   { return "CS" }
func (p selectPin) String() string { return p.bridge.String() + " CS" }

func (p selectPin) Out(level gpio.Level) error {
	p.bridge.periph.Lock()
	defer p.bridge.periph.Unlock()
	if level == gpio.Low {
		p.bridge.Select()
	} else {
		p.bridge.Deselect()
	}
	return nil
}
