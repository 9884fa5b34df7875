package chip_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/probe"
	. "github.com/nmsim/nmsim/registers" //nolint:revive // the model reads like the datasheet
)

// usedChip is a short chain that follows a change, in a state that a program might have left it in.
func usedChip(part Part, c change, seed uint64) probe.Target {
	random := rand.New(rand.NewPCG(seed, 0))
	part.Neurons = 5 + random.IntN(4)
	chips := min(1+random.IntN(2), part.MaxChips())
	m := newLiteral(part, chips)
	word := func() uint16 { return uint16(random.Uint32() >> random.IntN(32)) }
	m.each(func(n *literalNeuron) {
		for i := range part.Length {
			n.Memory[i] = byte(random.Uint32())
		}
		n.NCR, n.AIF, n.MINIF, n.CAT, n.Distance = byte(word()), word(), word(), word()&CategoryMask, word()
	})
	for _, a := range []Address{GCR, MINIF, MAXIF, LCOMP, NSR, INDEXCOMP} {
		m.write(a, word())
	}
	port := &variantChip{m, c}
	return probe.Target{Port: port, Reset: port.pulseReset, Board: bus.Board{Part: part, Chips: chips}}
}

func TestProbeAgreesWithLiteralModel(t *testing.T) {
	for _, part := range Parts() {
		for seed := range uint64(10) {
			report, err := probe.Run(usedChip(part, change{}, seed))
			if err != nil {
				t.Fatalf("%s, seed %d: %v", part.Name, seed, err)
			}
			if report.Count(probe.Agrees) != len(report.Results) {
				t.Errorf("%s, seed %d: %s", part.Name, seed, report.Summary())
			}
		}
	}
}

// A chip that follows another rule fails that rule's experiment on every part that has it, and no other experiment.
func TestProbeTellsOurRuleFromAnother(t *testing.T) {
	if testing.Short() {
		t.Skip("it probes some 200 chips")
	}
	for seed, v := range variants {
		t.Run(v.experiment+"/"+v.rule, func(t *testing.T) {
			parts := 0
			for _, part := range Parts() {
				report, err := probe.Run(usedChip(part, v.change, uint64(seed)))
				if err != nil {
					t.Fatalf("%s: %v", part.Name, err)
				}
				if !slices.ContainsFunc(report.Results, func(r probe.Result) bool { return r.Name == v.experiment }) {
					continue
				}
				parts++
				var failed []string
				for _, r := range report.Results {
					if r.Outcome != probe.Agrees && (r.Outcome != probe.Skipped || r.Needs != v.experiment) {
						failed = append(failed, r.Name+" "+string(r.Outcome))
					}
				}
				if got := strings.Join(failed, ", "); got != v.experiment+" differs" {
					t.Errorf("%s: got %q", part.Name, got)
				}
			}
			if parts == 0 {
				t.Error("no part has that experiment")
			}
		})
	}
}

// The experiments on the links do not run on a bare port. Package probe tests them on other bridges.
func TestEveryExperimentHasAVariant(t *testing.T) {
	for _, part := range Parts() {
		report, err := probe.Run(usedChip(part, change{}, 0))
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range report.Results {
			if !slices.ContainsFunc(variants, func(v variant) bool { return v.experiment == r.Name }) {
				t.Errorf("no variant follows another rule than %s", r.Name)
			}
		}
	}
}

// The boards worth probing are those that differ, so their owners' neurons must come back too.
func TestProbeKeepsTheNeuronsOfEveryVariant(t *testing.T) {
	if testing.Short() {
		t.Skip("it probes some 70 boards")
	}
	for seed, v := range variants {
		t.Run(v.experiment+"/"+v.rule, func(t *testing.T) {
			board := bus.NeuroShield
			if v.experiment == TestcompInNormal.String() {
				board = bus.BrainCard
			}
			used := usedChip(board.Part, v.change, uint64(seed))
			m := used.Port.(*variantChip).literal
			for i := range m.neurons {
				m.neurons[i].CAT = []uint16{7, 0x8003, 9, 0}[min(i, 3)]
			}
			before := m.clone()

			clock := bus.NewClock(MHz, func() uint64 { return 0 })
			link := spi.NewPort(spi.NewBridge(board, bus.NewMap(used.Port), clock, used.Reset))
			d, err := device.New(device.Config{Board: board}, link.Tx)
			if err == nil {
				err = d.Identify(used.Board.Part, used.Board.Chips)
			}
			if err == nil {
				_, err = d.Borrow(filepath.Join(t.TempDir(), "backup.nmk"))
			}
			if err != nil {
				t.Fatal(err)
			}
			target := probe.On(d)
			target.Reset = used.Reset // without the pause that a real board gets
			report, err := probe.Run(target)
			if err != nil {
				t.Fatal(err)
			}
			if report.Count(probe.Differs) != 1 {
				t.Error(report.Summary())
			}
			// A chip that cannot be given the degenerated flag cannot get it back, and its owner must be told.
			if err := d.Close(); (err != nil) != (v.experiment == "sr-cat-keeps-flag") {
				t.Fatalf("putting the neurons back gave %v", err)
			} else if err != nil {
				return
			}
			for i := range 4 {
				if was := before.neurons[i].Record; m.neurons[i].CAT != was.CAT || was.CAT != 0 && m.neurons[i].Record != was {
					t.Errorf("neuron %d was %v, and is %v", i+1, was, m.neurons[i].Record)
				}
			}
		})
	}
}
