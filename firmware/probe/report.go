package probe

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/nmsim/nmsim/registers/phrase"
)

// Heading is the first line of a report's script.
const Heading = "# A report of nmsim probe: what a board did where nmsim assumes or infers a rule. Every expected value is the board's."

// Summary counts the outcomes, as in "59 experiments: 58 agree, 1 differs".
func (r *Report) Summary() string {
	var counts []string
	for _, outcome := range []Outcome{Agrees, Differs, Unsteady, Skipped} {
		count, word := r.Count(outcome), string(outcome)
		if count != 1 {
			word = strings.TrimSuffix(word, "s")
		}
		if count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", word))
		}
	}
	return phrase.Plural(len(r.Results), "experiment") + ": " + strings.Join(counts, ", ")
}

// WriteScript writes the report as a script that expects what the board gave. It passes on the model
// exactly if [Report.Agreed]. about is its second line.
func (r *Report) WriteScript(to io.Writer, about string) error {
	w := bufio.NewWriter(to)
	fmt.Fprintf(w, "%s\n# %s\n# %s.\n\n", Heading, strings.Join(strings.Fields(about), " "), r.Summary())
	fmt.Fprintf(w, "chip %s %d\nallow all # the experiments do what a driver should not\n", r.Board.Part.Name, r.Board.Chips)
	for i := range r.Results {
		r.Results[i].writeScript(w)
	}
	return w.Flush()
}

func (r *Result) writeScript(w io.Writer) {
	fmt.Fprintf(w, "\n# %s (%s): %s\n# The rule: %s\n", r.Name, r.Grade(), r.Outcome, r.Rule)
	if r.Why != "" {
		fmt.Fprintf(w, "# %s\n", r.Why)
	}
	for _, reading := range r.Readings {
		if reading.Differs() || r.onWire != nil {
			fmt.Fprintf(w, "# %s: nmsim gives %s, and the board gave %s.\n", reading.Of, reading.Assumed, reading.Board)
		}
	}
	switch {
	case r.Outcome == Unsteady:
		writeFailure(w, r.Name+" was unsteady")
	case r.onWire == nil:
		fmt.Fprint(w, r.replay)
	case r.Outcome == Differs:
		writeFailure(w, "the link differs in "+r.Name)
	}
}

// writeFailure stands in for a disagreement that no statement can replay.
func writeFailure(w io.Writer, why string) {
	fmt.Fprintf(w, "mark\nexpect clocks 1 # fails on purpose, since %s\n", why)
}
