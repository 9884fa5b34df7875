package checker_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

func check(t *testing.T, text string) (findings []registers.Finding, told int) {
	t.Helper()
	r := run(t, text, func(registers.Finding) { told++ })
	return r.Checker.Findings(), told
}

func run(t *testing.T, text string, onFinding func(registers.Finding)) *rig.Rig {
	t.Helper()
	var r *rig.Rig
	runner := &script.Runner{File: "a.nms", OnFailure: func(message string) { t.Errorf("%s in\n%s", message, text) }}
	runner.Open = func(part registers.Part, chips int) (_ script.Target, err error) {
		r, err = rig.New(rig.Config{Part: part, Chips: chips, Place: runner.Place, OnFinding: onFinding})
		return r.Target(), err
	}
	if err := runner.Run(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	r.Finish()
	return r
}

func expectRules(t *testing.T, text string, want ...string) {
	t.Helper()
	findings, _ := check(t, text)
	var got []string
	for _, f := range findings {
		got = append(got, f.Rule)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v, from\n%s", got, want, text)
	}
}

func TestEachRuleHasAScriptThatTripsItAndANearMiss(t *testing.T) {
	for _, rule := range checker.Rules() {
		if rule.Trips == "" {
			// The tests of the buses and of programs trip these.
			if rule.Otherwise == "" {
				t.Errorf("%s has no example", rule.Name)
			}
			continue
		}
		expectRules(t, rule.Trips, rule.Name)
		expectRules(t, rule.Avoids)
		header, body := "", rule.Trips
		if strings.HasPrefix(body, "chip") {
			header, body, _ = strings.Cut(body, "\n")
		}
		expectRules(t, header+"\nallow "+rule.Name+"\n"+body)
	}
}

func TestFinerPoints(t *testing.T) {
	const two = "vector 10\nwrite CAT 1\nvector 15\nwrite CAT 2\n"
	for text, rule := range map[string]string{
		two + "vector 14\nread CAT\nwrite CAT 2":                            "",
		two + "vector 14\nread CAT\nread NSR\nwrite CAT 2":                  "cat-before-dist",
		two + "vector 14\nread DIST\nread CAT\nread CAT":                    "",
		two + "vector 14\nread CAT\nallow cat-before-dist":                  "cat-before-dist",
		two + "write CAT 3":                                                 "learn-without-vector",
		"vector 1\nwrite FORGET\nwrite CAT 1":                               "learn-without-vector",
		"vector 1\nwrite NSR 0x10 0\nwrite CAT 1":                           "learn-without-vector",
		"write NSR 0x30\nwrite CAT 1":                                       "",
		"write NCR 1\nwrite AIF 1\nread AIF":                                "wrong-mode wrong-mode wrong-mode",
		"write NCR 1":                                                       "wrong-mode",
		"write NSR 0x10\nwrite LCOMP 1":                                     "wrong-mode",
		"read DYN.START":                                                    "wrong-mode",
		"write NSR 0x10\nread COMP == _*257":                                "vector-too-long",
		"write NSR 0x10\nwrite COMP 0*256\nwrite INDEXCOMP 0\nwrite COMP 1": "",
		"chip curie\nwrite NSR 0x10\nread CAT == _*128\nread AIF\nread CAT": "",
		"chip curie\nwrite NSR 0x10\nread CAT == _*129\nread AIF":           "past-end",
		"chip curie\nvector 1\nread CAT\nwrite CAT 0x8001":                  "",
		"write COMP 1\nwrite GCR 1":                                         "settings-mid-vector",
		"write COMP 1\nwrite NSR 0":                                         "settings-mid-vector",
		"write COMP 1\nwrite INDEXCOMP 0\nwrite GCR 2":                      "",
		"vector 1\nwrite MAXIF 9\nwrite CAT 1":                              "settings-mid-vector",
		"vector 1\nwrite MAXIF 9\nvector 1\nwrite CAT 1":                    "",
		two + "write FORGET\nvector 1 2":                                    "",
		two + "write GCR 0\nvector 1 2":                                     "length-mismatch",
		two + "reset\nvector 1 2":                                           "",
		two + "write GCR 2\nvector 1\nread CAT\nvector 1\nwrite CAT 1":      "empty-context",
		two + "write GCR 0\nvector 1\nread DIST":                            "",
		"vector 1\nread DIST":                                               "",
		"write NSR 0x40":                                                    "reserved-bits",
		"write GCR 0x101":                                                   "reserved-bits",
		"vector 1\nwrite CAT 0x7FFF":                                        "reserved-bits",
		"write NSR 0x10\nread NSR":                                          "unpromised",
		"write NSR 0x10\nwrite TESTCOMP 0":                                  "unpromised",
		"chip cm1k\nwrite NSR 0x10\nwrite TESTCOMP 0":                       "",
		"chip cm1k\nwrite TESTCOMP 0":                                       "unpromised",
		"write MAXIF 9\n" + two + "write FORGET\n" + restoreAndLearnOneMore: "setting-lost",
	} {
		expectRules(t, text, strings.Fields(rule)...)
	}
}

func TestSavingAndRestoring(t *testing.T) {
	const (
		two     = "vector 10;write CAT 1;vector 15;write CAT 2;"
		enter   = "write NSR 0x10;write RESETCHAIN;"
		record  = "write NCR 5;write COMP 1;write AIF 9;write CAT 1;"
		restore = "write FORGET;" + enter + record + "write NSR 0;"
		recall  = "vector 14;write DYN.START;poll DYN.STATUS == 2 mask 3 within 999;read DYN.CAT;"
		noAIF   = enter + "write NCR 1;write COMP 1;write CAT 1;write NSR 0;"
		long    = "vector 9 9;write CAT 1;"
		saveTwo = enter + "read COMP == _*2;read CAT;write NSR 0;"
	)
	for text, rules := range map[string]string{
		two + enter + "repeat 2;read COMP;read CAT;read AIF;end":                            "cat-not-last",
		two + enter + "repeat 2;read CAT;read COMP;read AIF;end":                            "cat-not-last",
		enter + "repeat 2;write CAT 1;write COMP 1;write AIF 9;end;write RESETCHAIN":        "cat-not-last",
		two + enter + "read CAT;read COMP;read AIF":                                         "",
		two + enter + "read CAT;write AIF 9":                                                "",
		two + enter + "repeat 2;read NCR;read AIF;read CAT;end;read NCR":                    "",
		two + "write NSR 0x10;read NCR;read NID;read CAT == _*5":                            "",
		two + "write NSR 0x10;" + record + "read AIF;read CAT":                              "",
		"write NSR 0x10;read AIF;read CAT":                                                  "",
		enter + record + "write COMP 1;write AIF 9":                                         "not-committed",
		enter + "write COMP 1;write AIF 9;read AIF":                                         "",
		enter + "write CAT 1 0 2":                                                           "not-committed",
		two + enter + record + record:                                                       "",
		"write GCR 5;vector 1;" + restore + "vector 1":                                      "setting-lost",
		"write GCR 5;vector 1;write FORGET;" + restore + "vector 1":                         "setting-lost",
		"write GCR 5;vector 1;" + restore + "write GCR 5;vector 1":                          "",
		"write GCR 6;vector 1;" + restore + "vector 1":                                      "",
		"write GCR 5;vector 1;write FORGET;vector 1;write CAT 1":                            "",
		"write MINIF 5;read MINIF;write FORGET;vector 1;write CAT 1":                        "",
		"write MINIF 5;vector 1;" + restore + "vector 1;vector 1;write CAT 1":               "setting-lost",
		two + "vector 14;read NID":                                                          "nid-before-cat",
		two + "vector 14;read DIST;read CAT;read DIST;read NID":                             "nid-before-cat",
		two + "vector 200;read DIST;read NID":                                               "",
		two + "vector 30;write CAT 3;" + enter + "repeat 2;read COMP;read CAT;read CAT;end": "pointer-astray",
		two + "vector 30;write CAT 3;" + enter + "read COMP;read CAT == _*3":                "",
		enter + record + "write RESETCHAIN;" + record:                                       "pointer-astray",
		restore + restore:                                                                          "",
		restore + "write GCR 5;vector 1 0":                                                         "length-mismatch",
		two + "vector 14;write NSR 0x20;read DIST":                                                 "settings-mid-vector",
		two + "vector 14;read DIST;write GCR 2;read CAT":                                           "",
		two + "write COMP 1;read NSR":                                                              "answer-without-vector",
		"write COMP 1;read NSR;write LCOMP 1":                                                      "",
		two + "write GCR 2;vector 1;read NSR":                                                      "empty-context",
		two + "write GCR 2;vector 1;read NSR;write CAT 1":                                          "",
		two + recall + "vector 15;read DYN.CAT":                                                    "dyn-not-polled",
		two + recall + recall:                                                                      "",
		two + "read DIST":                                                                          "answer-without-vector",
		"read DIST;read CAT;read NID":                                                              "",
		long + "write FORGET;vector 1;write CAT 1;" + saveTwo:                                      "stale-byte",
		long + "write FORGET;vector 1 1;write CAT 1;" + saveTwo:                                    "",
		two + "vector 90;write CAT 3;" + enter + record + record:                                   "restore-without-forget",
		two + enter + record:                                                                       "",
		two + "write NSR 16;repeat 2;write RESETCHAIN;read COMP;read CAT;end":                      "pointer-astray",
		two + "repeat 2;" + enter + "read COMP;read CAT;write NSR 0;end":                           "",
		two + "write NSR 16;read NCR;read COMP;read AIF":                                           "no-resetchain",
		two + "write NSR 16;read CAT == 0 0":                                                       "no-resetchain",
		two + "vector 90;write CAT 3;" + enter + "repeat 2;read CAT;read COMP;read AIF;end":        "cat-not-last",
		long + enter + "read COMP;read AIF;read CAT":                                               "length-mismatch",
		enter + "write NCR 1;write COMP 1;write NSR 0":                                             "not-committed",
		enter + "write NCR 0x100;write COMP 1;write AIF 9;write CAT 1":                             "bytes-swapped",
		enter + "write NCR 0x101;write COMP 1;write AIF 9;write CAT 1":                             "",
		"write COMP 0xB00":                                                                         "bytes-swapped",
		"vector 1;write CAT 256;vector 90;write CAT 512":                                           "bytes-swapped",
		"vector 1;write CAT 1;vector 2;read CAT;read DIST":                                         "cat-before-dist",
		two + "write NSR 16;write NSR 0;read DIST":                                                 "answer-without-vector",
		two + "write NSR 16;write MINIF 50;write NSR 0":                                            "setting-lost",
		two + "vector 14;read DYN.CAT":                                                             "dyn-not-polled",
		two + recall + "read DYN.NID;vector 11;read DYN.NID":                                       "dyn-not-polled",
		"write NSR 16;repeat 2;write RESETCHAIN;" + record + "write RESETCHAIN;read COMP == 1;end": "",
		enter + "repeat 2;write AIF 85;read AIF == 85;write COMP 1;end":                            "",
		noAIF + "vector 1":                                                                         "record-without-aif",
		noAIF + "write FORGET;vector 1":                                                            "",
		"chip cm1k;" + enter + "write TESTCOMP 0*255;write NSR 0;write FORGET":                     "stale-byte",
		"chip cm1k;" + enter + "write TESTCOMP 0*256;write NSR 0;write FORGET":                     "",
	} {
		expectRules(t, strings.ReplaceAll(text, ";", "\n"), strings.Fields(rules)...)
	}
}

func TestStaleByteInASaveIsAWarningOnlyAfterAClearThatMissedIt(t *testing.T) {
	const wipe, save = "write NSR 0x10\nwrite TESTCOMP 0\nwrite NSR 0\n", "write FORGET\nvector 1\nwrite CAT 1\nwrite NSR 0x10\nwrite RESETCHAIN\nread COMP == 1 9"
	for text, want := range map[string]registers.Level{
		"vector 9 9\n" + save: registers.Note, "vector 9 9\n" + wipe + save: registers.Warning, wipe + "vector 9 9\n" + save: registers.Note,
	} {
		if findings, _ := check(t, "chip cm1k\n"+text); len(findings) != 1 || findings[0].Level != want {
			t.Errorf("want a %v, got %+v from\n%s", want, findings, text)
		}
	}
}

const restoreAndLearnOneMore = "write NSR 0x10\nwrite COMP 10\nwrite CAT 1\nwrite NSR 0\nvector 200\nwrite CAT 2"

func TestFindingNamesThePlaceAndTheValues(t *testing.T) {
	findings, _ := check(t, "vector 10\nwrite CAT 1\nvector 15\nwrite CAT 2\nvector 14\nread CAT # here\nread NID")
	if f := findings[0]; f.Place.Line != 6 || f.Place.Source != "read CAT # here" || f.Clock != 45 ||
		!strings.Contains(f.Message, "gave category 1") || !strings.Contains(f.Message, "the nearest is 2") {
		t.Errorf("%+v", f)
	}
}

func TestVerdict(t *testing.T) {
	note, warning := registers.Finding{Level: registers.Note}, registers.Finding{Level: registers.Warning, Message: "odd"}
	mistake := registers.Finding{Level: registers.Error, Message: "wrong"}
	for _, c := range []struct {
		outcome checker.Outcome
		cause   string // how it begins; empty for a pass
	}{
		{checker.Outcome{Findings: []registers.Finding{note}, Strict: true}, ""},
		{checker.Outcome{Findings: []registers.Finding{warning}}, ""},
		{checker.Outcome{Findings: []registers.Finding{warning}, Strict: true}, "warning: odd"},
		{checker.Outcome{Findings: []registers.Finding{mistake}}, "error: wrong"},
		{checker.Outcome{Findings: []registers.Finding{warning, mistake}, Strict: true}, "error: wrong"},
		{checker.Outcome{Failure: "expected 5"}, "expected 5"},
		{checker.Outcome{Status: 4}, "the program ended with exit status 4"},
	} {
		if passed, cause := c.outcome.Verdict(); passed != (c.cause == "") || !strings.HasPrefix(cause, c.cause) {
			t.Errorf("%+v: got %v and %q", c.outcome, passed, cause)
		}
	}
}

func TestRepeatsAreOnlyCounted(t *testing.T) {
	findings, told := check(t, "repeat 1000000\nwrite NCR 1\nend\nwrite NCR 2")
	if len(findings) != 1 || told != 1 || findings[0].Count != 1000001 || findings[0].Last.Line != 4 {
		t.Errorf("told %d times of %+v", told, findings)
	}
}

func TestCorrectUseDrawsNoErrorOrWarning(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		r, _ := rig.New(rig.Config{Part: registers.Parts()[seed%3]})
		learned := map[uint16]bool{}
		for range 100 {
			useCorrectly(r, random, learned)
		}
		if r.FinishProgram(); checker.Failed(r.Checker.Findings()) {
			t.Errorf("seed %d: %+v", seed, r.Checker.Findings())
		}
	}
}

