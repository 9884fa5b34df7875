package registers_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/registers"
)

func TestEveryRuleOfTheChipHasAGrade(t *testing.T) {
	for _, r := range registers.All() {
		for _, rule := range r.Rules {
			if r.Address.Module() == registers.ModuleChip && strings.IndexAny(rule.Evidence, "SDIA") != 0 {
				t.Errorf("%s: %q has evidence %q", r.Name, rule.Text, rule.Evidence)
			}
		}
	}
}

func TestFrequencies(t *testing.T) {
	for text, want := range map[string]registers.Frequency{
		"27MHz": 27e6, "27 mhz": 27e6, "16.5M": 16.5e6, "27e6": 27e6, "400kHz": 400e3, "50Hz": 50,
		"27": 0, "": 0, "0MHz": 0, "-1MHz": 0, "NaN": 0, "1e30": 0, "fast": 0,
	} {
		if got, err := registers.ParseFrequency(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	const picoseconds = 1000 * registers.GHz
	if got := (27 * registers.MHz).Convert(27e12, picoseconds); got != 1e18 {
		t.Errorf("a million seconds of cycles came to %d ps", got)
	}
	if got := registers.KHz.Convert(math.MaxUint64, picoseconds); got != math.MaxUint64 {
		t.Errorf("the conversion wrapped to %d", got)
	}
}

func TestLongestChains(t *testing.T) {
	for part, want := range map[registers.Part]int{registers.NM500: 29127, registers.CM1K: 16383, registers.Curie: 1} {
		if part.CheckChain(want) != nil || part.CheckChain(want+1) == nil || part.CheckChain(0) == nil {
			t.Errorf("%s should take 1 to %d chips", part.Name, want)
		}
	}
}

func ExampleDecode() {
	fmt.Println(registers.Decode(registers.Read, registers.NSR, 0x28))
	fmt.Println(registers.Decode(registers.Read, registers.CAT, 0x8064))
	// Output:
	// identified, KNN
	// category 100, degenerated
}
