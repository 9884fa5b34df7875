// Package probe holds a board against the rules that nmsim assumes or infers, with one short
// experiment for each. [Run] performs them, and [Report.WriteScript] writes what the board did as a
// conformance script. The experiments overwrite the board's neurons.
//
// An experiment sets up all that it depends on, by rules that a maker states or that silicon has
// shown. Where it must lean on another assumed rule, it names that rule's experiment in Needs.
package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

// An Experiment tells one of the model's rules from what else a chip might do.
type Experiment struct {
	Name, Rule string
	// Assumption is the one that it tests, or 0 if its rule is inferred.
	Assumption registers.Assumptions
	// Needs names an earlier experiment. If the board differs in that one, this one would show nothing.
	Needs string

	// only limits it to some boards. The others do not have the rule, or their manual states it.
	only func(*Target) bool
	// resets is set if it needs a link that can reset the chip.
	resets bool
	// given are the first neurons of the chain. The script starts in normal mode, at index 0, with default settings.
	given []neuron
	// script expects the model's values. $NEURONS stands for the chain's size, and $LAST for the highest index.
	script string
	// onWire, if set, follows the script. It tests a rule of the link, which no script can express.
	onWire func(*Target) (Reading, error)
}

// Grade is A for an assumed rule, and I for an inferred one.
func (e *Experiment) Grade() string {
	if e.Assumption != 0 {
		return "A"
	}
	return "I"
}

// A neuron is restored before an experiment. It is in context 1 with an AIF of 100 and a MINIF of 2, unless it says otherwise.
type neuron struct {
	holds                string // components, as a script lists them
	cat, ncr, aif, minif int
}

// Experiments lists them all, in the order in which they run.
func Experiments() []Experiment {
	all := slices.Concat(recognition, learning, saveRestore, wholeChain, links)
	for i := range all {
		for _, a := range all[i].Assumption.List() {
			all[i].Name, all[i].Rule = cmp.Or(all[i].Name, a.Name), cmp.Or(all[i].Rule, a.Text)
		}
	}
	return all
}

// text is the experiment's whole script for a target.
func (e *Experiment) text(t *Target) string {
	var text strings.Builder
	text.WriteString("write NSR 0\nwrite FORGET\n")
	if e.given != nil {
		text.WriteString("write NSR 0x10\nwrite RESETCHAIN\n")
		for _, n := range e.given {
			fmt.Fprintf(&text, "write NCR %d\nwrite INDEXCOMP 0\nwrite COMP %s\nwrite AIF %d\nwrite MINIF %d\nwrite CAT %d\n",
				cmp.Or(n.ncr, 1), n.holds, cmp.Or(n.aif, 100), cmp.Or(n.minif, registers.DefaultMINIF), n.cat)
		}
		text.WriteString("write NSR 0\nwrite INDEXCOMP 0\n")
	}
	sizes := strings.NewReplacer("$NEURONS", strconv.Itoa(t.neurons()), "$LAST", strconv.Itoa(t.Board.Part.Length-1))
	for line := range strings.Lines(sizes.Replace(e.script)) {
		if line = strings.TrimSpace(line); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}
