package capture_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// session is a random correct use of the chip.
func session(random *rand.Rand) trace {
	core, _ := chip.New(registers.NM500, 1)
	return record(core, func(m *parallel.Master) {
		m.Reset()
		for range 12 {
			registers.Broadcast(m, []byte{byte(random.IntN(200)), byte(random.IntN(200)), 7})
			m.Read(registers.NSR)
			if random.IntN(2) == 0 {
				m.Write(registers.CAT, uint16(1+random.IntN(3)))
				m.Read(registers.NCOUNT)
			} else if m.Read(registers.DIST) != registers.Undriven {
				m.Read(registers.CAT)
				m.Read(registers.NID)
			}
			m.Idle(uint64(random.IntN(4)))
		}
		m.Write(registers.NSR, registers.ModeSR)
		m.Write(registers.RESETCHAIN, 0)
		for range core.Committed() {
			m.ReadBytes(registers.COMP, make([]byte, 3))
			m.Read(registers.AIF)
			m.Read(registers.CAT)
		}
		m.Write(registers.NSR, 0)
	})
}

// A damage is one line gone wrong for a stretch of edges.
type damage struct {
	how      string
	line     bus.Pins
	from, to int
}

func randomDamage(random *rand.Rand, t trace) damage {
	lines := []bus.Pins{bus.CLK, bus.ResetN, bus.CSN, bus.DS, bus.RWN, bus.RDY, bus.IDN, bus.UNCN, 1 << (bus.RegShift + random.IntN(4)), 1 << random.IntN(16), 1 << random.IntN(4)}
	const afterReset = 530
	from := afterReset + random.IntN(len(t)-afterReset)
	return damage{
		how:  []string{"low", "high", "x", "missing", "late", "inverted"}[random.IntN(6)],
		line: lines[random.IntN(len(lines))], from: from, to: min(len(t), from+1+random.IntN([]int{4, 40, 1000}[random.IntN(3)])),
	}
}

// apply gives the levels as they are then sampled. A line that holds x or z has no level, unless it is pulled up.
func (d damage) apply(t trace) (damaged trace, hasNoLevel bool) {
	damaged = slices.Clone(t)
	pulledUp := d.line.High(bus.DATA | bus.IDN | bus.UNCN)
	for i := d.from; i < d.to; i++ {
		level, given := map[string]bool{"low": false, "high": true, "late": t[i-2].High(d.line), "inverted": !t[i].High(d.line)}[d.how]
		if d.how == "missing" && pulledUp {
			level, given = true, true
		}
		hasNoLevel = !given
		if hasNoLevel {
			level = !t[i].High(d.line)
		}
		damaged[i] = t[i].With(d.line, level)
	}
	return damaged, hasNoLevel
}

// vcd is written here, a wire a line, so that it owes nothing to the product's writer.
func (d damage) vcd(t trace, hasNoLevel bool) string {
	var text strings.Builder
	names := map[bus.Pins]string{bus.CLK: "clk", bus.ResetN: "rst_n", bus.CSN: "cs_n", bus.DS: "ds", bus.RWN: "rw_n", bus.RDY: "rdy", bus.IDN: "id_n", bus.UNCN: "unc_n"}
	for bit := range 20 {
		names[1<<bit] = fmt.Sprintf("%s[%d]", []string{"data", "addr"}[bit/16], bit%16)
	}
	text.WriteString("$timescale 1ns $end\n")
	for line, name := range names {
		fmt.Fprintf(&text, "$var wire 1 s%d %s $end\n", line, name)
	}
	text.WriteString("$enddefinitions $end\n")
	for i, lines := range t {
		fmt.Fprintf(&text, "#%d\n", 20*i)
		changed := ^bus.Pins(0)
		if i > 0 {
			changed = lines ^ t[i-1] | d.line
		}
		for line := bus.Pins(1); line <= bus.UNCN; line <<= 1 {
			letter := map[bool]string{false: "0", true: "1"}[lines.High(line)]
			if hasNoLevel && line == d.line && i >= d.from && i < d.to {
				letter = map[string]string{"x": "x", "missing": "z"}[d.how]
			}
			if changed.High(line) && names[line] != "" {
				fmt.Fprintf(&text, "%ss%d\n", letter, line)
			}
		}
	}
	return text.String()
}

// story is what the bus did: the lines that count at each rising edge, and each
// value as RDY rises after a read. Idling, and how long it lasts, are left out.
func story(t trace) (told []bus.Pins) {
	var values []bus.Pins
	reading := false
	for i := 1; i < len(t); i++ {
		s, counts := t[i-1], bus.ResetN|bus.DS|bus.RDY
		if reading && t[i].High(bus.RDY) && !s.High(bus.RDY) {
			values = append(values, map[bool]bus.Pins{false: t[i], true: s}[t[i].High(bus.DS)]&bus.DATA)
		}
		if !t[i].High(bus.CLK) || s.High(bus.CLK) || s&(bus.CSN|bus.ResetN) == bus.CSN|bus.ResetN {
			continue
		}
		if s.High(bus.DS) {
			reading, counts = s.High(bus.RWN), counts|bus.RWN|bus.REG
			if !reading {
				counts |= bus.DATA
			}
		}
		if s.High(bus.RDY) {
			counts |= bus.IDN | bus.UNCN
		}
		if idle := s&(bus.ResetN|bus.DS|bus.RDY) == bus.ResetN|bus.RDY; !idle || len(told) == 0 || told[len(told)-1] != s&counts {
			told = append(told, s&counts)
		}
	}
	return append(told, values...)
}

// answered gives what a sound chip does under a trace's host lines.
func answered(t trace) (answer trace) {
	core, _ := chip.New(registers.NM500, 1)
	pins, host := parallel.New(core), bus.Resting
	for _, lines := range t {
		pins.Step(host&^bus.CLK | lines&bus.CLK)
		host = lines&bus.HostLines | bus.DATA
		if lines&(bus.DS|bus.RWN) == bus.DS {
			host &= lines | ^bus.DATA
		}
		answer = append(answer, pins.Step(host))
	}
	return answer
}

// Damage to a written value can leave a capture of other, correct traffic, which nothing can tell from the real thing.
func TestEveryDamageThatChangesWhatTheBusDidIsReported(t *testing.T) {
	var mattered, failed int
	for seed := range uint64(*damages / 50) {
		random := rand.New(rand.NewPCG(seed, 12))
		good := session(random)
		if said, _ := check(damage{}.vcd(good, false)); said != "" {
			t.Fatalf("seed %d, undamaged: %s", seed, said)
		}
		for range 50 {
			d := randomDamage(random, good)
			damaged, hasNoLevel := d.apply(good)
			isControl := !d.line.High(bus.DATA | bus.REG | bus.RWN)
			changed := !slices.Equal(story(damaged), story(good))
			if hasNoLevel && !changed && !isControl || !hasNoLevel && (!changed || slices.Equal(story(damaged), story(answered(damaged)))) {
				continue
			}
			mattered++
			said, _ := check(d.vcd(damaged, hasNoLevel))
			lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(said), "\n"), func(line string) bool { return strings.Contains(line, "zero-delay") || line == "" })
			if len(lines) == 0 {
				t.Errorf("seed %d: line %08X, %s from edge %d to %d, was not reported", seed, d.line, d.how, d.from, d.to)
			}
			if slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "unpromised") }) {
				failed++
			}
		}
	}
	t.Logf("%d of %d damages changed what the bus did, and %d of those drew more than a note", mattered, *damages, failed)
	if mattered < *damages/3 || failed < mattered*9/10 {
		t.Error("too few")
	}
}
