package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

// These two rules are about no single register, so the register table lacks them.
var (
	unlistedRule = registers.Rule{Text: "An access that the table does not list changes nothing, and a read gives 0xFFFF.", Evidence: "I; D C30"}
	pastEndRule  = registers.Rule{Text: "Past the end of the chain in SR mode, every register of a neuron reads 0xFFFF.", Evidence: "D N20 for CAT; I for the rest"}
)

// The chip marks these assumptions on the write that they decide, and not on the reads that later show it.
const (
	ofLearning = registers.DegenerateAtMINIF | registers.AIFFloor | registers.OwnCategoryLimitsAIF | registers.BornDegenerated
	ofMemory   = registers.TestcompInNormal | registers.TestcompInSR
)

// A ruleFinder follows the model, to name the rule and the assumptions behind a read.
type ruleFinder struct {
	// read is the last read, if the chip answered it.
	read registers.Event
	// selected is set while a Read DIST awaits its Read CAT, and wasSelected if it did at the last read.
	selected, wasSelected bool
	// inNeurons holds the assumptions that have shaped the neurons.
	inNeurons registers.Assumptions
	// boardWasReset is set once the board's memory is as a reset left it, and no longer as Blank did.
	boardWasReset bool
}

func (f *ruleFinder) beforeRead() { f.read.Op = 0 }

func (f *ruleFinder) observe(e *registers.Event) {
	switch {
	case e.Op == registers.Read:
		f.read, f.wasSelected = *e, f.selected
	case e.Op == registers.Reset:
		f.inNeurons = 0
	case e.Address == registers.FORGET && !e.Facts.Has(registers.Ignored):
		f.inNeurons &= ofMemory
	default:
		f.inNeurons |= e.Assumed & (ofLearning | ofMemory)
	}
	f.selected = e.Is(registers.Read, registers.DIST) || f.selected && e.Address != registers.CAT && e.Address != registers.LCOMP
}

// explainRead gives whole sentences.
func (f *ruleFinder) explainRead() string {
	// The only read that the chip does not see is that of a BrainCard's version.
	assumed, sentences := registers.BrainCardVersion, []string(nil)
	if f.read.Op == registers.Read {
		rule := f.rule()
		assumed = f.read.Assumed&^registers.TimingAssumptions | f.shownByRead()
		sentences = append(sentences, fmt.Sprintf("Rule (grade %s): %s", rule.Evidence, rule.Text))
	}
	if !f.boardWasReset {
		assumed &^= registers.ResetClearsMemory
	}
	for _, a := range assumed.List() {
		sentences = append(sentences, fmt.Sprintf("Assumption %s (grade A): %s", a.Name, a.Text))
	}
	return strings.ReplaceAll(strings.Join(sentences, " "), "`", "")
}

// shownByRead gives those of the assumptions in the neurons that the last read could show.
func (f *ruleFinder) shownByRead() registers.Assumptions {
	e, sr := &f.read, f.read.Mode&registers.ModeSR != 0
	switch {
	case e.Facts.Has(registers.Ignored | registers.PastEnd):
	case sr && e.Address == registers.COMP:
		return f.inNeurons & ofMemory
	case e.Address == registers.CAT, e.Address == registers.AIF, e.Address == registers.NCOUNT,
		!sr && (e.Address == registers.DIST || e.Address == registers.NID || e.Address == registers.NSR):
		return f.inNeurons
	}
	return 0
}

func (f *ruleFinder) rule() registers.Rule {
	switch {
	case f.read.Facts.Has(registers.Ignored):
		return unlistedRule
	case f.read.Facts.Has(registers.PastEnd):
		return pastEndRule
	}
	rules, words := registers.All().Find(f.read.Address, registers.Read).Rules, f.keywords()
	return rules[max(0, slices.IndexFunc(rules, func(r registers.Rule) bool { return strings.Contains(r.Text, words) }))]
}

// keywords picks one of the register's rules by its words. None picks the first.
func (f *ruleFinder) keywords() string {
	e := &f.read
	if e.Mode&registers.ModeSR != 0 {
		if e.Address == registers.CAT && e.Pointer >= e.Committed {
			return "the ready-to-learn neuron reads 0"
		}
		return "SR mode"
	}
	switch {
	case e.Address == registers.DIST && e.Facts.Has(registers.SkippedSelection):
		return "If no Read CAT followed"
	case e.Address == registers.CAT && e.Value == registers.Undriven:
		return "With no candidate"
	case e.Address == registers.CAT && !f.wasSelected:
		return "With no selection"
	case e.Address == registers.GCR:
		return "A write keeps 8 bits"
	case e.Assumed.Has(registers.FullChainNCR):
		return "on a full chain"
	case e.Address == registers.NCR && e.Value == registers.Undriven:
		return "always reads 0xFFFF"
	case e.Address == registers.NCR:
		return "In normal mode"
	}
	return ""
}
