package checker

import (
	"slices"

	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Rule is one kind of mistake.
type Rule struct {
	Name  string
	Level registers.Level
	Cause string // when it is reported, and why that matters
	Cure  string
	// Trips is a script that makes the mistake, and Avoids is one that comes
	// close and does not. Rules that only a bus can break have neither,
	// and Otherwise shows what breaks them.
	Trips, Avoids, Otherwise string
}

var rules = slices.Concat(runRules, commandRules, saveRestoreRules, linkRules, boardRules, hostRules, pinRules)

// Rules lists every rule. It must not be changed.
func Rules() []Rule { return rules }

// RuleNames lists their names.
func RuleNames() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.Name
	}
	return names
}

// RuleNamed finds a rule by name, in any letter case.
func RuleNamed(name string) (Rule, error) {
	return phrase.Choose("rule", name, rules, func(r Rule) string { return r.Name })
}

// runRules are about a run as a whole.
var runRules = []Rule{
	{
		Name: registers.NothingChecked, Level: registers.Error,
		Cause:  "No command reached the chip, and no expectation ran. The input was empty, or the program stopped early, or its traffic went elsewhere.",
		Cure:   "Check that the right program or file was given, and that it uses this board's link, chip select and address.",
		Trips:  "idle 10\n",
		Avoids: "read MINIF\n",
	},
}
