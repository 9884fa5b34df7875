package parallel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func master(part registers.Part, chips int) *parallel.Master {
	core, _ := chip.New(part, chips)
	return parallel.NewMaster(parallel.New(core))
}

// watch gives the lines at each edge of an operation, from the falling one before it.
func watch(m *parallel.Master, operation func()) (edges []bus.Pins) {
	m.Probe = func(_ uint64, lines bus.Pins) { edges = append(edges, lines) }
	operation()
	m.Pass(0)
	m.Probe = nil
	return edges
}

func wave(edges []bus.Pins, line bus.Pins) string {
	var text strings.Builder
	for _, lines := range edges {
		text.WriteByte(map[bool]byte{false: '_', true: '-'}[lines.High(line)])
	}
	return text.String()
}

func TestVectorUnderAHeldStrobe(t *testing.T) {
	m := master(registers.NM500, 1)
	registers.Broadcast(m, []byte{1, 2, 3})
	m.Write(registers.CAT, 0x55)
	edges := watch(m, func() { registers.Broadcast(m, []byte{1, 2, 4}) })
	for line, want := range map[bus.Pins]string{
		bus.CLK:  "_-_-_-_-_-_-",
		bus.DS:   "------______",
		bus.RDY:  "-__________-",
		bus.IDN:  "----------__",
		bus.UNCN: "------------",
	} {
		if got := wave(edges, line); got != want {
			t.Errorf("line %08X: got %s, want %s", line, got, want)
		}
	}
	if last := edges[len(edges)-1].Data(); last != 0x55 {
		t.Errorf("DATA ends as 0x%X, and not the category", last)
	}
}

func TestSearchSettlesABitAClock(t *testing.T) {
	m := master(registers.NM500, 1)
	m.Write(registers.LCOMP, 0)
	commit := watch(m, func() { m.Write(registers.CAT, 1) })
	if got, want := wave(commit, bus.UNCN), "-"+strings.Repeat("_", 38)+"-"; got != want {
		t.Errorf("UNC_ in a Write CAT that commits: %s", got)
	}
	m.Write(registers.LCOMP, 0xA5)
	var got []string
	for i, lines := range watch(m, func() { m.Read(registers.DIST) }) {
		if i%2 == 1 {
			got = append(got, fmt.Sprintf("%X", lines.Data()))
		}
	}
	if want := "FFFF FFFF FFFF 7FFF 3FFF 1FFF FFF 7FF 3FF 1FF FF FF BF BF AF A7 A7 A5 A5"; strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
	kept, freed := watch(m, func() { m.Idle(2) }), watch(m, func() { m.Write(registers.POWERSAVE, 0) })
	if kept[3].Data() != 0xA5 || freed[3].Data() != 0xFFFF {
		t.Errorf("DATA is 0x%X while idle, and 0x%X after POWERSAVE", kept[3].Data(), freed[3].Data())
	}
}

func TestDaisyChain(t *testing.T) {
	m := master(registers.NM500, 2)
	m.Write(registers.NSR, registers.ModeSR)
	for n := 1; n <= 2*576; n++ {
		last := watch(m, func() { m.Write(registers.CAT, 1) })[3]
		if m.Chip.DCO(1) != (n >= 576) || m.Chip.DCO(2) != (n == 2*576) || last.High(bus.DCO) != m.Chip.DCO(2) {
			t.Fatalf("with %d committed, DCO is %v and %v", n, m.Chip.DCO(1), m.Chip.DCO(2))
		}
	}
}

func command(op registers.Op, a registers.Address, data uint16) bus.Pins {
	return (bus.Resting&^bus.DATA | bus.DS | bus.Pins(a)<<bus.RegShift | bus.Pins(data)).With(bus.RWN, op == registers.Read)
}

func cycle(pins *parallel.Chip, cycles ...bus.Pins) {
	for _, lines := range cycles {
		pins.Step(lines)
		pins.Step(lines | bus.CLK)
	}
}

