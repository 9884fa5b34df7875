package device

import (
	"cmp"
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Mirror is a [registers.Port] that sends each command to a board and to its model, and compares
// their reads. It returns the board's values. The clocks and the neurons' insides are the model's.
type Mirror struct {
	// Compared counts the reads that both answered.
	Compared uint64
	// ModelOnly counts the commands for the co-processor, which no board has.
	ModelOnly uint64
	// ImitatedResets counts the resets that the link could not carry, for which the board was blanked.
	ImitatedResets uint64

	device *Device
	board  registers.Port
	model  *rig.Rig
	rules  ruleFinder
	err    error

	// These are since the last call of Difference.
	first     string
	differing uint64
}

// Mirror pairs a borrowed board with a new rig, which [Device.Model] describes. Call [Device.Blank] or
// [Device.Load] first, so that both start alike.
func (d *Device) Mirror(model *rig.Rig) *Mirror {
	m := &Mirror{device: d, board: d.Port(), model: model}
	model.Chip.Observe(m.rules.observe)
	return m
}

// Target returns the pair as the target of a script, in which each read that differs is a failure.
func (m *Mirror) Target() script.Target {
	target := m.model.Target()
	target.Port, target.Timeline, target.Difference = m, mirroredTimeline{target.Timeline, m}, m.Difference
	return target
}

// Difference describes the first read that has differed since the last call, with the rule that the model
// followed. It is empty if none has.
func (m *Mirror) Difference() string {
	text := m.first
	if m.differing > 1 {
		text += fmt.Sprintf(" The line has %s that differed.", phrase.Plural(m.differing, "read"))
	}
	m.first, m.differing = "", 0
	return text
}

// Err returns the first failure of the link to the board.
func (m *Mirror) Err() error { return cmp.Or(m.err, registers.Err(m.board)) }

// onBoard reports whether the board has a register, and otherwise counts its commands.
func (m *Mirror) onBoard(a registers.Address, commands int) bool {
	if a.Module() != registers.ModuleChip {
		m.ModelOnly += uint64(commands)
	}
	return a.Module() == registers.ModuleChip
}

func (m *Mirror) Read(a registers.Address) uint16 {
	m.rules.beforeRead()
	want := m.model.Port.Read(a)
	if !m.onBoard(a, 1) {
		return want
	}
	got := m.board.Read(a)
	m.Compared++
	if got != want {
		m.differing++
	}
	if got != want && m.first == "" {
		m.first = fmt.Sprintf("the board gave %s, and the model %s. %s", bus.Format(a, got), bus.Format(a, want), m.rules.explainRead())
	}
	return got
}

func (m *Mirror) Write(a registers.Address, value uint16) {
	m.model.Port.Write(a, value)
	if m.onBoard(a, 1) {
		m.board.Write(a, value)
	}
}

// ReadBytes is part of [registers.Port].
func (m *Mirror) ReadBytes(a registers.Address, into []byte) { registers.ReadEach(m, a, into) }

// WriteBytes is part of [registers.Port].
func (m *Mirror) WriteBytes(a registers.Address, values []byte) {
	m.model.Port.WriteBytes(a, values)
	if m.onBoard(a, len(values)) {
		m.board.WriteBytes(a, values)
	}
}

type mirroredTimeline struct {
	registers.Timeline
	mirror *Mirror
}

func (t mirroredTimeline) Reset() {
	t.Timeline.Reset()
	m := t.mirror
	if m.device.CanReset() {
		m.rules.boardWasReset = true
		m.err = cmp.Or(m.err, m.device.Reset())
		return
	}
	m.ImitatedResets++
	m.err = cmp.Or(m.err, m.device.Blank())
}
