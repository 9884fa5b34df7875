package board

import (
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/registers"
)

// An SPIDevice is another device on the SPI bus that answers, such as an SD card.
type SPIDevice interface {
	// Transfer clocks mosi out and miso in. They have one length, and may be one slice.
	Transfer(mosi, miso []byte)
	// Deselect is for each rise of its chip select.
	Deselect()
}

// selects is what the board has seen of the chip selects as a whole.
type selects struct {
	lowPins []Pin // that were high before, and are not the chip's, in the order in which they fell
	// stray holds the first bytes sent since the chip's select was last high and a pin last changed.
	stray []byte
	// selectWasInput is whether the chip's select was an input when the first of those was sent.
	selectWasInput bool
	reportStray    registers.Reporter
}

// selectState is what a pin has shown of being a chip select. Nothing says which pins are, so
// one counts as such once it has gone low for bytes that were not the chip's, and then high again.
type selectState struct {
	device          SPIDevice
	name            string
	isSelect        bool
	carried         bool // such bytes have been sent since it fell
	wasLowWithChips bool
	fellAfterFrame  bool
}

// AttachSPI puts a device on the bus, behind a chip select.
func (io *IO) AttachSPI(p Pin, name string, device SPIDevice) {
	io.pin(p).selectState = selectState{device: device, name: name, isSelect: true}
}

// SelectPin is the chip's select.
func (io *IO) SelectPin() Pin { return Pin(io.board.SelectPin) }

// MoveSelect makes another pin the chip's select from now on, for a host that finds the wiring from the traffic.
func (io *IO) MoveSelect(p Pin) {
	io.board.SelectPin = int(p)
	io.selects.lowPins = slices.DeleteFunc(io.selects.lowPins, func(low Pin) bool { return low == p })
}

// ChipSelected reports whether bytes on the SPI bus now reach the chip.
func (io *IO) ChipSelected() bool { return io.board.SPISpeed != 0 && io.isLow(io.SelectPin()) }

func (io *IO) isCardSelect(p Pin) bool { return p != 0 && p == Pin(io.board.CardPin) }

// showSelect tells the probe of the chip's select as the pin moves. The bridge learns of it only with the first byte.
func (io *IO) showSelect(p Pin, low bool) {
	if io.bridge.Probe != nil && p == io.SelectPin() {
		io.bridge.Probe.Select(low)
	}
}

// isOtherSelected reports whether a pin is low that is known to select another device.
func (io *IO) isOtherSelected() bool {
	return slices.ContainsFunc(io.selects.lowPins, func(p Pin) bool {
		return io.clashes(p) || io.isCardSelect(p) && !io.ChipSelected()
	})
}

// clashes reports whether a low pin selects another device, if bytes are now sent to the chip. One
// that fell after the chip's whole frame, with the chip still selected, is the select of the next device.
func (io *IO) clashes(p Pin) bool {
	state := io.pin(p)
	return state.isSelect || state.fellAfterFrame || state.carried && io.isCardSelect(p)
}

func (io *IO) pinFell(p Pin) {
	io.showSelect(p, true)
	if state := io.pin(p); p != io.SelectPin() && (state.wasHigh || state.device != nil || io.isCardSelect(p)) {
		io.selects.lowPins = append(io.selects.lowPins, p)
		state.fellAfterFrame = io.bridge.FrameIsComplete()
	}
	if other := Pin(io.board.ResetPin); other != 0 && (p == other || p == io.SelectPin()) && io.isLow(other) && io.isLow(io.SelectPin()) {
		io.reset()
	}
}

func (io *IO) pinRose(p Pin) {
	io.showSelect(p, false)
	if p == io.SelectPin() {
		io.bridge.Deselect()
		return
	}
	io.selects.lowPins = slices.DeleteFunc(io.selects.lowPins, func(low Pin) bool { return low == p })
	if io.bridge.Probe != nil && !io.isOtherSelected() {
		io.bridge.Probe.SelectOther(false)
	}
	state := io.pin(p)
	if state.device != nil {
		state.device.Deselect()
	}
	if state.carried && !state.isSelect {
		state.isSelect = true
		if state.wasLowWithChips {
			io.reportTwoSelects(p)
		}
	}
	state.carried, state.fellAfterFrame = false, false
}

