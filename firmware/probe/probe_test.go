package probe_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/probe"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A tamper stands between the host and the simulated board.
type tamper func(board device.Link, w, r []byte) error

func untouched(board device.Link, w, r []byte) error { return board(w, r) }

// onI2C makes a link the bus of an I2C master.
type onI2C device.Link

func (link onI2C) Tx(_ uint16, w, r []byte) error { return link(w, r) }

func newRig(t *testing.T, config rig.Config) *rig.Rig {
	t.Helper()
	config.Unchecked = true
	r, err := rig.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// overLink reaches a rig as a host reaches its board.
func overLink(r *rig.Rig, between tamper) probe.Target {
	target := probe.Target{Board: r.Config.Board}
	switch {
	case target.Board.Part.MemoryMapped:
		target.Port = r.Port
	case target.Board.SPISpeed == 0:
		target.I2C = func(w, read []byte) error {
			return between(func(w, read []byte) error { return r.I2C.Tx(i2c.Address, w, read) }, w, read)
		}
		target.Port = i2c.NewMaster(onI2C(target.I2C))
	default:
		target.SPI = func(w, read []byte) error { return between(r.SPI.Tx, w, read) }
		target.Port = spi.NewMaster(target.SPI)
	}
	if target.SPI != nil && !target.Board.NoFPGA {
		target.Reset = func() { target.Port.Write(spi.FPGAReset, 0) }
	}
	return target
}

// run probes a target, and gives the results that are not agreement. It also requires that the report
// passes on the model exactly if the board agreed.
func run(t *testing.T, target probe.Target) (script, others string) {
	t.Helper()
	report, err := probe.Run(target)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := report.WriteScript(&text, "a\ntest"); err != nil {
		t.Fatal(err)
	}
	if err := newRig(t, rig.Config{Board: target.Board}).Run(text.String()); (err == nil) != report.Agreed() {
		t.Errorf("%s, and the replay gave %v", report.Summary(), err)
	}
	var list []string
	for _, r := range report.Results {
		if r.Outcome != probe.Agrees && r.Name+" "+string(r.Outcome) != "reset-clears-memory skipped" {
			list = append(list, r.Name+" "+string(r.Outcome))
		}
	}
	return text.String(), strings.Join(list, ", ")
}

func TestEveryBoardAgreesWhateverItHeld(t *testing.T) {
	for _, board := range bus.Boards() {
		r := newRig(t, rig.Config{Board: board, Faults: rig.Faults{JunkMemory: true}})
		if err := r.Run("write GCR 0x85\nvector 1 2 3\nwrite CAT 9\nvector 4 5 6\nwrite COMP 7\nwrite NSR 0x30"); err != nil {
			t.Fatal(err)
		}
		target := overLink(r, untouched)
		script, others := run(t, target)
		if others != "" || strings.Contains(script, "\nreset\n") != (target.Reset != nil) {
			t.Errorf("%s: %s\n%s", board.Name, others, script)
		}
		if r.Chip.Committed() != 0 || r.Chip.Mode() != 0 {
			t.Errorf("%s was left with %d neurons in mode %#x", board.Name, r.Chip.Committed(), r.Chip.Mode())
		}
	}
}

func TestChainOfMoreThan65535Neurons(t *testing.T) {
	board := bus.NeuroStamp
	board.Chips = 114
	r := newRig(t, rig.Config{Board: board})
	if _, others := run(t, probe.Target{Port: r.Port, Board: board}); others != "" {
		t.Error(others)
	}
}

func TestReportReplaysOnAChipThatDiffersAlike(t *testing.T) {
	for _, a := range chip.Deniable.List() {
		board := bus.NeuroShield
		if a.Is == registers.TestcompInNormal {
			board = bus.BrainCard
		}
		denying := func() *rig.Rig {
			r := newRig(t, rig.Config{Board: board})
			r.Chip.Deny(a.Is)
			return r
		}
		script, others := run(t, overLink(denying(), untouched))
		if !strings.HasPrefix(others, a.Name+" differs") || strings.Count(others, "differs") != 1 {
			t.Errorf("denying %s gave %q", a.Name, others)
		}
		if err := denying().Run(script); err != nil {
			t.Errorf("denying %s: %v", a.Name, err)
		}
	}
}

func TestTellsOurLinkFromAnother(t *testing.T) {
	const header = 8
	for _, c := range []struct {
		experiment, rule string
		board            bus.Board
		tamper
	}{
		{"braincard-version", "it reads 2", bus.BrainCard, func(board device.Link, w, r []byte) error {
			err := board(w, r)
			if w[1] == 1 && w[4] == byte(registers.POWERSAVE) {
				r[header+1] = 2
			}
			return err
		}},
		{"miso-low", "MISO is high in the header", bus.NeuroShield, func(board device.Link, w, r []byte) error {
			err := board(w, r)
			copy(r, "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF")
			return err
		}},
		{"select-ends-frame", "the header's length ends it", bus.NeuroShield, func(board device.Link, w, r []byte) error {
			end := header + 2*int(w[header-1])
			return board(w[:end], r[:end])
		}},
		{"i2c-words-repeat", "a second word is not acknowledged", bus.CM1KI2C, func(board device.Link, w, r []byte) error {
			if len(w) > 3 {
				return errors.Join(board(w[:3], r), i2c.ErrNoAcknowledge)
			}
			return board(w, r)
		}},
		{"i2c-reads-repeat", "the first word is sent again", bus.CM1KI2C, func(board device.Link, w, r []byte) error {
			first := r[:min(len(r), 2)]
			err := board(w, first)
			copy(r[len(first):], first)
			return err
		}},
	} {
		if _, others := run(t, overLink(newRig(t, rig.Config{Board: c.board}), c.tamper)); others != c.experiment+" differs" {
			t.Errorf("%s, where %s: got %q", c.experiment, c.rule, others)
		}
	}
}

func TestFaultyBoardGetsNoReport(t *testing.T) {
	faults := map[string]string{"no-board": "the link or the board is faulty", "broken-chain=6": "the chain is broken"}
	for line := range 32 {
		faults[fmt.Sprintf("stuck-data=%d:%d", line/2, line%2)] = "the link or the board is faulty"
	}
	for fault, want := range faults {
		config := rig.Config{Board: bus.NeuroStamp}
		if err := config.Faults.Add(fault); err != nil {
			t.Fatal(err)
		}
		report, err := probe.Run(overLink(newRig(t, config), untouched))
		if report != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", fault, err)
		}
	}
}

