package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// This file words the mistakes in a command line, alike for every command.

// makeAlike gives a command and those below it what they all share.
func makeAlike(c *cobra.Command) {
	c.Flags().SortFlags = false
	if c.HasSubCommands() {
		// Cobra would print help for a misspelt command too, and succeed.
		c.Args, c.RunE = cobra.ArbitraryArgs, helpOrUnknown
	}
	if c.Name() == "help" {
		c.Args = knownTopic
	}
	for _, below := range c.Commands() {
		makeAlike(below)
	}
}

func helpOrUnknown(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return c.Help()
	}
	return seeHelp(c, phrase.UnknownName("command", args[0], namesOf(c.Commands(), (*cobra.Command).Name)))
}

func knownTopic(help *cobra.Command, args []string) error {
	c, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 && c.HasSubCommands() {
		return helpOrUnknown(c, rest)
	}
	return err
}

// seeHelp points to a command's help, unless the error already ends in a suggestion.
func seeHelp(c *cobra.Command, err error) error {
	if strings.HasSuffix(err.Error(), "?") {
		return err
	}
	return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
}

// needs checks the number of arguments, and names what is missing. A negative most is no limit.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return seeHelp(c, fmt.Errorf("%s takes %s", c.Name(), what))
		}
		return nil
	}
}

// valueKinds describes the types that pflag parses itself, since its errors are those of Go's library.
var valueKinds = map[string]string{
	"bool":     "true or false",
	"int":      "a whole number",
	"uint64":   "a whole number from 0",
	"duration": "a time with its unit, such as 2.5s or 300ms",
}

func explainFlagError(c *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		cause := bad.Unwrap()
		if kind, known := valueKinds[bad.GetFlag().Value.Type()]; known {
			cause = fmt.Errorf("%q is not %s", bad.GetValue(), kind)
		}
		err = fmt.Errorf("--%s: %w", bad.GetFlag().Name, cause)
	} else if bad, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		err = fmt.Errorf("--%s needs a value", bad.GetFlag().Name)
	} else if bad, ok := errors.AsType[*pflag.NotExistError](err); ok {
		err = unknownFlag(c, bad)
	}
	return seeHelp(c, err)
}

func unknownFlag(c *cobra.Command, bad *pflag.NotExistError) error {
	if letters := bad.GetSpecifiedShortnames(); letters != "" {
		return fmt.Errorf("unknown flag %q", "-"+letters)
	}
	var known []string
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			known = append(known, "--"+f.Name)
		}
	})
	return phrase.UnknownName("flag", "--"+bad.GetSpecifiedName(), known)
}

// checkFlags runs before cobra's own check of the flags that clash, whose message is hard to read.
func checkFlags(c *cobra.Command) error {
	var errs []error
	c.Flags().Visit(func(f *pflag.Flag) { errs = append(errs, checkPath(f), checkClash(c, f)) })
	return cmp.Or(errs...)
}

func checkClash(c *cobra.Command, f *pflag.Flag) error {
	for _, group := range f.Annotations["cobra_annotation_mutually_exclusive"] {
		for other := range strings.FieldsSeq(group) {
			if other != f.Name && c.Flags().Changed(other) {
				return seeHelp(c, fmt.Errorf("--%s does not go with --%s", f.Name, other))
			}
		}
	}
	return nil
}

// checkPath refuses what an unset shell variable leaves a flag for a file with: nothing, or the next flag.
func checkPath(f *pflag.Flag) error {
	what, _ := pflag.UnquoteUsage(f)
	if path := f.Value.String(); (what == "file" || what == "directory") && (path == "" || strings.HasPrefix(path, "--")) {
		return fmt.Errorf("--%s needs a %s, not %q", f.Name, what, path)
	}
	return nil
}
