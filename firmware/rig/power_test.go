package rig_test

import (
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

func TestALoadOrAPowerCycleJudgesWhatTheDriverLeft(t *testing.T) {
	const (
		twoNeurons = "vector 1 2\nwrite CAT 1\nvector 90 90\nwrite CAT 2\n"
		entered    = "write NSR 0x10\n"
		halfRecord = entered + "write NCR 1\nwrite COMP 1 2\n"
		restored   = halfRecord + "write AIF 9\nwrite CAT 1\n"
		halfSaved  = twoNeurons + entered + "write RESETCHAIN\nread AIF\nread CAT\n"
		saved      = halfSaved + "read AIF\nread CAT\n"
	)
	source := build(t, rig.Config{})
	if err := source.Run(twoNeurons); err != nil {
		t.Fatal(err)
	}
	knowledge, err := source.Knowledge()
	if err != nil {
		t.Fatal(err)
	}
	steps := map[string]func(r *rig.Rig) error{
		"load":   func(r *rig.Rig) error { return r.Load(knowledge) },
		"cut":    func(r *rig.Rig) error { return r.PowerCycle(rig.Faults{}) },
		"driver": func(r *rig.Rig) error { return r.Run("read MINIF == 2") },
		"loaded": func(r *rig.Rig) error { return r.Run("vector 1 3\nread DIST == 1\nread CAT == 1\nread NCOUNT == 2") },
		"look":   func(r *rig.Rig) error { _, err := r.Prepare("read MINIF == 2", new(uint64)); return err },
		"reset":  func(r *rig.Rig) error { return r.Run("reset") },
		"end":    func(r *rig.Rig) error { r.FinishProgram(); return nil },
		"pause":  func(r *rig.Rig) error { r.Checker.Pause(); return nil },
		"wrong":  func(r *rig.Rig) error { return r.Run("read COMP") },
		"frame": func(r *rig.Rig) error {
			r.SPI.Select()
			r.SPI.Transfer([]byte{1, 1, 0, 0, byte(registers.MINIF), 0, 0, 1, 0, 0}, make([]byte, 10))
			return nil
		},
	}
	for _, test := range []struct{ before, steps, want string }{
		{twoNeurons, "load loaded cut driver", ""},
		{entered, "load loaded", "left-in-sr-mode1"},
		{entered, "cut driver", "left-in-sr-mode1"},
		{entered, "reset cut", ""},
		{entered, "end cut", "left-in-sr-mode1"},
		{"write COMP 1", "load loaded", "left-mid-vector1"},
		{"write COMP 1", "cut", "left-mid-vector1"},
		{"write COMP 1", "cut look", "left-mid-vector1"},
		{"write COMP 1", "cut driver", ""},
		{"write COMP 1\nread NSR", "load", "answer-without-vector1 left-mid-vector1"},
		{halfRecord, "load loaded", "not-committed1 left-in-sr-mode1"},
		{halfRecord, "cut", "not-committed1 left-in-sr-mode1"},
		{halfRecord, "cut driver", ""},
		{restored, "cut load", "left-in-sr-mode1"},
		{restored, "cut load loaded", ""},
		{halfSaved, "cut driver", ""},
		{saved, "cut driver", "left-in-sr-mode1"},
		{twoNeurons, "frame cut", "spi-left-selected1"},
		{entered, "pause load wrong cut wrong", ""},
	} {
		r := build(t, rig.Config{})
		if err := r.Run(test.before); err != nil {
			t.Fatal(err)
		}
		for step := range strings.FieldsSeq(test.steps + " end") {
			if err := steps[step](r); err != nil {
				t.Errorf("%q, then %s: %v", test.before, test.steps, err)
			}
		}
		if got := strings.Join(rules(r), " "); got != test.want {
			t.Errorf("%q, then %s: found %q, want %q", test.before, test.steps, got, test.want)
		}
	}
}
