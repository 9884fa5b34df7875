package firmware

import (
	"fmt"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A Driver controls a chain of one part. It keeps track of NSR's mode bits, so nothing else may
// change them while it is in use. Every method leaves the chain in normal mode, and returns the
// port's error if its link has failed.
type Driver struct {
	port  registers.Port
	part  registers.Part
	mode  uint8 // ModeKNN or 0
	size  int   // 0 until counted
	clock func() uint64

	clone      Cloner
	mostClones int
}

// New returns a driver for the chain behind a port. It keeps the neurons and the settings, but
// leaves Save/Restore mode and abandons any partly sent vector.
func New(port registers.Port, part registers.Part) (*Driver, error) {
	if err := part.CheckChain(1); err != nil {
		return nil, err
	}
	d := &Driver{port: port, part: part, clock: func() uint64 { return 0 }}
	d.mode = uint8(port.Read(registers.NSR)) & registers.ModeKNN
	d.normalMode()
	return d, d.err()
}

// Simulate returns a driver for a new simulated chain that holds k, and counts its clocks.
// The chain has no bus, checker or co-processor; package rig builds one that has.
func Simulate(k *knowledgefile.Knowledge, part registers.Part, chips int) (*Driver, error) {
	c, err := chip.New(part, chips)
	if err != nil {
		return nil, err
	}
	d, err := New(c, part)
	if err != nil {
		return nil, err
	}
	d.SetClock(c.Clock)
	d.SetCloner(func() (registers.Port, func() uint64) {
		twin := c.Clone()
		return twin, twin.Clock
	}, c.Size())
	return d, d.Restore(k)
}

// SetClock sets the counter from which [Driver.Teach] and [Driver.Classify] report their clocks. Without one they report 0.
func (d *Driver) SetClock(clock func() uint64) { d.clock = clock }

// Part returns the model of chip.
func (d *Driver) Part() registers.Part { return d.part }

func (d *Driver) err() error { return registers.Err(d.port) }

func (d *Driver) normalMode() { d.port.Write(registers.NSR, uint16(d.mode)) }

// SetKNN chooses the classifier: with KNN every neuron in context answers, and
// otherwise (RBF) only those in whose influence field the vector lies.
func (d *Driver) SetKNN(on bool) error {
	d.mode = 0
	if on {
		d.mode = registers.ModeKNN
	}
	d.normalMode()
	return d.err()
}

// A Norm is a way to measure distance, as its bit in GCR.
type Norm uint8

// The norms.
const (
	L1   Norm = 0                  // the sum of the components' differences
	Lsup Norm = registers.NormLsup // the largest of them
)

func (n Norm) String() string {
	if n == Lsup {
		return "Lsup"
	}
	return "L1"
}

// SetContext chooses the neurons that learn and answer: those of a context from
// 1 to 127 that learned under that norm. In context 0 all of them answer.
func (d *Driver) SetContext(context uint8, norm Norm) error {
	if context > registers.ContextMask || norm != L1 && norm != Lsup {
		return fmt.Errorf("context %d is beyond %d, or its norm is neither L1 nor Lsup", context, registers.ContextMask)
	}
	return d.SetGCR(context | uint8(norm))
}

// SetGCR is SetContext with both in one value, as in a neuron's NCR.
func (d *Driver) SetGCR(gcr uint8) error {
	d.port.Write(registers.GCR, uint16(gcr))
	return d.err()
}

// SetFields sets the smallest and largest influence field of the neurons that commit from now on.
func (d *Driver) SetFields(minif, maxif uint16) error {
	if minif > maxif {
		return fmt.Errorf("MINIF %d is above MAXIF %d", minif, maxif)
	}
	d.port.Write(registers.MINIF, minif)
	d.port.Write(registers.MAXIF, maxif)
	return d.err()
}

// Settings are the chain's global registers.
type Settings struct {
	GCR          uint8
	MINIF, MAXIF uint16
}

// Settings reads the chain's global registers.
func (d *Driver) Settings() (Settings, error) {
	s := Settings{uint8(d.port.Read(registers.GCR)), d.port.Read(registers.MINIF), d.port.Read(registers.MAXIF)}
	return s, d.err()
}

// Forget uncommits every neuron, and puts the settings back to their defaults. The memories stay.
func (d *Driver) Forget() error {
	d.port.Write(registers.FORGET, 0)
	return d.err()
}

// Clear is Forget, and also zeroes every neuron's memory.
func (d *Driver) Clear() error {
	d.port.Write(registers.NSR, registers.ModeSR)
	if d.part.TestcompMode != registers.ModeSR {
		// This part's manual has TESTCOMP in normal mode, where it reaches only committed neurons.
		d.port.Write(registers.TESTCAT, 1)
		d.normalMode()
	}
	for index := range d.part.Length {
		// Only the CM1K's manual promises that TESTCOMP advances the index.
		d.port.Write(registers.INDEXCOMP, uint16(index))
		d.port.Write(registers.TESTCOMP, 0)
	}
	d.normalMode()
	return d.Forget()
}

func (d *Driver) checkVector(vector []byte) error {
	if len(vector) < 1 || len(vector) > d.part.Length {
		return fmt.Errorf("a %s vector has 1 to %d components, not %d", d.part.Name, d.part.Length, len(vector))
	}
	return nil
}
