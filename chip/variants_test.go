package chip_test

import (
	"slices"

	. "github.com/nmsim/nmsim/registers" //nolint:revive // the model reads like the datasheet
)

// A variant is the literal model with another plausible rule in the place of one of ours.
type variant struct {
	experiment, rule string
	change
}

// A change follows each command that it matches. mend gets the model as the command left it and as
// it was before, and alters the state, or the value that was read.
type change struct {
	op        Op
	mode      mode
	addresses []Address
	mend      func(m, before *literal, value *uint16)
}

type mode uint8

const (
	inNormal mode = 1 << iota
	inSR
)

func on(op Op, mode mode, mend func(m, before *literal, value *uint16), addresses ...Address) change {
	return change{op, mode, addresses, mend}
}

// A variantChip is a [Port].
type variantChip struct {
	*literal
	change
}

func (c *variantChip) do(op Op, a Address, value uint16) uint16 {
	now := inNormal
	if c.literal.mode&ModeSR != 0 {
		now = inSR
	}
	var before *literal
	if op&c.op != 0 && now&c.change.mode != 0 && slices.Contains(c.addresses, a) {
		before = c.clone()
	}
	if op == Read {
		value = c.read(a)
	} else {
		c.write(a, value)
	}
	if before != nil {
		c.mend(c.literal, before, &value)
	}
	return value
}

func (c *variantChip) Read(a Address) uint16               { return c.do(Read, a, 0) }
func (c *variantChip) Write(a Address, value uint16)       { c.do(Write, a, value) }
func (c *variantChip) ReadBytes(a Address, into []byte)    { ReadEach(c, a, into) }
func (c *variantChip) WriteBytes(a Address, values []byte) { WriteEach(c, a, values) }

func (c *variantChip) pulseReset() {
	before := c.clone()
	c.reset()
	if c.op == Reset {
		c.mend(c.literal, before, nil)
	}
}

func (m *literal) clone() *literal {
	twin := *m
	twin.neurons = slices.Clone(m.neurons)
	return &twin
}

// pairs visits each neuron with its earlier self.
func (m *literal) pairs(before *literal, visit func(n, was *literalNeuron)) {
	for i := range m.neurons {
		visit(&m.neurons[i], &before.neurons[i])
	}
}

// newborn is the neuron that a Write CAT committed, or a spare one if it committed none.
func (m *literal) newborn(before *literal) *literalNeuron {
	if m.facts&Learned == 0 {
		return new(literalNeuron)
	}
	return &m.neurons[before.committed()]
}

// least is the smallest distance among some neurons.
func (m *literal) least(counts func(*literalNeuron) bool) uint16 {
	distance := uint16(Undriven)
	m.each(func(n *literalNeuron) {
		if counts(n) {
			distance = min(distance, n.Distance)
		}
	})
	return distance
}

func (m *literal) pastEnd() bool { return m.pointer == len(m.neurons) }

func inBroadcast(n *literalNeuron) bool { return n.inBroadcast }
func isPending(n *literalNeuron) bool   { return n.pending }

// Mends that several variants share.
func doesNothing(m, before *literal, _ *uint16) { *m = *before }
func keepsIndex(m, before *literal, _ *uint16)  { m.setIndex(before.index) }
func keepsStatus(m, before *literal, _ *uint16) { m.status = before.status }
func zeroesStatus(m, _ *literal, _ *uint16)     { m.status = Unknown }
func dropsAnswers(m, _ *literal, _ *uint16)     { m.drop() }
func keepsAnswers(m, before *literal, _ *uint16) {
	m.pairs(before, func(n, was *literalNeuron) { n.pending, n.Distance = was.pending, was.Distance })
}

// learnsAgainIf commits a known vector all the same.
func learnsAgainIf(unknown func(before *literal) bool) func(m, before *literal, value *uint16) {
	return func(m, before *literal, value *uint16) {
		if unknown(before) {
			*m = *before
			m.each(func(n *literalNeuron) { n.fired = n.fired && n.Category() != *value })
			m.write(CAT, *value)
		}
	}
}

