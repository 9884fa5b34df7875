package checker_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/rig"
	. "github.com/nmsim/nmsim/registers" //nolint:revive // the assumptions read like the table
)

func TestEveryRuleGradedAHasANamedAssumption(t *testing.T) {
	names := map[string]bool{}
	for i, a := range AllAssumptions() {
		if names[a.Name] || a.Is != 1<<i {
			t.Errorf("%s is named twice, or is out of order", a.Name)
		}
		names[a.Name] = true
	}
	graded := regexp.MustCompile("\\bA\\b(?: `([^`]*)`(?:, `([^`]*)`)*)?")
	for _, r := range All() {
		for _, rule := range r.Rules {
			for _, match := range graded.FindAllStringSubmatch(rule.Evidence, -1) {
				if !names[match[1]] || match[2] != "" && !names[match[2]] {
					t.Errorf("%s: %q names no assumption", r.Name, rule.Evidence)
				}
			}
		}
	}
}

// Each script leans on an assumption, with the first choice in its brackets, and not with the second.
func TestChipMarksWhatAnAssumptionDecided(t *testing.T) {
	const (
		one  = "vector 10;write CAT 1;"
		two  = one + "vector 20;write CAT 2;"
		sr   = "write NSR 0x10;"
		tied = sr + "write COMP 0;write CAT %;write COMP 0;write CAT 2;write NSR 0;vector 1;"
	)
	scripts := map[Assumptions]string{
		FullChainNCR:          sr + "write TESTCAT [1|0];write NSR 0;read NCR",
		DistanceWraps:         one + "write COMP 0*255;write INDEXCOMP 1;write COMP 0*[2|1];write LCOMP 0",
		DistanceCarriesOver:   one + "write INDEXCOMP [1|0];write LCOMP 0",
		CompDropsAnswers:      one + "write [COMP|LCOMP] 1;read DIST",
		IndexWraps:            "write COMP 0*[256|255];write LCOMP 0",
		FlagIgnoredInStatus:   sr + "write CAT 1 [0x8001|1];write NSR 0;vector 1",
		SkippedTies:           strings.Replace(tied, "%", "[1|2]", 1) + "read DIST;read DIST",
		FlagOrdersAnswers:     strings.Replace(tied, "%", "[0x8001|0x8003]", 1) + "read DIST;read CAT",
		CatRetiresWithoutDist: one + "vector 11;read [CAT|DIST];read CAT",
		DegenerateAtMINIF:     one + "vector [12|11];write CAT 0",
		AIFFloor:              one + "vector [11|12];write CAT 2",
		OwnCategoryLimitsAIF:  two + "vector 40;write CAT [2|1]",
		BornDegenerated:       one + "vector [12|13];write CAT 2",
		SettingsAtCat:         "vector 1;write MAXIF [9|0x4000];write CAT 1",
		CatDropsAnswers:       one + "[idle 0|vector 1];read DIST",
		CatKeepsStatus:        one + "[idle 0|vector 1];read NSR",
		LearnsWhatItHolds:     "[idle 0|vector 1];write CAT 1",
		IdleCAT:               sr + "read CAT == _*[2|1]",
		TestcompInNormal:      "chip [cm1k|nm500];write TESTCOMP 0",
		TestcompInSR:          "chip [nm500|cm1k];" + sr + "write TESTCOMP 0",
		TestcatDropsFlag:      sr + "write TESTCAT [0x8001|1]",
		TestcatKeepsPointer:   one + sr + "write TESTCAT 1;[idle 0|write RESETCHAIN];read CAT",
		ResetchainZeroesIndex: sr + "write COMP 1;write RESETCHAIN;[idle 0|write INDEXCOMP 0];read COMP",
		NSRZeroesIndex:        "write INDEXCOMP [1|0];write NSR 0;vector 1",
		SRClearsStatus:        "write MAXIF 5;" + one + "vector [10|99];" + sr + "write NSR 0;read NSR",
		NSRReadableInSR:       "write NSR [0x10|0];read NSR",
		ForgetClearsStatus:    "write MAXIF 5;" + one + "vector [10|99];write FORGET;read NSR",
		ResetClearsMemory:     one + "vector 10 [0|]",
		LcompLatency:          sr + "write COMP 10;write CAT 1;write NSR 0;vector [255*100|10]",
		EmptyDistLatency:      one + "vector [255*100|10];read DIST",
		ResetLength:           "chip [nm500|cm1k];reset",
	}
	choice := regexp.MustCompile(`\[(.*)\|(.*)\]`)
	for a, text := range scripts {
		for replacement, want := range map[string]bool{"$1": true, "$2": false} {
			script := strings.ReplaceAll(choice.ReplaceAllString(text, replacement), ";", "\n")
			if got := run(t, script, nil).Checker.Assumed(); got.Has(a) != want {
				t.Errorf("%v is marked: %v, among %v, by\n%s", a, !want, got, script)
			}
		}
	}
}

func TestLinksMarkTheirAssumptions(t *testing.T) {
	r, _ := rig.New(rig.Config{Board: bus.BrainCard})
	_ = r.I2C.Send(i2c.Address, []byte{byte(COMP), 0, 1})
	if got := r.Checker.Assumed(); got != 0 {
		t.Errorf("one word leans on %v", got)
	}
	_ = r.I2C.Send(i2c.Address, []byte{byte(COMP), 0, 1, 0, 2})
	spi.NewMaster(r.SPI).Read(POWERSAVE)
	if got := r.Checker.Assumed(); got != I2CWordsRepeat|BrainCardVersion || len(r.Checker.Findings()) != 0 {
		t.Errorf("got %v and %v", got, r.Checker.Findings())
	}
}
