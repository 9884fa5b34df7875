//go:build linux && (amd64 || arm64)

package linux

import (
	"slices"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
)

// wiring connects the spidev nodes and the GPIO pins to the board.
type wiring struct {
	rig     *rig.Rig
	address SPIAddress // of the chip's node
	// nodePin is the select that the kernel drives for that node, and selectPin is the one that goes to the chip.
	nodePin, selectPin board.Pin
	// nodeSelects is set while the kernel holds nodePin low.
	nodeSelects bool
	nodeUsed    bool
	outputs     []board.Pin // the program's, in the order in which it last drove them
	// search is nil once the chip's select is known.
	search  *selectSearch
	remarks []string
}

func newWiring(p *Program) *wiring {
	io := p.Rig.IO
	w := &wiring{rig: p.Rig, address: p.Address, nodePin: p.Address.SelectPin(), selectPin: io.SelectPin()}
	if w.selectPin == w.nodePin {
		io.SetPin(w.nodePin, board.High)
	}
	if p.FindSelect {
		w.search = &selectSearch{isOthers: map[board.Pin]bool{}, lowDuring: map[board.Pin]string{}}
	}
	return w
}

// moveSelect makes another pin the chip's select, from now on.
func (w *wiring) moveSelect(p board.Pin) {
	w.rig.IO.MoveSelect(p)
	w.rig.IO.SetPin(w.selectPin, board.High) // After the move, so that an open frame goes on.
	w.selectPin = p
}

func (w *wiring) isLow(p board.Pin) bool { return w.rig.IO.Drive(p) == board.Low }

// setPin is for each change that the program makes to a pin.
func (w *wiring) setPin(p board.Pin, drive board.Drive) {
	if w.search != nil {
		w.notePin(p, drive)
	}
	w.outputs = slices.DeleteFunc(w.outputs, func(output board.Pin) bool { return output == p })
	if drive >= board.Low {
		w.outputs = append(w.outputs, p)
	}
	w.rig.IO.SetPin(p, drive)
}

// transfer clocks bytes on a node's bus. The kernel selects the node first, unless the mode says not to.
func (w *wiring) transfer(node SPIAddress, settings spi.Settings, mosi, miso []byte) {
	byKernel := settings.Mode&spi.NoSelect == 0
	w.nodeUsed = w.nodeUsed || node == w.address
	switch {
	case node != w.address:
		w.transferOther(node, settings, mosi, miso)
	case w.rig.Config.Board.SPISpeed == 0, !byKernel && w.search != nil && len(w.outputs) == 0:
		// The bridge reports that it is absent, or that nothing shows how it is selected.
		w.nodeSelects = true
		w.rig.SPI.Apply(settings)
		w.rig.SPI.Select()
		w.rig.SPI.Transfer(mosi, miso)
	default:
		if w.search != nil {
			w.noteTransfer(byKernel, mosi)
		}
		if byKernel && w.selectPin == w.nodePin {
			w.nodeSelects = true
			w.rig.IO.SetPin(w.nodePin, board.Low)
		} else {
			settings = withoutSelect(settings)
		}
		// With the chip on a GPIO, the node's own select may go to another device. The board counts what a pin selects.
		if byKernel && !w.rig.IO.ChipSelected() && !slices.ContainsFunc(w.outputs, w.isLow) {
			w.rig.IO.CountOther(node.path(), len(mosi))
		}
		w.rig.IO.Transfer(settings, mosi, miso)
	}
}

// withoutSelect drops the settings of the node's own select, which does not go to the chip.
func withoutSelect(settings spi.Settings) spi.Settings {
	const selectHigh = 0x04
	settings.Mode &^= spi.NoSelect | selectHigh
	return settings
}

// deselect is for the kernel's release of the chip's node.
func (w *wiring) deselect() {
	if !w.nodeSelects {
		return
	}
	w.nodeSelects = false
	if w.selectPin == w.nodePin && (w.search == nil || !w.continuesFrame()) {
		w.rig.IO.SetPin(w.nodePin, board.High)
		w.rig.SPI.Deselect()
	}
}

func (w *wiring) transferOther(node SPIAddress, settings spi.Settings, mosi, miso []byte) {
	io, name := w.rig.IO, node.path()
	if node.Bus == w.address.Bus {
		// A message for another device ends a frame that cs_change has kept open.
		w.deselect()
		if settings.Mode&spi.NoSelect != 0 && slices.ContainsFunc(w.outputs, w.isLow) {
			w.reportOtherNode(node)
			io.Transfer(withoutSelect(settings), mosi, miso)
			return
		}
		if io.ChipSelected() {
			w.reportTwoSelects(name)
		} else if w.search != nil {
			w.noteOtherNode(name)
		}
	}
	w.reportOtherNode(node)
	io.CountOther(name, len(mosi))
	w.rig.Clock.Carry(8*len(mosi), settings.Speed)
	for i := range miso {
		miso[i] = 0xFF
	}
}

func (w *wiring) reportOtherNode(node SPIAddress) {
	switch {
	case w.rig.Checker.Checked():
	case w.rig.Config.Board.SPISpeed == 0:
		w.rig.SPI.Report.Missed("SPI was used, and the %s board's chip is not on it", w.rig.Config.Board.Name)
	default:
		w.rig.SPI.Report.Missed("/dev/spidev%v was used, and the chip is at /dev/spidev%v (--spidev %[1]v moves it)", node, w.address)
	}
}

func (w *wiring) reportTwoSelects(node string) {
	w.rig.SPI.Report.About(node).Reportf("two-selects", "%s was used while the chip's select, %v, was low, so two devices took the same bytes and drove MISO", node, w.selectPin)
}
