package chip

import (
	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
)

// A Chip is one chip or a chain. It is a [registers.Port], a
// [registers.Timeline] and a [registers.Inspector].
type Chip struct {
	config
	state
	clock, commands uint64
	queued          []byte // components

	// OnReset, if set, is called at each reset, for a module that shares G_RESET_.
	OnReset func()

	marksAll  bool
	observers []registers.Observer
	event     registers.Event
}

type config struct {
	part      registers.Part
	chips     int
	frequency registers.Frequency
	kernel    neuron.Kernel
	denied    registers.Assumptions
}

// state is what a reset restores.
type state struct {
	chain        *neuron.Chain
	mode         uint8
	minif, maxif uint16
	count        int         // lags the chain's after a TESTCAT
	pointer      int         // the neuron that SR mode reaches, from 0
	sentUnder    settings    // of the last vector
	lengths      [256]uint16 // of the first vector learned under each NCR
	restsOn      restsOn
}

// An Option changes how a chip is made.
type Option func(*config)

// WithFrequency runs the chip at f in place of the datasheet's fastest clock.
// It changes times in seconds, and no count of clocks.
func WithFrequency(f registers.Frequency) Option { return func(c *config) { c.frequency = f } }

// WithKernel uses one of [neuron.Kernels] in place of the fastest.
func WithKernel(k neuron.Kernel) Option { return func(c *config) { c.kernel = k } }

// New makes a chain of chips, out of reset and at clock 0.
func New(part registers.Part, chips int, options ...Option) (*Chip, error) {
	if err := part.CheckChain(chips); err != nil {
		return nil, err
	}
	c := &Chip{config: config{part: part, chips: chips, kernel: neuron.Kernels()[0]}}
	for _, option := range options {
		option(&c.config)
	}
	if c.frequency == 0 {
		c.frequency = part.MaxClock(chips)
	}
	c.state = c.afterReset()
	return c, nil
}

func (c *config) afterReset() state {
	return state{
		chain: neuron.NewChain(c.chips*c.part.Neurons, c.part.Length, c.kernel),
		minif: registers.DefaultMINIF,
		maxif: registers.DefaultMAXIF,
	}
}

// Clone copies the chip and its clock, to fork a test. Observers stay with the original.
func (c *Chip) Clone() *Chip {
	c.drain()
	twin := &Chip{config: c.config, state: c.state, clock: c.clock, commands: c.commands}
	twin.chain = c.chain.Clone()
	return twin
}

// Become gives the chip the state and the clock of a clone, which is not to be used again. Its observers stay.
func (c *Chip) Become(twin *Chip) {
	c.config, c.state, c.clock, c.commands = twin.config, twin.state, twin.clock, twin.commands
}

// Part is the model of chip.
func (c *Chip) Part() registers.Part { return c.part }

// Chips is the length of the chain, in chips.
func (c *Chip) Chips() int { return c.chips }

// Size is the length of the chain, in neurons.
func (c *Chip) Size() int { return c.chain.Size() }

// Frequency is that of the chip's clock.
func (c *Chip) Frequency() registers.Frequency { return c.frequency }

// Kernel is the implementation of the distance loops in use.
func (c *Chip) Kernel() neuron.Kernel { return c.kernel }

// Status is the ID and UNC lines.
func (c *Chip) Status() registers.Status {
	c.drain()
	return c.chain.Status()
}

// Committed counts the committed neurons, which are the first in the chain.
func (c *Chip) Committed() int { return c.chain.Committed() }

// GCR is the context and norm in force, seen without a command.
func (c *Chip) GCR() uint8 { return c.chain.GCR() }

// Mode is NSR's SR and KNN bits, seen without a command.
func (c *Chip) Mode() uint8 { return c.mode }

// LastVector is the last complete vector. It is valid until the next, and must not be changed.
func (c *Chip) LastVector() []byte { return c.chain.LastVector() }

// LearnedLength gives the length of the vectors learned under an NCR, or 0 if it
// is not known. Silicon does not keep it, but a knowledge file does.
func (c *Chip) LearnedLength(ncr uint8) int { return int(c.lengths[ncr]) }

// SetLearnedLength supplies it for neurons that were restored.
func (c *Chip) SetLearnedLength(ncr uint8, length int) { c.lengths[ncr] = uint16(length) }

// Neuron looks at the neuron with an identifier, from 1. It takes no clock and changes nothing.
func (c *Chip) Neuron(id int) (registers.Neuron, bool) {
	if id < 1 || id > c.Size() {
		return registers.Neuron{}, false
	}
	c.drain()
	return c.chain.Look(id - 1), true
}

// ReadLoop only reads the committed neurons' memory: the floor under a query that is not pruned, for benchmarks.
func (c *Chip) ReadLoop() { c.chain.ReadLoop() }
