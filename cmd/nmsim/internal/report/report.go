// Package report tells what came of a script, a capture or a program: for a
// person, as JSON Lines, and as JUnit XML.
package report

import (
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A Format prints things as they happen, and a summary at the end.
type Format interface {
	// Command is a line of the trace.
	Command(at registers.Place, e *registers.Event)
	// Read is a value that a script asked to see.
	Read(at registers.Place, a registers.Address, value uint16)
	Failure(at registers.Place, message string)
	Finding(f registers.Finding)
	Summary(s *Summary)
	// Error ends a script, capture or program that could not run to its end.
	Error(file string, err error)
}

// To gives the format for a printer.
func To(p *console.Printer, asJSON bool) Format {
	if asJSON {
		return &jsonLines{p: p}
	}
	return &plain{p: p}
}

// Findings prints findings that belong to no run.
func Findings(p *console.Printer, asJSON bool, findings []registers.Finding) {
	if asJSON {
		(&jsonLines{p: p}).findings(findings)
		return
	}
	for _, f := range findings {
		(&plain{p: p}).Finding(f)
	}
}

// A Summary is the outcome of one script, capture or program.
type Summary struct {
	File      string              `json:"file"`
	Passed    bool                `json:"passed"`
	Cause     string              `json:"cause,omitempty"` // of a failure
	Part      string              `json:"part"`
	Chips     int                 `json:"chips"`
	Frequency registers.Frequency `json:"hertz"`
	Faults    string              `json:"faults,omitempty"`

	Commands uint64 `json:"commands"`
	Clocks   uint64 `json:"clocks"`
	Cycles   uint64 `json:"cycles,omitempty"`
	Frames   uint64 `json:"frames,omitempty"`

	Seconds      registers.Seconds `json:"seconds"`
	ChipSeconds  registers.Seconds `json:"chip_seconds"`
	LinkSeconds  registers.Seconds `json:"link_seconds,omitempty"`
	DelaySeconds registers.Seconds `json:"delay_seconds,omitempty"`

	Failures  uint64              `json:"failures"`
	Findings  []registers.Finding `json:"-"`
	Registers []Use               `json:"registers,omitempty"`
	// ShowRegisters has the plain format print them too.
	ShowRegisters bool `json:"-"`
	// Others are the other devices that the program talked to.
	Others []board.Other `json:"other_devices,omitempty"`
	// Remarks say what else the reader should know, such as what was not judged.
	Remarks []string `json:"remarks,omitempty"`
	// Assumed names the assumptions that decided something in the run.
	Assumed []string `json:"assumed,omitempty"`
	// Status is a program's own exit status.
	Status *int `json:"status,omitempty"`

	hardware string
}

// Summarize takes a rig's figures. The assumptions about clock counts are listed only
// if the run is timed, since no serial link shows them.
func Summarize(file string, r *rig.Rig, timed bool) *Summary {
	c, assumed := r.Chip, r.Checker.Assumed()
	if !timed {
		assumed &^= registers.TimingAssumptions
	}
	return &Summary{
		File: file, Part: c.Part().Name, Chips: c.Chips(), Frequency: c.Frequency(), Faults: r.Config.Faults.String(),
		Commands: c.Commands(), Clocks: c.Clock(), Cycles: r.Pins.Cycles(), Frames: r.Frames(),
		Seconds:      r.Clock.Seconds(),
		ChipSeconds:  r.Clock.ChipTime(),
		LinkSeconds:  registers.Seconds(r.Clock.LinkTime().Seconds()),
		DelaySeconds: registers.Seconds(r.Clock.Delayed().Seconds()),
		Findings:     r.Checker.Findings(),
		Assumed:      assumed.Names(),
		hardware:     c.Part().Describe(c.Chips()),
	}
}
