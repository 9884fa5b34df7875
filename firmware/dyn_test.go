package firmware_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip/coprocessor"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/registers"
)

func benchWithCoprocessor(t *testing.T) (*firmware.Driver, registers.Port) {
	t.Helper()
	_, c := bench(t, registers.NM500, 1)
	port := bus.NewMap(c).With(dyn.Module, coprocessor.New(c, c.Clock))
	d, err := firmware.New(port, registers.NM500)
	check(t, err)
	return d, port
}

func TestRecall(t *testing.T) {
	d, _ := benchWithCoprocessor(t)
	out := four(1)
	if r, err := d.Recall(out); err != nil || r != (firmware.Recall{Status: dyn.Done | dyn.Nothing}) || !bytes.Equal(out, four(1)) {
		t.Errorf("with no neuron: got %+v, %v, %v", r, out, err)
	}
	learn(t, d, four(10), 55, true)
	learn(t, d, four(200), 33, true)
	_, err := d.Broadcast([]byte{150, 90, 220, 170})
	check(t, err)
	r, err := d.Recall(out)
	if want := (firmware.Recall{Status: dyn.Done, NID: 2, Category: 33, Clocks: 32}); err != nil || r != want || !r.Sure() || !bytes.Equal(out, four(200)) {
		t.Errorf("got %+v, %v, %v; want %+v", r, out, err, want)
	}
	check(t, d.SetDynTimeout(5))
	if r, err := d.Recall(nil); err != nil || r.Sure() || !r.Status.Has(dyn.TimedOut) || r.Clocks != 5 {
		t.Errorf("cut off: got %+v, %v", r, err)
	}
}

func TestDynSettings(t *testing.T) {
	d, port := benchWithCoprocessor(t)
	for _, err := range []error{d.SetDynWidth(0.8), d.SetDynTimeConstant(3), d.SetDynGain(9), d.SetDynMultiplier(dyn.Table1), d.SetDynMode(true, false)} {
		check(t, err)
	}
	for i, err := range []error{d.SetDynWidth(0), d.SetDynWidth(-1), d.SetDynWidth(64), d.SetDynTimeConstant(0), d.SetDynGain(101), d.SetDynMultiplier(3)} {
		if err == nil {
			t.Errorf("bad setting %d was taken", i)
		}
	}
	for a, want := range map[registers.Address]uint16{
		dyn.WIDTH: 819, dyn.TAU: 3, dyn.LOGK: 9, dyn.MULT: 1, dyn.MODE: 2,
	} {
		if got := port.Read(a); got != want {
			t.Errorf("%s = %d, want %d", bus.Name(a, registers.Read), got, want)
		}
	}
}

func TestRecallErrors(t *testing.T) {
	fails := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
	bare, _ := bench(t, registers.NM500, 1)
	_, err := bare.Recall(nil)
	fails(err, "no co-processor")

	d, port := benchWithCoprocessor(t)
	_, err = d.AwaitRecall(nil)
	fails(err, "it is idle")
	port.Write(dyn.WIDTH, 0)
	_, err = d.Recall(nil)
	fails(err, "out of range")
}
