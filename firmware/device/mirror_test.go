package device_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

func (b *bench) mirror() script.Target {
	check(b.t, b.borrow())
	check(b.t, b.device.Blank())
	model, err := rig.New(b.device.Model())
	check(b.t, err)
	return b.device.Mirror(model).Target()
}

func run(t *testing.T, target script.Target, text string) []*script.Error {
	t.Helper()
	result, err := script.Run(target, "test", strings.NewReader(text))
	check(t, err)
	return result.Failures
}

func TestABoardThatDeniesAnAssumptionFailsWithItsName(t *testing.T) {
	const text = "vector 10\nwrite CAT 1\nvector 11\nwrite CAT 2\nwrite NSR 0x10\nwrite RESETCHAIN\nread CAT == _ _"
	b := newBench(t, rig.Config{})
	if failures := run(t, b.mirror(), text); failures != nil {
		t.Errorf("a board like the model failed: %v", failures)
	}
	b = newBench(t, rig.Config{})
	b.Chip.Deny(registers.BornDegenerated)
	failures := run(t, b.mirror(), text)
	if len(failures) != 1 || failures[0].Place.Line != 7 || !strings.Contains(failures[0].Error(), "the board gave 2, and the model 0x8002.") ||
		!strings.Contains(failures[0].Error(), "Assumption born-degenerated (grade A)") {
		t.Errorf("got %v", failures)
	}
}

func TestEachReadNamesItsRule(t *testing.T) {
	const fired, sr = "vector 1\nwrite CAT 1\nvector 2\n", "write NSR 0x10\n"
	for _, c := range []struct{ before, read, want string }{
		{"", "NCR", "(grade D N8): In normal mode its low byte"},
		{sr + "write TESTCAT 1\nwrite NSR 0", "NCR", "(grade A full-chain-ncr)"},
		{"", "GCR", "(grade I): A write keeps 8 bits"},
		{"", "NSR", "(grade D N6): A write stores bits 4 and 5"},
		{"", "MINIF == 3", "(grade D N6): In normal mode it is the global value"},
		{"", "NCOUNT mask 0x100", "(grade D N10): It gives the count"},
		{"", "AIF", "(grade I; D C30): An access that the table does not list"},
		{"", "0x0E", "Assumption braincard-version (grade A)"},
		{fired, "DIST", "(grade S): It selects"},
		{fired + "read DIST", "DIST", "If no Read CAT followed"},
		{fired + "read DIST", "CAT", "among the neurons that Read DIST selected"},
		{fired, "CAT", "(grade S): With no selection"},
		{"vector 1", "CAT", "(grade D API9): With no candidate"},
		{fired, "NID", "(grade D N10): It gives the low 16 bits of what"},
		{sr, "NCR", "(grade D N8): In SR mode it belongs"},
		{sr, "COMP == _*3", "(grade D N8): In SR mode it reads or writes the indexed byte of the neuron at the pointer. The index advances and wraps. The line has 3 reads"},
		{"write INDEXCOMP 255\n" + sr, "COMP", "Assumption nsr-zeroes-index"},
		{fired + "write TESTCOMP 4\nwrite FORGET\n" + sr, "COMP", "Assumption testcomp-in-normal-mode"},
		{sr, "AIF", "(grade D N6): It belongs to the neuron"},
		{sr, "NID", "(grade D N6): In SR mode it gives"},
		{sr, "NCOUNT", "(grade D N10 for neuron 1; I beyond)"},
		{sr, "CAT", "the ready-to-learn neuron reads 0"},
		{fired + sr + "write RESETCHAIN", "CAT", "(grade D N9): In SR mode a read"},
		{sr + "read CAT == _*1024", "CAT", "(grade D N20 for CAT; I for the rest)"},
	} {
		b := newBench(t, rig.Config{Board: bus.BrainCard})
		target := b.mirror()
		if failures := run(t, target, c.before); failures != nil {
			t.Errorf("%q: %v", c.before, failures)
		}
		b.tamper = func(link device.Link, w, r []byte) error {
			err := link(w, r)
			r[9] ^= 1
			return err
		}
		if failures := run(t, target, "read "+c.read); len(failures) != 1 || !strings.Contains(failures[0].Error(), c.want) {
			t.Errorf("read %s after %q: got %v, want %q", c.read, c.before, failures, c.want)
		}
	}
}

func TestAFailedLinkIsAnErrorAndNoDifference(t *testing.T) {
	unplugged := errors.New("unplugged")
	for _, statement := range []string{"read MINIF == 2", "read MINIF", "read COMP == _*4000000000", "write COMP 0*4000000000", "reset"} {
		b := newBench(t, rig.Config{Knowledge: owned(3)})
		target := b.mirror()
		b.tamper = func(device.Link, []byte, []byte) error { return unplugged }
		printed := false
		runner := &script.Runner{
			Open:      func(registers.Part, int) (script.Target, error) { return target, nil },
			OnRead:    func(registers.Address, uint16) { printed = true },
			OnFailure: func(string) { printed = true },
		}
		if err := runner.Run(strings.NewReader(statement)); !errors.Is(err, unplugged) || printed {
			t.Errorf("%s: got %v; printed a value: %v", statement, err, printed)
		}
		b.tamper = nil
		check(t, b.device.Close())
		b.wantAsBefore()
	}
}