func TestLongerChainThanNamedGetsNoReport(t *testing.T) {
	_, err := probe.Run(overLink(newRig(t, rig.Config{Chips: 2}), untouched))
	if err == nil || !strings.Contains(err.Error(), "another length") {
		t.Errorf("got %v", err)
	}
}

// Whenever a fault comes and however long it lasts, it is never taken for a rule.
func TestNoiseIsNeverAnotherRule(t *testing.T) {
	board := bus.NeuroShield
	board.Part.Neurons = 8 // so that most frames are the experiments' own
	frames := 0
	run(t, overLink(newRig(t, rig.Config{Board: board}), func(board device.Link, w, r []byte) error {
		frames++
		return board(w, r)
	}))
	random := rand.New(rand.NewPCG(1, 2))
	refused, unsteady := 0, 0
	for trial := range 240 {
		first, length, bit := random.IntN(frames), []int{1, 1, 1, 30, 200, frames}[trial%6], byte(1)<<random.IntN(8)
		frame := 0
		report, err := probe.Run(overLink(newRig(t, rig.Config{Board: board}), func(board device.Link, w, r []byte) error {
			frame++
			if frame < first || frame >= first+length {
				return board(w, r)
			}
			w[len(w)-1] ^= bit
			err := board(w, r)
			r[len(r)-1] ^= bit >> (trial / 6 % 2)
			return err
		}))
		switch {
		case err != nil:
			refused++
		case report.Count(probe.Differs) > 0:
			t.Errorf("%d bad frames from frame %d gave %s", length, first, report.Summary())
		case !report.Agreed():
			unsteady++
		}
	}
	if refused == 0 || unsteady == 0 {
		t.Errorf("%d runs were refused and %d unsteady; want some of each", refused, unsteady)
	}
}

func TestUnsteadyReportFailsAndClaimsNoRule(t *testing.T) {
	glitched := false
	script, others := run(t, overLink(newRig(t, rig.Config{}), func(board device.Link, w, r []byte) error {
		err := board(w, r)
		if !glitched && r[9] == 254 {
			glitched, r[9] = true, 255
		}
		return err
	}))
	if others != "distance-wraps unsteady" || strings.Contains(script, "== 255") {
		t.Errorf("got %q\n%s", others, script)
	}
}

func TestStopsWhenUnplugged(t *testing.T) {
	unplugged := errors.New("unplugged")
	frames := 0
	report, err := probe.Run(overLink(newRig(t, rig.Config{}), func(board device.Link, w, r []byte) error {
		frames++
		if frames == 2000 {
			return unplugged
		}
		return board(w, r)
	}))
	if report != nil || err == nil || err.Error() != "unplugged" {
		t.Errorf("got %v", err)
	}
}