// useCorrectly does one thing as the manuals say. Each context has a length of its own.
func useCorrectly(r *rig.Rig, random *rand.Rand, learned map[uint16]bool) {
	p, gcr := r.Port, []uint16{1, 2, 0x81}[random.IntN(3)]
	vector := make([]byte, min(int(gcr)*3, r.Chip.Part().Length))
	for i := range vector {
		vector[i] = byte(random.IntN(12))
	}
	p.Write(registers.GCR, gcr)
	switch roll := random.IntN(20); {
	case roll < 9:
		p.Write(registers.MAXIF, uint16(2+random.IntN(500)))
		registers.Broadcast(p, vector)
		category := uint16(random.IntN(5))
		p.Write(registers.CAT, category)
		learned[gcr] = learned[gcr] || category != 0
	case roll < 17 && learned[gcr]:
		p.Write(registers.NSR, uint16(random.IntN(2))*registers.ModeKNN)
		registers.Broadcast(p, vector)
		for k := random.IntN(6); k > 0 && p.Read(registers.DIST) != registers.Undriven; k-- {
			p.Read(registers.CAT)
			p.Read(registers.NID)
		}
		p.Write(registers.NSR, 0)
	case roll == 18:
		p.Write(registers.NSR, registers.ModeSR)
		p.Write(registers.RESETCHAIN, 0)
		for more := true; more; more = p.Read(registers.CAT) != 0 {
			p.ReadBytes(registers.COMP, make([]byte, r.Chip.Part().Length))
		}
		p.Write(registers.NSR, 0)
	case roll == 19:
		p.Write(registers.FORGET, 0)
		clear(learned)
	}
}
