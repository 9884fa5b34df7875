package planted

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	reg "github.com/nmsim/nmsim/registers"
)

// An effect is what a bug changes, against the correct driver's run.
type effect struct{ results, commands bool }

var (
	results  = effect{results: true}
	commands = effect{commands: true}
	both     = effect{results: true, commands: true}
	wireOnly = effect{}
)

type planted struct {
	bug     bug
	changes effect
	// Each bug has one of these two.
	rule   string // the rule that names it
	hidden string // why it cannot show on the bus
	// atMost is the rule's level, where that is milder than the bug deserves.
	atMost reg.Level
}

// A bug whose name starts with a transport's runs on that one, and the others on all.
var bugs = []planted{
	{bug: "knn-wrong-bit", changes: both, rule: "wrong-mode"},
	{bug: "knn-never-cleared", changes: commands, rule: "learn-in-knn"},
	{bug: "signed-components", changes: commands, rule: "reserved-bits"},
	{bug: "no-lcomp", changes: both, rule: "learn-without-vector"},
	{bug: "cat-before-dist", changes: both, rule: "cat-before-dist"},
	{bug: "save-without-resetchain", changes: both, rule: "no-resetchain"},
	{bug: "save-stays-in-sr-mode", changes: both, rule: "wrong-mode"},
	{bug: "restore-cat-too-soon", changes: both, rule: "cat-not-last"},
	{bug: "restore-loses-fields", changes: commands, rule: "setting-lost"},
	{bug: "spi-wrong-mode", changes: wireOnly, rule: "spi-mode"},
	{bug: "spi-length-in-bytes", changes: wireOnly, rule: "spi-length"},
	{bug: "spi-burst-of-bytes", changes: both, rule: "spi-cut"},
	{bug: "i2c-shifted-address", changes: both, rule: "nothing-checked"},
	{bug: "i2c-one-byte-components", changes: both, rule: "i2c-cut"},
	{bug: "pins-no-wait-after-reset", changes: both, rule: "strobe-while-busy"},
	{bug: "pins-fixed-read-delay", changes: both, rule: "strobe-while-busy"},
	{bug: "pins-data-not-released", changes: wireOnly, rule: "data-not-released"},

	{bug: "count-includes-end", changes: results, hidden: "The count never leaves the host."},
	{bug: "flag-not-masked", changes: results, hidden: "The mask is applied in the host."},
	{bug: "last-component-twice", changes: both, hidden: "Every vector is one longer, which is as valid."},
	{bug: "top-k-past-end", changes: both, hidden: "A driver may read K answers and drop the empty ones later."},
	{bug: "categories-from-zero", changes: both, hidden: "Category 0 is how a counter-example is taught."},

	{bug: "clear-one-short", changes: commands, rule: "stale-byte", atMost: reg.Note},
	{bug: "restore-without-aif", changes: commands, rule: "record-without-aif"},
	{bug: "i2c-low-byte-first", changes: both, rule: "bytes-swapped"},
	{bug: "spi-select-stays-low", changes: both, rule: "spi-joined"},
	// The same traffic can be meant, so these four fail only a strict run.
	{bug: "save-counts-in-sr-mode", changes: both, rule: "count-in-sr-mode", atMost: reg.Warning},
	{bug: "begin-without-forget", changes: both, rule: "chain-full", atMost: reg.Warning},
	{bug: "fields-swapped", changes: both, rule: "minif-above-maxif", atMost: reg.Warning},
	{bug: "norm-only-when-learning", changes: both, rule: "empty-context", atMost: reg.Warning},
}

func (p planted) transports() []transport {
	for _, via := range transports {
		if strings.HasPrefix(string(p.bug), via.name+"-") {
			return []transport{via}
		}
	}
	return transports
}

func TestPlantedBugs(t *testing.T) {
	correct := map[string]outcome{}
	for _, via := range transports {
		correct[via.name] = via.run(t, "")
	}
	for _, p := range bugs {
		for _, via := range p.transports() {
			t.Run(string(p.bug)+"/"+via.name, func(t *testing.T) {
				p.check(t, via.run(t, p.bug), correct[via.name])
			})
		}
	}
}

func (p planted) check(t *testing.T, got, correct outcome) {
	if changes := (effect{got.log != correct.log, got.traffic != correct.traffic}); changes != p.changes {
		t.Errorf("it changes %+v, want %+v", changes, p.changes)
	}
	switch {
	case p.hidden != "":
		for _, f := range got.findings {
			if f.Level == reg.Error {
				t.Errorf("%s Yet it draws %v", p.hidden, f)
			}
		}
	default:
		// A run with wrong results must fail, and only an error does that.
		least := reg.Warning
		if p.changes.results {
			least = reg.Error
		}
		least = cmp.Or(p.atMost, least)
		names := func(f reg.Finding) bool { return f.Rule == p.rule && f.Level >= least }
		if !slices.ContainsFunc(got.findings, names) {
			t.Errorf("want %s as at least a %v, got %v", p.rule, least, got.findings)
		}
	}
}
