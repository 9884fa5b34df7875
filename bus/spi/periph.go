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
	_ spi.PortCloser = (*Port)(nil)
	_ spi.Conn       = (*Port)(nil)
	_ conn.Limits    = (*Port)(nil)
)

// maxMessage is the default size of the buffer of Linux's spidev.
const maxMessage = 4096

var errClosed = errors.New("spi: the port is closed")

// A Port adapts a [Bridge] to periph.io's port and connection interfaces. Like periph.io's Linux port,
// it refuses invalid calls, and its own methods are safe for concurrent use.
type Port struct {
	*Bridge
	mu                sync.Mutex
	connected, closed bool
	driverSelects     bool // the driver asked for NoCS, and drives chip select itself
	wanted, limit     registers.Frequency
	unwantedMISO      []byte
}

// NewPort makes a port that is not yet connected.
func NewPort(b *Bridge) *Port { return &Port{Bridge: b} }

func (p *Port) configure(speed registers.Frequency, mode spi.Mode, bits int) {
	linuxMode := uint8(mode & spi.Mode3)
	if mode&spi.LSBFirst != 0 {
		linuxMode |= LSBFirst
	}
	if mode&spi.HalfDuplex != 0 {
		linuxMode |= threeWire
	}
	p.driverSelects = mode&spi.NoCS != 0
	p.Apply(Settings{Speed: speed, Mode: linuxMode, Bits: bits})
}

func (p *Port) String() string { return "nmsim " + p.board.Name }

func hertz(speed physic.Frequency) (registers.Frequency, error) {
	if speed < 100*physic.Hertz || speed > physic.GigaHertz {
		return 0, fmt.Errorf("spi: a speed of %v is not from 100Hz to 1GHz", speed)
	}
	return registers.Frequency(speed / physic.Hertz), nil
}

// speed is the lower of what Connect and LimitSpeed gave, or 0 before either.
func (p *Port) speed() registers.Frequency {
	if p.wanted == 0 || p.limit == 0 {
		return max(p.wanted, p.limit)
	}
	return min(p.wanted, p.limit)
}

// Connect sets the link up. It works once, until [Port.Reopen].
func (p *Port) Connect(speed physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wanted, err := hertz(speed)
	switch {
	case err != nil:
		return nil, err
	case mode&^(spi.Mode3|spi.HalfDuplex|spi.NoCS|spi.LSBFirst) != 0:
		return nil, fmt.Errorf("spi: there is no mode %v", mode)
	case bits < 1 || bits > 255:
		return nil, fmt.Errorf("spi: a word cannot have %d bits", bits)
	case p.closed:
		return nil, errClosed
	case p.connected:
		return nil, errors.New("spi: Connect works only once on a port")
	}
	p.connected, p.wanted = true, wanted
	p.configure(p.speed(), mode, bits)
	return p, nil
}

// LimitSpeed caps the link's clock, whatever Connect asks for.
func (p *Port) LimitSpeed(speed physic.Frequency) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit, err := hertz(speed)
	if err != nil {
		return err
	}
	p.limit = limit
	p.Apply(Settings{Speed: p.speed(), Mode: p.settings.Mode, Bits: p.settings.Bits})
	return nil
}

// Close makes the port unusable. The chip keeps its state, and chip select its level.
func (p *Port) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errClosed
	}
	p.closed = true
	return nil
}

// Reopen returns a fresh port on the same board, as a program that starts again would find it.
func (p *Port) Reopen() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.connected, p.closed, p.wanted, p.limit = false, false, 0, 0
	p.configure(0, spi.Mode0, 8)
}

// Duplex is full, unless Connect asked for half.
func (p *Port) Duplex() conn.Duplex {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.halfDuplex() {
		return conn.Half
	}
	return conn.Full
}

func (p *Port) halfDuplex() bool { return p.settings.Mode&threeWire != 0 }

// MaxTxSize is the most bytes that one call takes.
func (p *Port) MaxTxSize() int { return maxMessage }

// Tx transfers one frame. Either buffer may be empty. Otherwise they must have the same length, except
// in half duplex, where r is read after w is written.
func (p *Port) Tx(w, r []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.halfDuplex() && len(w) > 0 && len(r) > 0 {
		return p.sendPackets([]spi.Packet{{W: w, KeepCS: true}, {R: r}})
	}
	return p.sendPackets([]spi.Packet{{W: w, R: r}})
}

// TxPackets ends a frame after each packet without KeepCS.
func (p *Port) TxPackets(packets []spi.Packet) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sendPackets(packets)
}

// Read is Tx with nothing to write.
func (p *Port) Read(r []byte) (int, error) { return transferred(len(r), p.Tx(nil, r)) }

// Write is Tx with nothing to read.
func (p *Port) Write(w []byte) (int, error) { return transferred(len(w), p.Tx(w, nil)) }

func transferred(count int, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return count, nil
}

func (p *Port) checkPackets(packets []spi.Packet) error {
	total := 0
	for _, packet := range packets {
		both := len(packet.W) > 0 && len(packet.R) > 0
		if both && len(packet.W) != len(packet.R) {
			return errors.New("spi: the write and read buffers differ in length")
		}
		if both && p.halfDuplex() {
			return errors.New("spi: a packet both writes and reads, in half duplex")
		}
		total += max(len(packet.W), len(packet.R))
	}
	switch {
	case p.closed:
		return errClosed
	case total == 0:
		return errors.New("spi: the buffers are empty")
	case total > maxMessage:
		return fmt.Errorf("spi: a call has more than the %d bytes that Linux takes", maxMessage)
	}
	return nil
}

func (p *Port) sendPackets(packets []spi.Packet) error {
	if err := p.checkPackets(packets); err != nil {
		// The driver may ignore the error, and its traffic is lost either way.
		p.Report.About(err.Error()).Reportf("bad-transfer", "%v", err)
		return err
	}
	for _, packet := range packets {
		p.sendPacket(packet)
	}
	return nil
}

func (p *Port) sendPacket(packet spi.Packet) {
	switch {
	case len(packet.W) == 0:
		clear(packet.R)
		packet.W = packet.R
	case len(packet.R) == 0:
		p.unwantedMISO = append(p.unwantedMISO[:0], packet.W...)
		packet.R = p.unwantedMISO
	}
	if packet.BitsPerWord != 0 {
		defer p.Apply(p.settings)
		p.Apply(Settings{Speed: p.settings.Speed, Mode: p.settings.Mode, Bits: int(packet.BitsPerWord)})
	}
	if !p.driverSelects {
		p.Select()
	}
	p.Transfer(packet.W, packet.R)
	if !p.driverSelects && !packet.KeepCS {
		p.Deselect()
	}
}

// SelectPin is the board's chip select as a GPIO, for a driver that connects with NoCS.
func (p *Port) SelectPin() gpio.PinOut { return selectPin{gpio.INVALID, p} }

type selectPin struct {
	gpio.PinOut
	port *Port
}

func (pin selectPin) Name() string   { return "CS" }
func (pin selectPin) String() string { return pin.port.String() + " CS" }

func (pin selectPin) Out(level gpio.Level) error {
	pin.port.mu.Lock()
	defer pin.port.mu.Unlock()
	if level == gpio.Low {
		pin.port.Select()
	} else {
		pin.port.Deselect()
	}
	return nil
}
