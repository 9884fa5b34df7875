package main

// #include "glue.h"
import "C"

import (
	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

func (h *handle) pins(c call) (int64, error) {
	h.step(bus.Pins(c.first))
	h.gatherSteps()
	return int64(int32(h.Pins.Outputs())), nil
}

func (h *handle) step(levels bus.Pins) {
	if !h.busInUse {
		h.busInUse = levels&(bus.DS|bus.ResetN|bus.CSN) == bus.DS|bus.ResetN
	}
	if faults := &h.Config.Faults; h.busInUse && (faults.NoBoard || faults.StuckLow|faults.StuckHigh != 0) {
		registers.Reporter(h.Checker.Report).About("fault").Reportf("not-simulated", "the faults no-board and stuck-data do not affect the pins")
	}
	if !levels.High(bus.ResetN) {
		h.wasReset = true
	}
	h.lastLevels = levels
	h.Pins.Step(levels)
}

// pinsUnknown reports each line at x or z that the chip is listening to. A design's
// registers are unknown until its reset, so nothing counts before the first strobe.
func (h *handle) pinsUnknown(c call) (int64, error) {
	levels, unknown := bus.Pins(c.first), bus.Pins(c.second)
	mayBeHigh := levels | unknown
	listened := bus.ResetN
	if mayBeHigh.High(bus.ResetN) {
		listened |= bus.CLK | bus.CSN
	}
	selected := mayBeHigh.High(bus.ResetN) && !(levels &^ unknown).High(bus.CSN)
	if selected {
		listened |= bus.DS
	}
	strobed := selected && (levels &^ unknown).High(bus.DS)
	rising := (levels &^ h.lastLevels).High(bus.CLK)
	// The neurons compare their values on DATA while they work.
	if selected && rising && !strobed && h.Pins.Decoder.Phase == parallel.Busy && !h.Pins.Outputs().High(bus.RDY) {
		listened |= bus.DATA
	}
	if strobed && rising {
		listened |= bus.RWN | bus.REG
		if !mayBeHigh.High(bus.RWN) {
			listened |= bus.DATA
		}
	}
	report := registers.Reporter(h.Checker.Report)
	if (unknown &^ h.Pins.Outputs()).High(bus.DATA) && !levels.High(bus.DS) {
		report.About("contention").Reportf("data-not-released", "the host drove DATA high while the chip pulled it low")
	}
	for _, signal := range bus.Signals(h.Chip.Part().RegLines) {
		switch {
		case !(unknown & listened).High(signal.Lines):
		case h.busInUse || strobed:
			report.About(signal.Name).Reportf("unknown-input", "%s was x or z", signal.Name)
		default:
			report.Missed("%s was x or z", signal.Name)
		}
	}
	return 0, nil
}

// pinsPeriod allows the period to have been rounded down by a thousandth.
func (h *handle) pinsPeriod(c call) (int64, error) {
	const nanosecond, second = 1000, 1_000_000_000_000
	report := registers.Reporter(h.Checker.Report)
	h.isTestbench = true
	h.hasTimeScale = h.hasTimeScale || c.first >= nanosecond
	if !h.hasTimeScale {
		report.ReportAs(registers.Note, "clock-too-fast", "G_CLK's speed was not checked: its period is not between 1 ns and 1 s, so the testbench seems to have no time scale")
		return 0, nil
	}
	part, chips, frequency := h.Chip.Part(), h.Chip.Chips(), registers.Frequency(second/max(c.first, 1))
	if frequency-frequency/1000 > part.MaxClock(chips) {
		checker.CheckClock(report, part, chips, frequency)
	}
	return 0, nil
}
