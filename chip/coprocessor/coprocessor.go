// Package coprocessor attaches the classifier of package dynclass to a chip, as an
// analog accelerator with registers of its own. No real chip has it.
//
// Its RBF centres are the memories of the committed neurons in context, and it
// starts from the last complete vector. A write to DYN.START takes a snapshot of
// both and computes the whole run; the answer then stays hidden until the run's
// settling time has passed on the simulated clock. The neurons can be used meanwhile.
//
// docs/coprocessor.md describes the registers and the method.
package coprocessor

import (
	"math"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
)

// A Coprocessor is a [registers.Port] for the addresses of module 4.
type Coprocessor struct {
	chip *chip.Chip
	now  func() uint64
	settings

	began, ends uint64 // the last run, on now's clock
	answer      answer

	banks   *banks
	holding bool
	held    *bank // while holding, the bank that is known to mirror the neurons
}

// settings are the registers that can be written.
type settings struct {
	width, logK, tau, timeout, multiplier, mode uint16
}

// An answer is what the registers show once a run has ended.
type answer struct {
	flags dyn.Flags
	id    int
	cat   uint16
	out   []byte // still to be read
}

// New attaches a co-processor to c. now gives the simulated time in c's clocks,
// which is c.Clock unless a link's time counts too.
func New(c *chip.Chip, now func() uint64) *Coprocessor {
	p := &Coprocessor{chip: c, now: now}
	p.restore()
	return p
}

// Clone copies the registers and any run under way into a co-processor for c, which is a clone of p's chip.
// The two can be used from different goroutines. They share the prototypes and g_sup, whichever
// of them computes those, so a clone costs little memory or time while its neurons stay the same.
// A clone that will only be queried should be told so with [Coprocessor.Hold].
func (p *Coprocessor) Clone(c *chip.Chip, now func() uint64) *Coprocessor {
	twin := *p
	twin.chip, twin.now, twin.holding, twin.held = c, now, false, nil
	return &twin
}

// Hold promises that no neuron is learned, rewritten or forgotten until release is called.
// Without it every DYN.START compares the neurons with its prototypes, which on a long chain
// takes far longer than the run.
func (p *Coprocessor) Hold() (release func()) {
	p.holding = true
	return func() { p.holding, p.held = false, nil }
}

// Reset abandons any run and restores every register, as G_RESET_ does.
func (p *Coprocessor) Reset() {
	p.ends = min(p.ends, p.now())
	p.restore()
}

func (p *Coprocessor) restore() {
	p.settings = settings{
		width: dyn.DefaultWidth, logK: dyn.DefaultLogK,
		tau: dyn.DefaultTau, timeout: dyn.DefaultTimeout,
	}
	p.began, p.answer, p.banks = p.ends, noAnswer(0), new(banks)
}

func noAnswer(flags dyn.Flags) answer { return answer{flags: flags, cat: registers.Undriven} }

// BusyUntil is the simulated clock at which the last run ends, or ended.
func (p *Coprocessor) BusyUntil() uint64 { return p.ends }

// Read reads a register. An address that has none to read gives 0xFFFF.
func (p *Coprocessor) Read(a registers.Address) uint16 {
	var facts registers.Facts
	if p.now() < p.ends {
		facts = registers.Busy
	}
	value := p.read(a)
	p.chip.External(registers.Read, a, value, facts)
	return value
}

func (p *Coprocessor) read(a registers.Address) uint16 {
	now, shown := p.now(), &p.answer
	if now < p.ends {
		shown = new(noAnswer(dyn.Busy))
	}
	switch a {
	case dyn.STATUS:
		return uint16(shown.flags)
	case dyn.NID:
		return uint16(shown.id)
	case dyn.NIDHI:
		return uint16(shown.id >> 16)
	case dyn.CAT:
		return shown.cat
	case dyn.CLOCKS:
		return uint16(min(max(min(now, p.ends), p.began)-p.began, math.MaxUint16))
	case dyn.OUT:
		if len(shown.out) > 0 {
			value := shown.out[0]
			shown.out = shown.out[1:]
			return uint16(value)
		}
	}
	if setting := p.setting(a); setting != nil {
		return *setting
	}
	return registers.Undriven
}

// Write writes a register. A setting takes effect at the next DYN.START.
func (p *Coprocessor) Write(a registers.Address, value uint16) {
	if a == dyn.START {
		var clocks uint64
		p.answer, clocks = p.run()
		p.began = p.now() + 1 // when this access is over
		p.ends = p.began + clocks
	} else if setting := p.setting(a); setting != nil {
		*setting = value
	}
	p.chip.External(registers.Write, a, value, 0)
}

// ReadBytes reads one register repeatedly, and keeps the low bytes.
func (p *Coprocessor) ReadBytes(a registers.Address, into []byte) { registers.ReadEach(p, a, into) }

// WriteBytes writes each value to one register.
func (p *Coprocessor) WriteBytes(a registers.Address, values []byte) {
	registers.WriteEach(p, a, values)
}

func (s *settings) setting(a registers.Address) *uint16 {
	switch a {
	case dyn.WIDTH:
		return &s.width
	case dyn.LOGK:
		return &s.logK
	case dyn.TAU:
		return &s.tau
	case dyn.TIMEOUT:
		return &s.timeout
	case dyn.MULT:
		return &s.multiplier
	case dyn.MODE:
		return &s.mode
	}
	return nil
}
