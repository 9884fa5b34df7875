package rig_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

func build(t *testing.T, config rig.Config) *rig.Rig {
	t.Helper()
	r, err := rig.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// play runs a script, and gives every value that it printed, with the clock and the status then.
func play(t *testing.T, config rig.Config, text string) (r *rig.Rig, seen []string) {
	t.Helper()
	runner := &script.Runner{OnFailure: func(message string) { t.Errorf("via %v: %s", config.Via, message) }}
	runner.Open = func(part registers.Part, chips int) (script.Target, error) {
		config.Part, config.Chips = part, chips
		r = build(t, config)
		return r.Target(), nil
	}
	runner.OnRead = func(_ registers.Address, value uint16) {
		seen = append(seen, fmt.Sprint(value, r.Timeline.Clock(), r.Target().Inspector.Status()))
	}
	if err := runner.Run(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	r.Finish()
	return r, seen
}

// randomScript mixes correct use with every kind of mistake.
func randomScript(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 2))
	lines := []string{"chip cm1k"}
	for range 300 {
		n := func(limit int) int { return random.IntN(limit) }
		lines = append(lines, []string{
			fmt.Sprintf("vector %d %d\nwrite CAT %d", n(40), n(40), n(4)),
			fmt.Sprintf("vector %d %d\nread NSR\nread DIST\nread CAT\nread NID\nread CAT", n(40), n(40)),
			fmt.Sprintf("read %d", n(32)),
			fmt.Sprintf("write %d %d", n(15), []int{0, 1, 2, 0x81, n(65536)}[n(5)]),
			fmt.Sprintf("write COMP %d*%d %d\nread NSR", n(256), 1+n(300), n(300)),
			fmt.Sprintf("write NSR %d", []int{0, 0, 0x10, 0x20}[n(4)]),
			[]string{"idle 7", "idle 0", "read COMP", "write RESETCHAIN", "read NCOUNT", "read DYN.WIDTH", "reset"}[n(61)/10],
		}[n(7)])
	}
	return strings.Join(lines, "\n")
}

func TestEveryWayInGivesTheSameValuesClocksAndFindings(t *testing.T) {
	for seed := range uint64(30) {
		text := randomScript(seed)
		direct, want := play(t, rig.Config{}, text)
		for _, via := range []rig.Interface{rig.Pins, rig.SPI, rig.I2C} {
			r, got := play(t, rig.Config{Via: via}, text)
			if !slices.Equal(got, want) || r.Chip.Commands() != direct.Chip.Commands() {
				t.Fatalf("seed %d via %v:\n got %v\nwant %v", seed, via, got, want)
			}
			if got, want := rules(r), rules(direct); !slices.Equal(got, want) {
				t.Fatalf("seed %d via %v: findings %v, want %v", seed, via, got, want)
			}
		}
	}
}

func rules(r *rig.Rig) (names []string) {
	for _, f := range r.Checker.Findings() {
		names = append(names, fmt.Sprint(f.Rule, f.Count))
	}
	return names
}

func TestRecordedTrafficReplays(t *testing.T) {
	const polling = "\nreset\nvector 1 2\nwrite CAT 1\nvector 90 90\nwrite CAT 2\nvector 70 70\nwrite DYN.START\nread DYN.STATUS\nread DYN.CAT == 2"
	for seed := range uint64(10) {
		var recording bytes.Buffer
		config := rig.Config{Via: rig.SPI, Record: &recording, Faults: rig.Faults{JunkMemory: seed == 0}}
		first, _ := play(t, config, randomScript(seed)+polling)
		again, _ := play(t, rig.Config{}, recording.String())
		if seed != 0 && again.Chip.Commands() != first.Chip.Commands() {
			t.Errorf("seed %d: %d commands replayed of %d", seed, again.Chip.Commands(), first.Chip.Commands())
		}
	}
}

func TestThreeKindsOfTime(t *testing.T) {
	const text = "vector 1 2 3 4\nwrite CAT 1\nidle 10"
	for via, want := range map[rig.Interface][3]int64{
		rig.Direct: {33, 33, 0},
		rig.Pins:   {33, 35, 0},
		// Three frames of 14, 10 and 10 bytes, at 2 MHz.
		rig.SPI: {33, 33, int64(34 * 4 * time.Microsecond)},
		// Five messages of 4 bytes, 9 bits each, with a start and a stop, at 100 kHz.
		rig.I2C: {33, 33, int64(5 * 38 * 10 * time.Microsecond)},
	} {
		r, _ := play(t, rig.Config{Via: via}, text)
		if got := [3]int64{int64(r.Chip.Clock()), int64(math.Round(float64(r.Clock.ChipTime()) * float64(r.Chip.Frequency()))), int64(r.Clock.LinkTime())}; got != want {
			t.Errorf("via %v: clocks, cycles and link time are %v, want %v", via, got, want)
		}
	}
}

func withFault(t *testing.T, config rig.Config, fault string, seed uint64) *rig.Rig {
	t.Helper()
	config.Faults.Seed = seed
	if err := config.Faults.Add(fault); err != nil {
		t.Fatal(err)
	}
	return build(t, config)
}

func TestFaults(t *testing.T) {
	spi := rig.Config{Via: rig.SPI}
	for fault, want := range map[string]uint16{"no-board": 0xFFFF, "stuck-data=1:0": 0, "stuck-data=8:1": 0x102} {
		if got := withFault(t, spi, fault, 1).Port.Read(registers.MINIF); got != want {
			t.Errorf("%s: MINIF reads 0x%X, want 0x%X", fault, got, want)
		}
	}
	absent := withFault(t, rig.Config{Via: rig.I2C}, "no-board", 1)
	absent.Port.Read(registers.MINIF)
	if registers.Err(absent.Port) == nil {
		t.Error("an absent board acknowledged on I2C")
	}
	if r := withFault(t, rig.Config{Board: bus.NeuroStamp}, "broken-chain=3", 1); r.Chip.Size() != 3*576 || r.Chip.Frequency() != 18*registers.MHz {
		t.Errorf("the broken chain has %d neurons at %v", r.Chip.Size(), r.Chip.Frequency())
	}
	junk := func(seed uint64) registers.Neuron {
		r := withFault(t, spi, "junk-memory", seed)
		n, _ := r.Chip.Neuron(576)
		if r.Chip.Clock() != 0 || r.Chip.Committed() != 0 {
			t.Error("the junk took clocks, or committed neurons")
		}
		return n
	}
	if first := junk(1); first != junk(1) || first == junk(2) {
		t.Error("junk does not follow its seed")
	}
	for _, bad := range []string{"stuck-data=16", "stuck-data=1:2", "broken-chain=0", "no-board=1", "fire"} {
		if new(rig.Faults).Add(bad) == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}
