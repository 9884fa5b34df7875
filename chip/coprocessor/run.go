package coprocessor

import (
	"cmp"
	"math"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/dynclass"
)

// refused is the status of a run that has nothing to run on.
const refused = dyn.Done | dyn.Nothing

// run computes a whole run, and gives its answer and its length in clocks.
func (p *Coprocessor) run() (a answer, clocks uint64) {
	if !p.valid() {
		return noAnswer(refused | dyn.BadSetting), 0
	}
	vector := p.chip.LastVector()
	if len(vector) == 0 {
		return noAnswer(refused), 0
	}
	p.useBank(len(vector), func(b *bank) { a, clocks = p.runOn(b, vector) })
	return a, clocks
}

func (p *Coprocessor) runOn(b *bank, vector []byte) (answer, uint64) {
	switch {
	case b.tooMany:
		return noAnswer(refused | dyn.TooMany), 0
	case len(b.neurons) == 0:
		return noAnswer(refused), 0
	}
	hertz := float64(p.chip.Frequency())
	result, err := b.network.Run(dynclass.AppendLevels(nil, vector), p.config(b.network, hertz))
	if err != nil {
		return noAnswer(refused | dyn.BadSetting), 0
	}

	winner := b.neurons[result.Winner]
	a := answer{flags: dyn.Done, id: winner.id, cat: winner.cat, out: make([]byte, len(vector))}
	for j, v := range result.State {
		a.out[j] = byte(math.Round(255 * min(max(v, 0), 1)))
	}
	if result.Unsure || b.contested[result.Winner] {
		a.flags |= dyn.Unsure
	}
	if result.TimedOut {
		a.flags |= dyn.TimedOut
		return a, p.limit()
	}
	clocks := uint64(math.Ceil(math.Pow(10, result.Log10Settling) * hertz))
	return a, min(max(clocks, 1), p.limit())
}

func (s *settings) valid() bool {
	return s.width > 0 && s.tau > 0 && s.logK <= dyn.MaxLogK && s.multiplier <= dyn.Exact &&
		s.mode&^(dyn.NoGainControl|dyn.NoNulling) == 0
}

// limit is the timeout in clocks.
func (s *settings) limit() uint64 { return cmp.Or(uint64(s.timeout), dyn.MaxClocks) }

func (s *settings) config(network *dynclass.Network, hertz float64) dynclass.Config {
	cfg := dynclass.Config{
		Width:         network.Width(float64(s.width) / dyn.WidthUnit),
		K:             math.Pow10(int(s.logK)),
		NoGainControl: s.mode&dyn.NoGainControl != 0,
		NoNulling:     s.mode&dyn.NoNulling != 0,
		Timeout:       float64(s.limit()) / hertz,
		Tolerance:     1e-4, // the output has 8 bits
		Readout:       dynclass.Readout{Levels: math.MaxUint8, Tick: 1 / hertz},
	}
	if !cfg.NoGainControl {
		cfg.K = cfg.Width / (2 * float64(s.tau) / hertz)
	}
	switch s.multiplier {
	case dyn.ClosedForm:
		cfg.Multiplier = dynclass.ClosedForm()
	case dyn.Table1:
		cfg.Multiplier = dynclass.Table1()
	}
	return cfg
}
