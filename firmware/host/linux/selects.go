//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/registers"
)

// A selectSearch finds the GPIO that a program uses as the chip's select, when nobody has named it. Any output
// may be an LED's, so the node's own select counts until a pin does one of these:
//
//   - It is low for a frame that the node does not select, or not to its end, and is the first such pin to rise.
//   - It goes low and high again around each of the first two frames.
type selectSearch struct {
	written []board.Pin // outputs that were written since the last transfer
	header  []byte      // the start of the open frame
	// holders may be holding that frame open.
	holders []board.Pin
	// pulsed holds the pins that were written before each frame so far, with the level that they had for all of them.
	pulsed map[board.Pin]board.Drive
	frames int
	// isOthers holds the pins that have selected something else.
	isOthers map[board.Pin]bool
	// lowDuring holds, for each output that was low while another node was used, that node.
	lowDuring map[board.Pin]string
	// inverted is a pin of pulsed that was high for the frames, and was then made low.
	inverted board.Pin
}

// mayBeginFrame also takes the first bytes of a header.
func mayBeginFrame(bytes []byte) bool {
	header := []byte{1, 1, 0, 0, 0, 0, 0, 1}
	copy(header, bytes)
	return spi.BeginsFrame(header)
}

func (w *wiring) lowAmong(pins []board.Pin) []board.Pin {
	return slices.DeleteFunc(slices.Clone(pins), func(p board.Pin) bool { return !w.isLow(p) })
}

// noteTransfer runs before bytes are sent on the chip's node.
func (w *wiring) noteTransfer(byKernel bool, mosi []byte) {
	s := w.search
	if w.rig.SPI.Selected() {
		return
	}
	s.header = append(s.header[:0], mosi[:min(len(mosi), 8)]...)
	if byKernel {
		w.notePulses()
		return
	}
	s.written = nil
	low := w.lowAmong(w.outputs)
	if !mayBeginFrame(mosi) {
		if len(low) > 0 {
			s.isOthers[low[len(low)-1]] = true
		}
		return
	}
	s.holders = slices.DeleteFunc(low, func(p board.Pin) bool { return s.isOthers[p] })
	switch len(s.holders) {
	case 0:
		w.takeAsSelect(w.outputs[len(w.outputs)-1])
	case 1:
		w.takeAsSelect(s.holders[0])
	default:
		w.rig.IO.SetPin(w.nodePin, board.Low)
	}
}

func (w *wiring) notePulses() {
	s := w.search
	if s.frames == 0 {
		s.pulsed = map[board.Pin]board.Drive{}
		for _, p := range s.written {
			s.pulsed[p] = w.rig.IO.Drive(p)
		}
	}
	s.frames++
	maps.DeleteFunc(s.pulsed, func(p board.Pin, drive board.Drive) bool {
		return w.rig.IO.Drive(p) != drive || !slices.Contains(s.written, p)
	})
}

// continuesFrame reports whether a pin may be holding the frame open, at the end of a message.
func (w *wiring) continuesFrame() bool {
	s := w.search
	if len(s.holders) == 0 && len(s.written) > 0 && !w.rig.SPI.FrameIsComplete() && mayBeginFrame(s.header) {
		s.holders = w.lowAmong(s.written)
	}
	s.written = s.written[:0]
	return len(s.holders) > 0
}

// notePin runs before the program changes a pin.
func (w *wiring) notePin(p board.Pin, drive board.Drive) {
	s := w.search
	during, pulsed := s.pulsed[p]
	switch {
	case drive != board.Low && slices.Contains(s.holders, p), drive == board.High && pulsed && during == board.Low && s.frames >= 2:
		w.takeAsSelect(p)
	case drive == board.Low && pulsed && during == board.High:
		s.inverted = p
	}
	// The kernel drives the node's own pin too, so that one holds no frame open.
	if p != w.nodePin && slices.Contains(w.outputs, p) && !slices.Contains(s.written, p) {
		s.written = append(s.written, p)
	}
}

func (w *wiring) noteOtherNode(node string) {
	for _, p := range w.lowAmong(w.outputs) {
		w.search.lowDuring[p] = node
	}
}

func (w *wiring) takeAsSelect(p board.Pin) {
	otherNode := w.search.lowDuring[p]
	w.search = nil
	if p != w.nodePin {
		w.moveSelect(p)
		w.remarks = append(w.remarks, fmt.Sprintf("%v was taken as the chip's select; --cs names another", p))
	}
	if otherNode != "" {
		w.reportTwoSelects(otherNode)
	}
}

// finish takes a pin that never rose as the select, or reports a pin that looks like a select of the wrong polarity.
// That is only a warning, since it may light an LED.
func (w *wiring) finish() {
	if s := w.search; s != nil && len(s.holders) > 0 {
		w.takeAsSelect(s.holders[len(s.holders)-1])
	}
	if s := w.search; s != nil && s.pulsed[s.inverted] == board.High {
		w.rig.SPI.Report.About("polarity").ReportAs(registers.Warning, "spi-unselected",
			"%v was high for each frame and then low, and the chip's select is active low; name the select with --cs %[1]v, or --cs %v for the node's own", s.inverted, w.nodePin)
	}
}
