package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/dynclass/cases"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

type solveOptions struct {
	*app
	circuit           dynclass.Config
	fraction          float64
	gainControl, json bool
}

func (a *app) dynSolveCommand() *cobra.Command {
	o := &solveOptions{app: a}
	c := &cobra.Command{
		Use:   "solve [flags] FILE.json",
		Short: "Solve cases from a JSON file",
		Long: `Solve cases from a JSON file; - is standard input. It holds one case or an array:

  {"prototypes": [[0, 0], [0.2, 0.2]], "x0": [0.7, 0.9], "gamma": 0.01, "K": 1000}

gamma is the width, K the gain, and a case may have a "name". For each case it prints
the winner (from 0), the fixed point and the settling time. By default it solves
the paper's equation unchanged, with exact products and no gain control.`,
		Example: `  nmsim dyn solve testdata/data/dynclass-cases.json
  nmsim dyn solve --json --trajectory case.json
  nmsim dyn solve --multiplier table1 --gain-control --mismatch 0.001 case.json`,
		Args: needs(1, 1, "one JSON file, or - for standard input"),
		RunE: func(_ *cobra.Command, args []string) error { return o.solveAll(args[0]) },
	}
	flags := c.Flags()
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	flags.BoolVar(&o.circuit.Trajectory, "trajectory", false, "with --json, give the path too")
	flags.BoolVar(&o.gainControl, "gain-control", false, "settle in a few time constants, gamma/2K, by the same path")
	flags.BoolVar(&o.circuit.NoNulling, "no-nulling", false, "leave the multiplier's offset in the loop, as the paper does")
	flags.Uint64Var(&o.circuit.Seed, "seed", 1, "the `number` that seeds the mismatch and the noise")
	names := []string{"exact", "table1", "closed"}
	parsedFlag(c, &o.circuit.Multiplier, "multiplier", "the `kind` of products: exact, table1 or closed (default exact)", func(text string) (*dynclass.MLP, error) {
		name, err := phrase.Choose("multiplier", text, names, func(name string) string { return name })
		return map[string]*dynclass.MLP{"table1": dynclass.Table1(), "closed": dynclass.ClosedForm()}[name], err
	}, names...)
	parsedFlag(c, &o.fraction, "width", "use this `fraction` of g_sup in place of gamma", positiveReal)
	parsedFlag(c, &o.circuit.Timeout, "timeout", "cut a run off at this simulated `time`, such as 2us, or in seconds", func(text string) (float64, error) {
		if seconds, err := positiveReal(text); err == nil {
			return seconds, nil
		}
		d, err := positiveDuration(text)
		return d.Seconds(), err
	})
	parsedFlag(c, &o.circuit.Mismatch, "mismatch", "the standard `deviation` of every weight's relative error", zeroToOne)
	parsedFlag(c, &o.circuit.Noise, "noise", "the standard `deviation` of the noise, as a share of full scale", zeroToOne)
	parsedFlag(c, &o.circuit.Bits, "bits", "round the output to this `number` of bits", positive)
	return c
}

// A solution is a line of the JSON output.
type solution struct {
	Type string `json:"type"`
	Case int    `json:"case"`
	cases.Solution
}

func (o *solveOptions) solveAll(path string) error {
	if o.circuit.Trajectory && !o.json {
		return errors.New("--trajectory needs --json")
	}
	file, err := o.open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	all, err := cases.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	rows := [][]string{{"case", "name", "winner", "settles in", "outcome", "fixed point"}}
	o.circuit.NoGainControl = !o.gainControl
	s := solution{Type: "case"}
	for c, err := range all {
		s.Case++
		if err == nil {
			s.Solution, err = c.Solve(o.circuit, o.fraction)
		}
		switch {
		case err != nil:
			o.complain(fmt.Errorf("%s: case %d: %w", path, s.Case, err))
		case o.json:
			o.out.JSON(s)
		default:
			rows = append(rows, s.row())
		}
		if len(rows) > tablePage {
			rows = o.printPage(rows)
		}
	}
	o.printPage(rows)
	return nil
}

// printPage prints the table unless it is empty, and returns its heading to start the next page.
func (o *solveOptions) printPage(rows [][]string) [][]string {
	if len(rows) > 1 {
		o.out.Table("rlrrll", rows)
	}
	return rows[:1]
}

func (s solution) row() []string {
	outcome := []string{"settled"}
	if s.TimedOut {
		outcome[0] = "timed out"
	}
	if s.Unsure {
		outcome = append(outcome, "unsure")
	}
	const shown, widestName = 4, 200
	point := namesOf(s.FixedPoint[:min(shown, len(s.FixedPoint))], func(v float64) string { return fmt.Sprintf("%.5g", v) })
	if len(s.FixedPoint) > shown {
		point = append(point, fmt.Sprintf("and %d more", len(s.FixedPoint)-shown))
	}
	return []string{
		strconv.Itoa(s.Case), console.Safe(fmt.Sprintf("%.*s", widestName, s.Name)), strconv.Itoa(s.Winner), s.Settling.String(),
		strings.Join(outcome, ", "), strings.Join(point, " "),
	}
}