// Transfer clocks bytes on the SPI bus, to whichever device the pins select. mosi and miso have one length, and may be one slice.
func (io *IO) Transfer(settings spi.Settings, mosi, miso []byte) {
	if len(mosi) == 0 {
		return
	}
	probe := io.bridge.Probe
	if probe != nil {
		probe.SelectOther(io.isOtherSelected())
	}
	switch {
	case io.ChipSelected():
		io.transferChip(settings, mosi, miso)
	case probe != nil:
		io.bridge.Show(settings, mosi, miso, func(mosi, miso []byte) { io.transferOther(settings, mosi, miso) })
	default:
		io.transferOther(settings, mosi, miso)
	}
}

func (io *IO) transferChip(settings spi.Settings, mosi, miso []byte) {
	for _, p := range io.selects.lowPins {
		io.pin(p).wasLowWithChips = true
		if io.clashes(p) {
			io.reportTwoSelects(p)
		}
	}
	io.bridge.Apply(settings)
	io.bridge.Select()
	io.bridge.Transfer(mosi, miso)
}

func (io *IO) reportTwoSelects(other Pin) {
	io.Report.About(other.String()).Reportf("two-selects", "%v was low together with the chip's select, %v, so two devices took the same bytes and drove MISO", other, io.SelectPin())
}

func (io *IO) transferOther(settings spi.Settings, mosi, miso []byte) {
	const kept = 8 // enough for a header
	s := &io.selects
	if len(s.stray) == 0 {
		s.selectWasInput, s.reportStray = io.Drive(io.SelectPin()) < Low, io.Report
		if io.ReportLater != nil {
			s.reportStray = io.ReportLater()
		}
	}
	s.stray = append(s.stray, mosi[:min(len(mosi), kept-len(s.stray))]...)
	io.clock.Carry(8*len(mosi), io.bridge.SpeedOf(settings))
	if len(s.lowPins) > 0 {
		p := s.lowPins[len(s.lowPins)-1]
		state := io.pin(p)
		if state.name == "" {
			state.name = "SPI on " + p.String()
		}
		state.carried = true
		io.CountOther(state.name, len(mosi))
		if state.device != nil {
			state.device.Transfer(mosi, miso)
			return
		}
	}
	for i := range miso {
		miso[i] = 0xFF
	}
}

// endStray judges the bytes that missed the chip, when the next pin changes or the run ends. They
// were another device's only if its select ends them, since any output, such as an LED's, may be low.
func (io *IO) endStray(changing Pin) {
	s := &io.selects
	if len(s.stray) == 0 {
		return
	}
	isFrame, chips := spi.BeginsFrame(s.stray), io.SelectPin()
	s.stray = s.stray[:0]
	other := slices.IndexFunc(s.lowPins, func(p Pin) bool { return p == changing || io.pin(p).isSelect })
	switch {
	case io.board.SPISpeed == 0:
		io.Report.Missed("SPI was used, and the %s board's chip is not on it", io.board.Name)
	case other >= 0 && io.pin(s.lowPins[other]).device != nil:
	case other >= 0:
		io.Report.Missed("%v was used, and this board's is %s", s.lowPins[other], chips.number())
	case isFrame && s.selectWasInput:
		io.Report.Missed("the chip's select, %v, was not an output", chips)
		s.reportStray.Reportf("select-not-output", "a frame for the chip was sent while its select, %v, was not an output, so it reached nobody", chips)
	default:
		io.Report.Missed("no chip select pin was low, and this board's is %s", chips.number())
		if isFrame {
			s.reportStray.Reportf("spi-unselected", "a frame for the chip was sent while its select, %v, was high", chips)
		}
	}
}

// JudgeStray is [IO.Finish] for a host that is being stopped. It drops bytes that may be another device's, whose select was yet to rise.
func (io *IO) JudgeStray() {
	if len(io.selects.lowPins) == 0 {
		io.Finish()
	}
	io.selects.stray = nil
}

// Finish judges the last bytes of a run.
func (io *IO) Finish() { io.endStray(io.SelectPin()) }

func (p Pin) number() string {
	if p >= firstGPIO {
		return p.String()
	}
	return fmt.Sprint(int(p))
}
