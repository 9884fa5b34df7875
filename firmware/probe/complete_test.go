package probe_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware/probe"
	"github.com/nmsim/nmsim/registers"
)

// inferred has, for each rule that docs/registers.md grades I, some words of its row, and the names that cover it.
var inferred = map[string][]string{
	"The first neuron of category 0 is ready to learn": {"idle-neurons-are-silent"},
	"An access that the table does not list":           {"unlisted-read", "unlisted-write", "unlisted-latency"},
	"Past the end of the chain in SR mode":             {"past-end-reads", "past-end-writes", "past-end-moves-index"},
	"The status is cleared.":                           {"comp-clears-id"},
	"The bus carries the AND":                          {"unc-without-id", "categories-on-data"},
	"Reading leaves the status":                        {"answers-keep-status"},
	"A written vector is known":                        {"known-though-uncertain", "known-after-answering"},
	"A write on a full chain":                          {"full-chain-keeps-fields"},
	"Each neuron that fired with another category":     {"shrinks-to-own-minif"},
	"Its AIF is the smallest distance":                 {"maxif-caps-aif"},
	"It also zeroes the index.":                        {"sr-cat-zeroes-index", "sr-cat-keeps-flag", "sr-cat-zero-drops-flag", "sr-cat-counts"},
	"A write in normal mode leaves the broadcast":      {"minif-keeps-answers"},
	"A write leaves the broadcast":                     {"maxif-keeps-answers"},
	"In normal mode every committed neuron stores":     {"testcomp-keeps-index"},
	"In SR mode every neuron stores it":                {"testcomp-in-sr-mode", "testcomp-advances-index"},
	"Every neuron's CAT word becomes":                  {"testcat-reaches-all"},
	"A committed neuron is in context":                 {"norm-is-part-of-context"},
	"A write keeps 8 bits, and leaves":                 {"gcr-keeps-8-bits", "gcr-keeps-answers"},
	"It changes nothing else.":                         {"powersave-in-sr-mode"},
	"The mode bits and each neuron's":                  {"forget-keeps-mode", "forget-keeps-records"},
	"less 1 if its category is 0":                      {"ncount-in-sr-mode"},
}

func page(t *testing.T, name string) string {
	text, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func names() (all []string) {
	for _, e := range probe.Experiments() {
		all = append(all, e.Name)
	}
	for _, u := range probe.Unobservables() {
		all = append(all, u.Name)
	}
	return all
}

func TestEveryAssumptionIsTriedOrExplained(t *testing.T) {
	var tried, explained registers.Assumptions
	for _, e := range probe.Experiments() {
		tried |= e.Assumption
	}
	for _, u := range probe.Unobservables() {
		explained |= u.Assumption
	}
	for _, a := range registers.AllAssumptions() {
		if tried.Has(a.Is) == explained.Has(a.Is) || !slices.Contains(names(), a.Name) {
			t.Errorf("%s needs either an experiment of that name, or a reason why it has none", a.Name)
		}
	}
}

// The page holds the register table's rules, and the few that are not about one register.
func TestEveryInferredRuleIsTriedOrExplained(t *testing.T) {
	gradedI := regexp.MustCompile(`^\|.+\|[^|]*\bI\b[^|]*\|$|\(inferred\)`)
	found := map[string]bool{}
	for row := range strings.SplitSeq(page(t, "registers.md"), "\n") {
		covered := !gradedI.MatchString(row)
		for words := range inferred {
			if gradedI.MatchString(row) && strings.Contains(row, words) {
				covered, found[words] = true, true
			}
		}
		if !covered {
			t.Errorf("no experiment covers %s", row)
		}
	}
	for words, covering := range inferred {
		for _, name := range covering {
			if !found[words] || !slices.Contains(names(), name) {
				t.Errorf("the rule %q, or its experiment %s, no longer exists", words, name)
			}
		}
	}
}

func TestNamesAreUniqueAndNeedsComeFirst(t *testing.T) {
	all := names()
	if len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("a name is used twice in %v", all)
	}
	for i, e := range probe.Experiments() {
		if e.Rule == "" || e.Needs != "" && !slices.Contains(all[:i], e.Needs) {
			t.Errorf("%s has no rule, or needs %q, which does not come before it", e.Name, e.Needs)
		}
	}
}
