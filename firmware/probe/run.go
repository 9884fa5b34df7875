package probe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

// Tries is how often each experiment runs. A rule gives the same readings every time, and noise on the link does not.
const Tries = 3

// An Outcome is what an experiment showed.
type Outcome string

// The outcomes.
const (
	Agrees   Outcome = "agrees"
	Differs  Outcome = "differs"
	Unsteady Outcome = "unsteady" // the readings changed from one try to the next, so they show no rule
	Skipped  Outcome = "skipped"
)

// A Reading is one register's values, as a script spells them.
type Reading struct {
	Of, Assumed, Board string
}

// Differs reports whether the board gave other values than the model.
func (r Reading) Differs() bool { return r.Board != r.Assumed }

// A Result is one experiment on one board.
type Result struct {
	Experiment
	Outcome Outcome
	// Readings are those of a try that differed from the model, if any did.
	Readings []Reading
	// Why explains an outcome of Skipped or Unsteady.
	Why string

	replay string // the script, with the board's values
}

// A Report has a result for each experiment that applies to a board.
type Report struct {
	Board   bus.Board
	Results []Result
}

// Count gives the number of results with an outcome.
func (r *Report) Count(outcome Outcome) (count int) {
	for i := range r.Results {
		if r.Results[i].Outcome == outcome {
			count++
		}
	}
	return count
}

// Agreed reports whether the board did as the model does in every experiment that ran.
func (r *Report) Agreed() bool { return r.Count(Differs)+r.Count(Unsteady) == 0 }

// Run performs the experiments that apply to a target, and leaves its chain empty and in normal mode.
// Between them it checks the link against documented behaviour. If that fails, it returns an error and
// no report, since no reading can then be trusted.
func Run(t Target) (*Report, error) {
	if err := t.Board.Part.CheckChain(t.Board.Chips); err != nil {
		return nil, err
	}
	t.Port = wordByWord{t.Port}
	defer t.try(&Experiment{}) //nolint:errcheck // a failed link has been reported by then
	if err := t.checkBoard("before the experiments"); err != nil {
		return nil, err
	}
	report := &Report{Board: t.Board}
	outcomes := map[string]Outcome{}
	for _, e := range Experiments() {
		result := Result{Experiment: e, Outcome: Skipped}
		switch needed, applies := outcomes[e.Needs]; {
		case e.only != nil && !e.only(&t):
			continue
		case applies && needed != Agrees:
			result.Why = "It depends on " + e.Needs + "."
		case e.resets && t.Reset == nil:
			result.Why = "This link cannot reset the chip."
		default:
			if err := t.perform(&result); err != nil {
				return nil, err
			}
		}
		outcomes[e.Name] = result.Outcome
		report.Results = append(report.Results, result)
	}
	if err := t.checkBoard("after the experiments"); err != nil {
		return nil, err
	}
	return report, nil
}

// perform fills in the result of an experiment.
func (t *Target) perform(result *Result) error {
	result.Outcome = Agrees
	for try := range Tries {
		seen, err := t.try(&result.Experiment)
		if err != nil {
			return err
		}
		if try > 0 && !slices.Equal(seen.readings, result.Readings) {
			result.Outcome, result.Why = Unsteady, "The readings changed from one try to the next, so they show no rule. Check the link."
		}
		differs := slices.ContainsFunc(seen.readings, Reading.Differs)
		if try == 0 || differs {
			result.Readings, result.replay = seen.readings, seen.replay
		}
		if differs && result.Outcome == Agrees {
			result.Outcome = Differs
		}
		if differs || try == Tries-1 {
			if err := t.checkLink("after the experiment " + result.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// An observation is one try of an experiment.
type observation struct {
	readings []Reading
	replay   string
}

func (t *Target) try(e *Experiment) (observation, error) {
	text := e.text(t)
	runner := &script.Runner{File: e.Name, Edits: script.NewEdits()}
	runner.Open = func(registers.Part, int) (script.Target, error) {
		return script.Target{Port: t.Port, Timeline: resetOnly(t.Reset), Part: t.Board.Part, Chips: t.Board.Chips}, nil
	}
	if err := runner.Run(strings.NewReader(text)); err != nil {
		// A line of our own script would tell the user nothing about a failed link.
		return observation{}, cmp.Or(registers.Err(t.Port), err)
	}
	var replay strings.Builder
	if err := runner.Edits.Apply(&replay, strings.NewReader(text), func(int, string, string) {}); err != nil {
		return observation{}, err
	}
	seen := observation{readingsOf(text, replay.String()), replay.String()}
	if e.onWire == nil {
		return seen, nil
	}
	reading, err := e.onWire(t)
	seen.readings = append(seen.readings, reading)
	return seen, cmp.Or(err, registers.Err(t.Port))
}

var expectation = regexp.MustCompile(`(?m)^read (\w+) == (\d[^#\n]*?)(?: mask| #|$)`)

// readingsOf pairs the values that a script expects with those in its updated copy.
func readingsOf(assumed, board string) (readings []Reading) {
	updated := expectation.FindAllStringSubmatch(board, -1)
	for i, match := range expectation.FindAllStringSubmatch(assumed, -1) {
		readings = append(readings, Reading{match[1], match[2], updated[i][2]})
	}
	return readings
}
