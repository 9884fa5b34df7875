package main

import (
	"strings"

	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

// addDebuggingFlags adds --lines and --break-on, for the commands that run a program.
func (a *app) addDebuggingFlags(c *cobra.Command, into *callstack.Options) {
	into.Tell = func(remark string) { a.remark("%s", remark) }
	parsedFlag(c, &into.Lines, "lines", "the `choice` of call stacks to record for findings: auto, all or off (default auto)", func(text string) (callstack.Lines, error) {
		return phrase.Choose("choice", text, callstack.Choices(), callstack.Lines.String)
	}, namesOf(callstack.Choices(), callstack.Lines.String)...)
	parsedFlag(c, &into.BreakOn, "break-on", "stop the program for a debugger at a finding of this `rule`, or all; may be repeated", func(text string) ([]string, error) {
		rules := into.BreakOn
		for name := range strings.SplitSeq(text, ",") {
			rule, err := checker.AllowableNamed(name)
			switch {
			case err != nil:
				return nil, err
			case rule == checker.All:
				rules = append(rules, checker.RuleNames()...)
			default:
				rules = append(rules, rule)
			}
		}
		return rules, nil
	}, checker.Allowable()...)
}
