package main

import (
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

// verdictFlags say which findings fail a run.
type verdictFlags struct {
	allow  []string
	strict bool
}

func (v *verdictFlags) addAllowFlag(c *cobra.Command) {
	c.Flags().StringSliceVar(&v.allow, "allow", nil, "silence a checker `rule`, or all; may be repeated")
	complete(c, "allow", checker.Allowable())
}

// judgeClock is the verdict of a command that only our own driver takes part in, and whose
// one possible mistake is to give times at a clock that the chain cannot run at.
func (v *verdictFlags) judgeClock(a *app, asJSON bool, frequency registers.Frequency, chips int, parts ...registers.Part) error {
	c := checker.New(registers.Part{})
	if err := c.Allow(v.allow...); err != nil {
		return err
	}
	for _, part := range parts {
		checker.CheckClock(registers.Reporter(c.Report).About(part.Name), part, chips, frequency)
	}
	report.Findings(a.out, asJSON, c.Findings())
	if passed, _ := (checker.Outcome{Findings: c.Findings()}).Verdict(); !passed {
		a.raise(statusFailed)
	}
	return nil
}
