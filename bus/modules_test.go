package bus_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
)

func TestNamesAsDriversSpellThem(t *testing.T) {
	for spelling, want := range map[string]string{"cat": "CAT", "CM_CAT": "CAT", "nm_rstchain": "RESETCHAIN", "dyn.start": "DYN.START"} {
		if r, err := bus.Named(spelling); err != nil || r.Name != want {
			t.Errorf("%s: got %v, %v", spelling, r, err)
		}
	}
	if _, err := bus.Named("DSIT"); err == nil || !strings.Contains(err.Error(), "did you mean DIST?") {
		t.Errorf("got %v", err)
	}
}

func TestEachModuleNamesAndDecodesItsOwnRegisters(t *testing.T) {
	for _, c := range []struct {
		address registers.Address
		value   uint16
		want    string
	}{
		{registers.CAT, 0x8002, "CAT 0x8002 category 2, degenerated"}, {dyn.CAT, 0x8002, "DYN.CAT 0x8002 category 2, degenerated"},
		{dyn.STATUS, 10, "DYN.STATUS 0x0A done, unsure"}, {dyn.NID, 10, "DYN.NID 10 "},
		{0x1C, 10, "0x1C 10 "}, {registers.At(9, 4), 10, "module 9 register 0x04 10 "},
	} {
		got := fmt.Sprint(bus.Name(c.address, registers.Read), " ", bus.Format(c.address, c.value), " ", bus.Decode(registers.Read, c.address, c.value))
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func ExampleMap() {
	neurons, _ := chip.New(registers.NM500, 1)
	port := bus.NewMap(neurons).With(dyn.Module, coprocessor.New(neurons, neurons.Clock))
	fmt.Println(port.Read(registers.MINIF), port.Read(dyn.TAU), port.Read(registers.At(9, 6)), port.Has(dyn.Module), port.Has(9))
	// Output: 2 8 65535 true false
}

func ExampleClock() {
	neurons, _ := chip.New(registers.NM500, 1, chip.WithFrequency(10*registers.MHz))
	clock := bus.NewClock(neurons.Frequency(), neurons.Clock)
	neurons.Read(registers.DIST)
	clock.Carry(80, 2*registers.MHz)
	clock.Carry(10, 100*registers.KHz)
	clock.Delay(time.Millisecond)
	fmt.Println(clock.Elapsed(), clock.Now(), clock.Seconds())

	// A CPU's own time already includes its transfers and its waits.
	clock.Set(2e-3)
	clock.Carry(80, 2*registers.MHz)
	clock.Set(1e-3)
	fmt.Println(clock.Elapsed(), clock.Now(), clock.LinkTime())
	// Output:
	// 1.1418ms 11418 1.14 ms
	// 2ms 20000 180µs
}
