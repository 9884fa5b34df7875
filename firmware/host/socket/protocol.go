// Package socket offers a rig's SPI and I2C links over a stream, for emulators
// and for hosts in any language. docs/socket.md gives the framing.
package socket

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A request is its kind, a 16-bit length and that many bytes. Numbers go high byte first.
const (
	SPIFrame    = 'S' // MOSI; gives MISO, and ends the frame
	SPIPart     = 'P' // the same, but chip select stays low
	SPISettings = 'C' // hertz (4), mode as in Linux (1), bits a word (1)
	SPIForecast = 'F' // gives a count (4) and the byte that MISO will carry that many times
	I2CTransfer = 'I' // address (1), bytes to read (2), then those to write; gives those read
	I2CSpeed    = 'H' // hertz (4)
	Delay       = 'T' // nanoseconds (8); gives the simulated time in nanoseconds (8)
	Reset       = 'R' // pulses G_RESET_

	SetPin   = 'D' // pin (2), and how the host drives it (1), as package board numbers them
	PinLevel = 'L' // pin (2); gives its level (1)
	Analog   = 'A' // channel (1); gives its reading (2)
	Motion   = 'M' // gives acceleration and rotation along x, y and z, as doubles (8 each)
	SPIBytes = 'B' // MOSI, for the device that the pins select; gives MISO
	Load     = 'G' // a Curie's memory address (4); gives the register (2)
	Store    = 'W' // a Curie's memory address (4), and a value (2)

	// NoReply is added to a kind whose reply is not wanted.
	NoReply = 0x80
)

// A reply is its status, a 16-bit length and that many bytes.
const (
	OK            = 0
	NoAcknowledge = 1
	BadRequest    = 2 // with the reason as text
)

// A Host performs the requests of one client on a rig, and keeps that client's settings.
type Host struct {
	Rig *rig.Rig

	spiSettings *spi.Settings // nil until it has sent some
	i2cSpeed    registers.Frequency
}

var defaultSettings = spi.Settings{Bits: 8}

// restoreSettings undoes those of another client.
func (h *Host) restoreSettings() {
	h.Rig.SPI.Apply(*cmp.Or(h.spiSettings, &defaultSettings))
	_ = h.Rig.I2C.SetClock(cmp.Or(h.i2cSpeed, i2c.StandardSpeed)) // Only 0 is refused.
}

// Delay passes simulated time, but not beyond the rig's limit, and returns how much.
func (h *Host) Delay(nanoseconds uint64) time.Duration {
	d := time.Duration(min(nanoseconds, math.MaxInt64))
	if limit := h.Rig.IO.Limit(); limit != 0 {
		d = min(d, max(0, limit-h.Rig.Clock.Elapsed()))
	}
	h.Rig.Clock.Delay(d)
	return d
}

// Perform performs one request, which has no [NoReply]. The reply may overwrite body.
func (h *Host) Perform(kind byte, body []byte) (status byte, reply []byte) {
	r := h.Rig
	switch length := len(body); {
	case kind == SPIFrame || kind == SPIPart:
		r.SPI.Select()
		r.SPI.Transfer(body, body)
		if kind == SPIFrame {
			r.SPI.Deselect()
		}
		return OK, body
	case kind == SPISettings && length == 6:
		// The requests drive chip select themselves, so NoSelect is not a mistake here.
		h.spiSettings = &spi.Settings{Speed: hertz(body), Mode: body[4] &^ spi.NoSelect, Bits: int(body[5])}
		r.SPI.Apply(*h.spiSettings)
	case kind == SPIForecast && length == 0:
		count, miso := r.SPI.Forecast()
		return OK, append(binary.BigEndian.AppendUint32(body, uint32(count)), miso)
	case kind == I2CTransfer && length >= 3:
		reply = make([]byte, binary.BigEndian.Uint16(body[1:]))
		if r.I2C.Exchange(uint16(body[0]), body[3:], reply) != nil {
			return NoAcknowledge, nil
		}
	case kind == I2CSpeed && length == 4:
		if err := r.I2C.SetClock(hertz(body)); err != nil {
			return h.refuse(kind, err.Error())
		}
		h.i2cSpeed = hertz(body)
	case kind == Delay && length == 8:
		h.Delay(binary.BigEndian.Uint64(body))
		return OK, binary.BigEndian.AppendUint64(body[:0], uint64(r.Clock.Elapsed()))
	case kind == Reset && length == 0:
		r.Chip.Reset()
	default:
		return h.performOnBoard(kind, body)
	}
	return OK, reply
}

// performOnBoard serves the requests of a host that has pins, or a Curie's memory map.
func (h *Host) performOnBoard(kind byte, body []byte) (status byte, reply []byte) {
	r := h.Rig
	switch length := len(body); {
	case kind == SetPin && length == 3 && body[2] <= byte(board.High):
		r.IO.SetPin(board.Pin(binary.BigEndian.Uint16(body)), board.Drive(body[2]))
	case kind == PinLevel && length == 2:
		if r.IO.Level(board.Pin(binary.BigEndian.Uint16(body))) {
			return OK, []byte{1}
		}
		return OK, []byte{0}
	case kind == Analog && length == 1:
		return OK, binary.BigEndian.AppendUint16(nil, uint16(r.IO.Analog(int(body[0]))))
	case kind == Motion && length == 0:
		reply, _ = binary.Append(nil, binary.BigEndian, r.IO.Motion()) // Its size is fixed.
	case kind == SPIBytes:
		r.IO.Transfer(*cmp.Or(h.spiSettings, &defaultSettings), body, body)
		return OK, body
	case kind == Load && length == 4, kind == Store && length == 6:
		a, err := bus.MappedOn(r.Chip.Part(), binary.BigEndian.Uint32(body))
		if err != nil {
			return h.refuse(kind, err.Error())
		}
		if kind == Load {
			return OK, binary.BigEndian.AppendUint16(body[:0], r.Port.Read(a))
		}
		r.Port.Write(a, binary.BigEndian.Uint16(body[4:]))
	default:
		return h.refuse(kind, fmt.Sprintf("there is no request %q of %d bytes", kind, length))
	}
	return OK, reply
}

func hertz(body []byte) registers.Frequency {
	return registers.Frequency(binary.BigEndian.Uint32(body))
}

func (h *Host) refuse(kind byte, reason string) (status byte, reply []byte) {
	h.Rig.SPI.Report.About(fmt.Sprintf("request %q", kind)).Reportf("bad-transfer", "%s", reason)
	return BadRequest, []byte(reason)
}
