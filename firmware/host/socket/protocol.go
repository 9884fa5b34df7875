// Package socket offers a rig's SPI and I2C links over a stream, for emulators
// and for hosts in any language. docs/drivers.md gives the framing.
package socket

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/nmsim/nmsim/bus/spi"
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

	// NoReply is added to a kind whose reply is not wanted.
	NoReply = 0x80
)

// A reply is its status, a 16-bit length and that many bytes.
const (
	OK            = 0
	NoAcknowledge = 1
	BadRequest    = 2 // with the reason as text
)

func (s *session) perform(kind byte, body []byte) (status byte, reply []byte) {
	r := s.Rig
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
		s.spiSettings = &spi.Settings{Speed: hertz(body), Mode: body[4] &^ spi.NoSelect, Bits: int(body[5])}
		r.SPI.Apply(*s.spiSettings)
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
			return s.refuse(kind, err.Error())
		}
		s.i2cSpeed = hertz(body)
	case kind == Delay && length == 8:
		r.Clock.Delay(time.Duration(min(binary.BigEndian.Uint64(body), math.MaxInt64)))
		return OK, binary.BigEndian.AppendUint64(body[:0], uint64(r.Clock.Elapsed()))
	case kind == Reset && length == 0:
		r.Chip.Reset()
	case s.Extension != nil && s.Extension(kind, body):
	default:
		return s.refuse(kind, fmt.Sprintf("there is no request %q of %d bytes", kind, length))
	}
	return OK, reply
}

func hertz(body []byte) registers.Frequency {
	return registers.Frequency(binary.BigEndian.Uint32(body))
}

func (s *session) refuse(kind byte, reason string) (status byte, reply []byte) {
	s.Rig.SPI.Report.About(fmt.Sprintf("request %q", kind)).Reportf("bad-transfer", "%s", reason)
	return BadRequest, []byte(reason)
}