var variants = []variant{
	{"distance-carries-over", "the first component after a Write LCOMP starts from zero, at any index", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		if before.standing && before.index != 0 {
			m.pairs(before, func(n, was *literalNeuron) { n.Distance -= was.Distance })
		}
	}, COMP, LCOMP)},
	{"distance-wraps", "a distance saturates", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) {
			if before.index != 0 && n.Distance < was.Distance {
				n.Distance = 0xFFFF
			}
		})
	}, COMP, LCOMP)},
	{"index-wraps", "the index stops at the last byte", on(Read|Write, inNormal|inSR, func(m, before *literal, _ *uint16) {
		if m.index < before.index {
			m.setIndex(before.index)
		}
	}, COMP)},
	{"comp-clears-id", "ID stays until the next Write LCOMP", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.status = before.status & Identified
	}, COMP)},
	{"comp-drops-answers", "the answers stay until the next Write LCOMP", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) { n.pending = was.pending })
	}, COMP)},
	{"unc-without-id", "a neuron whose category is the AND of all pulls ID_", on(Write, inNormal, func(m, _ *literal, _ *uint16) {
		m.each(func(n *literalNeuron) {
			if n.fired && !n.UNC {
				m.status |= Identified
			}
		})
	}, LCOMP)},
	{"flag-ignored-in-status", "whole CAT words are compared", on(Write, inNormal, func(m, _ *literal, _ *uint16) {
		words := map[uint16]bool{}
		m.each(func(n *literalNeuron) {
			if n.fired {
				words[n.CAT] = true
			}
		})
		if len(words) > 1 {
			m.status = Uncertain
		}
	}, LCOMP)},
	{"flag-orders-answers", "the smallest category answers first, flagged or not", on(Read, inNormal, func(m, before *literal, value *uint16) {
		m.pairs(before, func(_, was *literalNeuron) {
			if was.selected && was.Category() < *value&CategoryMask {
				*value = was.CAT
			}
		})
	}, CAT)},
	{"skipped-ties", "a second Read DIST drops only the answer that Read CAT would have given", on(Read, inNormal, func(m, before *literal, value *uint16) {
		if m.facts&SkippedSelection != 0 {
			*m = *before
			m.read(CAT)
			*value = m.read(DIST)
		}
	}, DIST)},
	{"cat-retires-without-dist", "only the nearest neuron of that word retires", on(Read, inNormal, func(m, before *literal, value *uint16) {
		nearest := before.least(func(n *literalNeuron) bool { return n.pending && n.CAT == *value })
		m.pairs(before, func(n, was *literalNeuron) { n.pending = n.pending || was.pending && n.Distance > nearest })
	}, CAT)},
	{"answers-keep-status", "the status is of the neurons that are still pending", on(Read, inNormal, func(m, _ *literal, _ *uint16) {
		if m.least(isPending) == Undriven {
			m.status = Unknown
		}
	}, CAT)},
	{"minif-keeps-answers", "it drops the answers", on(Write, inNormal, dropsAnswers, MINIF)},
	{"minif-keeps-answers", "it clears the status", on(Write, inNormal, zeroesStatus, MINIF)},
	{"maxif-keeps-answers", "it drops the answers", on(Write, inNormal, dropsAnswers, MAXIF)},
	{"gcr-keeps-answers", "it drops the answers", on(Write, inNormal, dropsAnswers, GCR)},
	{"gcr-keeps-8-bits", "GCR keeps 16 bits", func() change {
		var high uint16
		return on(Read|Write, inNormal, func(_, before *literal, value *uint16) {
			if *value != uint16(before.gcr) {
				high = *value &^ 0xFF
			}
			*value |= high
		}, GCR)
	}()},
	{"norm-is-part-of-context", "only the 7 bits of the context are compared", on(Write, inNormal, func(m, before *literal, value *uint16) {
		*m = *before.clone()
		m.each(func(n *literalNeuron) { n.NCR = n.NCR&ContextMask | m.gcr&NormLsup })
		m.write(LCOMP, *value)
		m.pairs(before, func(n, was *literalNeuron) { n.NCR = was.NCR })
	}, LCOMP)},
	{"forget-clears-status", "the status stays", on(Write, inNormal, keepsStatus, FORGET)},
	{"forget-clears-status", "the answers stay", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) { n.pending = was.pending })
	}, FORGET)},
	{"forget-zeroes-distances", "the distances stay", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) { n.Distance = was.Distance })
	}, FORGET)},
	{"forget-keeps-mode", "FORGET clears NSR", on(Write, inNormal, func(m, _ *literal, _ *uint16) { m.mode = 0 }, FORGET)},

	{"known-though-uncertain", "a vector is known only if ID is set", on(Write, inNormal,
		learnsAgainIf(func(before *literal) bool { return before.status == Uncertain }), CAT)},
	{"known-after-answering", "only a pending neuron makes a vector known", on(Write, inNormal,
		learnsAgainIf(func(before *literal) bool { return before.least(isPending) == Undriven }), CAT)},
	{"shrinks-to-own-minif", "the floor is the global MINIF", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) {
			if was.fired && n.AIF < was.AIF {
				n.AIF = max(n.Distance, m.minif)
			}
		})
	}, CAT)},
	{"degenerate-at-minif", "only a distance below MINIF degenerates", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) {
			if was.fired && n.Distance == n.MINIF {
				n.CAT = was.CAT
			}
		})
	}, CAT)},
	{"maxif-caps-aif", "MAXIF counts only if no neuron is in context", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		if nearest := before.least(inBroadcast); nearest != Undriven {
			m.newborn(before).AIF = max(nearest, m.minif)
		}
	}, CAT)},
	{"aif-floor", "a new AIF has no floor", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.newborn(before).AIF = min(before.least(inBroadcast), m.maxif)
	}, CAT)},
	{"own-category-limits-aif", "only other categories limit a new AIF", on(Write, inNormal, func(m, before *literal, value *uint16) {
		rival := before.least(func(n *literalNeuron) bool { return n.inBroadcast && n.Category() != *value })
		m.newborn(before).AIF = max(min(rival, m.maxif), m.minif)
	}, CAT)},
	{"born-degenerated", "a new neuron is never degenerated", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		m.newborn(before).CAT &= CategoryMask
	}, CAT)},
	{"settings-at-cat", "the ready-to-learn neuron takes the settings with its vector", func() change {
		var sent literal
		return on(Write, inNormal, func(m, before *literal, _ *uint16) {
			if m.standing {
				sent = *m
			} else if n := m.newborn(before); before.standing {
				n.NCR, n.MINIF, n.AIF = sent.gcr, sent.minif, max(sent.minif, min(before.least(inBroadcast), sent.maxif))
			}
		}, LCOMP, CAT)
	}()},
	{"cat-drops-answers", "the answers stay", on(Write, inNormal, keepsAnswers, CAT)},
	{"cat-keeps-status", "it clears the status", on(Write, inNormal, zeroesStatus, CAT)},
	{"cat-keeps-status", "a commit sets UNC", on(Write, inNormal, func(m, _ *literal, _ *uint16) {
		if m.facts&Learned != 0 {
			m.status = Uncertain
		}
	}, CAT)},
	{"learns-what-it-holds", "with no vector it does nothing", on(Write, inNormal, func(m, before *literal, _ *uint16) {
		if !before.standing {
			*m = *before
		}
	}, CAT)},
	{"cat-keeps-index", "it zeroes the index", on(Write, inNormal, func(m, _ *literal, _ *uint16) { m.setIndex(0) }, CAT)},

	{"sr-clears-status", "the status stays", on(Write, inNormal, keepsStatus, NSR)},
	{"sr-clears-status", "the answers stay", on(Write, inNormal, keepsAnswers, NSR)},
	{"nsr-readable-in-sr-mode", "it reads 0xFFFF", on(Read, inSR, func(_, _ *literal, value *uint16) { *value = Undriven }, NSR)},
	{"nsr-zeroes-index", "the index stays", on(Write, inNormal|inSR, keepsIndex, NSR)},
	{"nsr-zeroes-index", "only a change of mode zeroes it", on(Write, inNormal|inSR, func(m, before *literal, _ *uint16) {
		if m.mode == before.mode {
			m.setIndex(before.index)
		}
	}, NSR)},
	{"resetchain-zeroes-index", "the index stays", on(Write, inSR, keepsIndex, RESETCHAIN)},
	{"sr-cat-zeroes-index", "a read leaves the index", on(Read, inSR, keepsIndex, CAT)},
	{"sr-cat-zeroes-index", "a write leaves the index", on(Write, inSR, keepsIndex, CAT)},
	{"sr-cat-keeps-flag", "only 15 bits are stored", on(Write, inSR, func(m, before *literal, value *uint16) {
		*m = *before
		m.write(CAT, *value&CategoryMask)
	}, CAT)},
	{"sr-cat-zero-drops-flag", "the whole word is always stored", on(Write, inSR, func(m, before *literal, value *uint16) {
		if !before.pastEnd() {
			m.neurons[before.pointer].CAT = *value
		}
	}, CAT)},
	{"sr-cat-counts", "the count becomes the pointer's place", on(Write, inSR, func(m, _ *literal, _ *uint16) { m.count = m.pointer }, CAT)},
	{"sr-cat-counts", "the count stays", on(Write, inSR, func(m, before *literal, _ *uint16) { m.count = before.count }, CAT)},
	{"ncount-in-sr-mode", "it gives the total", on(Read, inSR, func(m, _ *literal, value *uint16) {
		if !m.full() {
			*value = uint16(m.committed())
		}
	}, NCOUNT)},
	{"idle-cat", "an idle neuron reads 0", on(Read, inSR, func(m, before *literal, value *uint16) {
		if before.pointer > m.committed() && !before.pastEnd() {
			*value = 0
		}
	}, CAT)},
	{"idle-neurons-are-silent", "every neuron with a category takes part", on(Write, inNormal, func(m, before *literal, value *uint16) {
		// With the committed ones moved to the front, the literal model lets them all take part.
		*m = *before
		slices.SortStableFunc(m.neurons, func(a, b literalNeuron) int { return int(min(b.Category(), 1)) - int(min(a.Category(), 1)) })
		m.write(LCOMP, *value)
	}, LCOMP)},
	{"forget-keeps-records", "they become as after a reset", on(Write, inNormal, func(m, _ *literal, _ *uint16) {
		m.each(func(n *literalNeuron) { n.NCR, n.AIF, n.MINIF = DefaultGCR, DefaultMAXIF, DefaultMINIF })
	}, FORGET)},
	{"powersave-in-sr-mode", "it leaves SR mode", on(Write, inSR, func(m, _ *literal, _ *uint16) { m.write(NSR, 0) }, POWERSAVE)},
	{"testcomp-in-normal-mode", "it does nothing", on(Write, inNormal, doesNothing, TESTCOMP)},
	{"testcomp-keeps-index", "it advances the index", on(Write, inNormal, func(m, _ *literal, _ *uint16) { m.advance() }, TESTCOMP)},
	{"testcomp-in-sr-mode", "it does nothing", on(Write, inSR, doesNothing, TESTCOMP)},
	{"testcomp-in-sr-mode", "only committed neurons store it", on(Write, inSR, func(m, before *literal, _ *uint16) {
		copy(m.neurons[m.committed():], before.neurons[m.committed():])
	}, TESTCOMP)},
	{"testcomp-advances-index", "the index stays", on(Write, inSR, keepsIndex, TESTCOMP)},
	{"testcat-drops-flag", "all 16 bits are stored", on(Write, inSR, func(m, _ *literal, value *uint16) {
		m.each(func(n *literalNeuron) { n.CAT = *value })
	}, TESTCAT)},
	{"testcat-keeps-pointer", "it points at the first neuron", on(Write, inSR, func(m, _ *literal, _ *uint16) { m.pointer = 0 }, TESTCAT)},
	{"unlisted-read", "it reads 0", on(Read, inNormal, func(_, _ *literal, value *uint16) { *value = 0 }, COMP, LCOMP, AIF)},
	{"unlisted-read", "DIST can be read in SR mode, as one page of the manual says", on(Read, inSR, func(m, _ *literal, value *uint16) {
		n, _ := m.pointed()
		*value = n.Distance
	}, DIST)},
	{"unlisted-write", "GCR can be written in SR mode, as one driver does", on(Write, inSR, func(m, _ *literal, value *uint16) { m.gcr = uint8(*value) }, GCR)},
	{"unlisted-write", "TESTCAT works in normal mode", on(Write, inNormal, func(m, _ *literal, value *uint16) { m.writeSR(TESTCAT, *value) }, TESTCAT)},

	{"full-chain-ncr", "it reads as on any other chain", on(Read, inNormal, func(m, _ *literal, value *uint16) { *value = uint16(m.committed() >> 16) }, NCR)},
	{"full-chain-keeps-fields", "neurons still shrink", on(Write, inNormal, func(m, before *literal, value *uint16) {
		m.pairs(before, func(n, was *literalNeuron) {
			if was.fired && n.Category() != *value {
				n.AIF = max(n.Distance, n.MINIF)
			}
		})
	}, CAT)},
	{"past-end-reads", "the last neuron answers", on(Read, inSR, func(m, _ *literal, value *uint16) {
		if m.pastEnd() {
			*value = m.neurons[len(m.neurons)-1].AIF
		}
	}, AIF)},
	{"past-end-writes", "the last neuron takes them", on(Write, inSR, func(m, before *literal, value *uint16) {
		if before.pastEnd() {
			m.neurons[len(m.neurons)-1].CAT = *value
		}
	}, CAT)},
	{"past-end-moves-index", "the index stays", on(Write, inSR, func(m, before *literal, _ *uint16) {
		if m.pastEnd() {
			m.setIndex(before.index)
		}
	}, COMP)},
	{"testcat-reaches-all", "only committed neurons take it", on(Write, inSR, func(m, before *literal, _ *uint16) {
		copy(m.neurons[before.committed():], before.neurons[before.committed():])
	}, TESTCAT)},
	{"reset-clears-memory", "the memory stays", on(Reset, 0, func(m, before *literal, _ *uint16) {
		m.pairs(before, func(n, was *literalNeuron) { n.Memory = was.Memory })
	})},
}
