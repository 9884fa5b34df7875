//go:build unix

package arduino

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// The core sends these events among its requests. core/host.h has the same letters.
const (
	// Bytes were sent with the board's chip select high: whether another pin was
	// low (1), that pin (1), whether every byte was 0xFF (1), and the first bytes.
	strayBytes = 's'
	// Wire dropped something: an index into wireLosses (1), and the address (1).
	wireLoss = 'w'
	// The sketch waits for input that has ended: its stage (1), and whether it read any (1).
	inputWait = 'i'
	// A write on the host failed: the place and the reason, as text.
	writeFailure = 'f'
	// The core has sent everything.
	ended = 'e'
)

// The stages of a sketch.
const (
	inConstructors = iota
	inSetup
	inFirstLoop
)

const noTransmission = "bytes were written to Wire with no beginTransmission, and were dropped"

var wireLosses = []string{
	"a transmission had more than 32 bytes, and Wire dropped the rest",
	"bytes were written to Wire, and no endTransmission sent them",
	noTransmission,
	"requestFrom asked for more than 32 bytes, and got 32",
}

// events checks the sketch's activity that never reached the board's links.
type events struct {
	rig          *rig.Rig
	remarks      []string
	writeFailure error
	ended        bool
}

func (e *events) take(kind byte, body []byte) bool {
	switch {
	case kind == strayBytes && len(body) > 3:
		e.takeStrayBytes(body[0] != 0, body[1], body[2] != 0, body[3:])
	case kind == wireLoss && len(body) == 2 && int(body[0]) < len(wireLosses):
		e.takeWireLoss(wireLosses[body[0]], body[1])
	case kind == inputWait && len(body) == 2:
		e.takeInputWait(body[0], body[1] != 0)
	case kind == writeFailure:
		e.writeFailure = cmp.Or(e.writeFailure, fmt.Errorf("cannot write to %s", body))
	case kind == ended:
		e.ended = true
	default:
		return false
	}
	return true
}

func (e *events) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.remarks, text) {
		e.remarks = append(e.remarks, text)
	}
}

// takeStrayBytes reports an error only for what looks like a frame for the chip, since the bus may have other devices.
func (e *events) takeStrayBytes(pinIsLow bool, pin byte, allOnes bool, start []byte) {
	board, report := e.rig.Config.Board, e.rig.SPI.Report
	var where string
	switch {
	case board.SPISpeed == 0:
		where = fmt.Sprintf("SPI was used, and the %s board has only I2C", board.Name)
	case pinIsLow:
		where = fmt.Sprintf("pin %d was used, and this board's is %d", pin, board.SelectPin)
	default:
		where = fmt.Sprintf("no chip select pin was low, and this board's is %d", board.SelectPin)
	}
	report.Missed("%s", where)
	switch {
	case spi.BeginsFrame(start):
		report.About(where).Reportf("spi-unselected", "a frame for the chip did not reach it: %s", where)
	case pinIsLow || !allOnes: // Ones with nothing selected are only clocks, as an SD card needs.
		e.remark("SPI bytes that seem to be for another device were not checked: %s", where)
	}
}

func (e *events) takeWireLoss(what string, address byte) {
	e.rig.I2C.Report.Missed("%s", what)
	// With no transmission begun, the address is left over from an earlier one, or is still 0.
	if address == i2c.Address || what == noTransmission {
		e.rig.I2C.Report.About(what).Reportf("wire-lost", "%s", what)
	} else {
		e.remark("at I2C address 0x%02X, %s", address, what)
	}
}

func (e *events) takeInputWait(stage byte, tookInput bool) {
	const rule, waits = "sketch-unfinished", "the sketch waits for more input, which has ended"
	report := e.rig.SPI.Report
	switch {
	case stage <= inSetup:
		report.Reportf(rule, "%s, and never reached loop()", waits)
	case !tookInput:
		report.Reportf(rule, "the sketch waits for input in loop(), and was given none")
	case stage == inFirstLoop:
		report.ReportAs(registers.Warning, rule, "%s, and never finished a loop()", waits)
	default:
		e.remark(waits)
	}
}

// checkEnded catches a sketch that left with _exit, before the core had sent the traffic that it gathers.
func (e *events) checkEnded() {
	if !e.ended {
		e.rig.SPI.Report.About("exit").Reportf("requests-lost", "the sketch ended with _exit, so its last traffic was not checked")
	}
}