func TestHostsMistakes(t *testing.T) {
	idle := bus.Resting
	dist, comp, minif := command(registers.Read, registers.DIST, 0xFFFF), command(registers.Write, registers.COMP, 1), command(registers.Write, registers.MINIF, 9)
	reset := func(cycles int) []bus.Pins {
		return append(slices.Repeat([]bus.Pins{idle &^ bus.ResetN}, cycles), idle)
	}
	for name, c := range map[string]struct {
		cycles   []bus.Pins
		commands uint64
		rule     string
	}{
		"waits":              {[]bus.Pins{minif, idle, minif, idle}, 2, ""},
		"does not wait":      {[]bus.Pins{dist, idle, minif}, 1, "strobe-while-busy"},
		"holds a write":      {[]bus.Pins{minif, minif, idle}, 1, "strobe-while-busy"},
		"holds components":   {[]bus.Pins{comp, comp, comp, idle}, 3, ""},
		"holds into a read":  {[]bus.Pins{comp, dist, idle}, 1, "strobe-while-busy"},
		"keeps driving DATA": {[]bus.Pins{minif, minif &^ bus.DS}, 1, "data-not-released"},
		"is not selected":    {[]bus.Pins{minif | bus.CSN, idle}, 0, "strobe-deselected"},
		"stops the clock":    {[]bus.Pins{minif, idle | bus.CSN, minif}, 1, "strobe-while-busy"},
		"strobes in a reset": {slices.Concat([]bus.Pins{minif, idle, idle &^ bus.ResetN, minif &^ bus.ResetN}, reset(5)), 1, "strobe-lost"},
		"starts up in one":   {slices.Concat([]bus.Pins{minif &^ bus.ResetN}, reset(5)), 0, ""},
		"drives DATA in one": {append(reset(5), slices.Repeat([]bus.Pins{idle &^ bus.DATA}, 300)...), 0, ""},
		"resets":             {reset(5), 0, ""},
		"resets too briefly": {reset(4), 0, "reset-too-short"},
		"hurries a reset":    {append(reset(5), minif), 0, "strobe-while-busy"},
	} {
		pins, rule := master(registers.NM500, 1).Chip, ""
		pins.Decoder.Report = func(f registers.Finding) { rule += f.Rule }
		cycle(pins, c.cycles...)
		if pins.Core.Commands() != c.commands || rule != c.rule {
			t.Errorf("a host that %s: %d commands, and %q", name, pins.Core.Commands(), rule)
		}
	}
}

func TestOnlyACM1KHasAFifthREGLine(t *testing.T) {
	for part, want := range map[*registers.Part]uint16{&registers.NM500: 9, &registers.CM1K: registers.DefaultMINIF} {
		pins := master(*part, 1).Chip
		cycle(pins, command(registers.Write, 0x10|registers.MINIF, 9), bus.Resting)
		if got := pins.Core.Read(registers.MINIF); got != want {
			t.Errorf("%s: a write to 0x16 left MINIF at %d, want %d", part.Name, got, want)
		}
	}
}

func TestEachCommandIsBlamedForItsOwnDATA(t *testing.T) {
	pins := master(registers.NM500, 1).Chip
	var got []string
	pins.Decoder.Report = func(f registers.Finding) { got = append(got, f.Message) }
	for _, data := range []uint16{0x00FF, 0xFF00} {
		write := command(registers.Write, registers.MAXIF, data)
		cycle(pins, write, write&^bus.DS, bus.Resting)
	}
	const drove = "the host still drove DATA in clock 1 of write MAXIF: it was "
	if !slices.Equal(got, []string{drove + "0x00FF", drove + "0xFF00"}) {
		t.Errorf("got %q", got)
	}
}

// A strobe with CS_ high may be for another device, which has a clock of its own.
func TestStrobeBetweenEdgesIsLostOnlyOnASelectedChip(t *testing.T) {
	for deselected, want := range map[bus.Pins]string{0: "strobe-lost", bus.CSN: ""} {
		pins, rule := master(registers.NM500, 1).Chip, ""
		pins.Decoder.Report = func(f registers.Finding) { rule += f.Rule }
		pins.Step(bus.Resting | deselected | bus.DS)
		pins.Step(bus.Resting | deselected)
		if rule != want {
			t.Errorf("got %q, want %q", rule, want)
		}
	}
}
