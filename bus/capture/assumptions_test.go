package capture_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/chip"
	. "github.com/nmsim/nmsim/registers" //nolint:revive // commands read like the datasheet
)

func teach(m *parallel.Master, category uint16, vector ...byte) {
	Broadcast(m, vector)
	m.Write(CAT, category)
}

func save(m *parallel.Master) {
	m.Write(NSR, ModeSR)
	m.Write(RESETCHAIN, 0)
	for range 3 {
		m.Read(COMP)
		m.Read(AIF)
		m.Read(CAT)
	}
	m.Write(NSR, 0)
}

// leanOnAll makes every deniable assumption of an nm500 decide something that is then read.
func leanOnAll(m *parallel.Master) {
	teach(m, 1, 10, 0)
	teach(m, 2, 12, 0)
	teach(m, 3, 12, 0)
	save(m)
	m.Write(FORGET, 0)
	teach(m, 1, 100, 0)
	teach(m, 2, 120, 0)
	teach(m, 1, 70, 0)
	save(m)
	Broadcast(m, []byte{5, 6})
	m.Write(INDEXCOMP, 1)
	m.Write(NSR, ModeSR)
	m.Read(COMP)
	m.Write(INDEXCOMP, 1)
	m.Write(RESETCHAIN, 0)
	m.Read(COMP)
	m.Write(INDEXCOMP, 0)
	m.Write(TESTCOMP, 77)
	m.Write(INDEXCOMP, 0)
	m.Read(COMP)
	m.Read(CAT)
	m.Write(TESTCAT, 0)
	m.Read(NID)
	m.Write(NSR, 0)
	m.Read(MINIF)
}

func captureOf(denied Assumptions, use func(*parallel.Master)) trace {
	core, _ := chip.New(NM500, 1)
	core.Deny(denied)
	return record(core, use)
}

func TestChipThatDiffersFromAnAssumptionGetsANoteThatNamesIt(t *testing.T) {
	all := chip.Deniable &^ TestcompInNormal
	sets := []Assumptions{all, BornDegenerated | AIFFloor}
	for _, a := range all.List() {
		sets = append(sets, a.Is)
	}
	for _, denied := range sets {
		edges := captureOf(denied, leanOnAll)
		said, _ := check(edges.vcd(timing{}))
		for line := range strings.Lines(said) {
			if !strings.HasPrefix(line, "unpromised") {
				t.Errorf("denying %v: %s", denied, line)
			}
		}
		for _, a := range chip.Deniable.List() {
			if named := strings.Contains(said, a.Name+")"); named != denied.Has(a.Is) {
				t.Errorf("denying %v, %s named is %v:\n%s", denied, a.Name, named, said)
			}
		}
		// The note excuses nothing else.
		end := len(edges) - 6
		if said, _ := check(edges.with(end, end+2, bus.DATA, 3).vcd(timing{})); !strings.Contains(said, "failed: read MINIF: DATA gave 3, expected 2") {
			t.Errorf("denying %v, a wrong MINIF gave:\n%s", denied, said)
		}
	}
}

func TestReplayCoversResetsAndLongPauses(t *testing.T) {
	for name, c := range map[string]struct {
		reset bool
		pause int // commands
	}{"after a reset": {reset: true}, "after a long pause": {pause: 1 << 15}} {
		edges := captureOf(BornDegenerated, func(m *parallel.Master) {
			if c.reset {
				teach(m, 7, 200)
				m.Reset()
			}
			teach(m, 1, 10)
			teach(m, 2, 12)
			m.WriteBytes(POWERSAVE, make([]byte, c.pause))
			save(m)
		})
		if said, _ := check(edges.vcd(timing{})); kinds(said) != "unpromised" || !strings.Contains(said, "born-degenerated") {
			t.Errorf("%s: %s", name, said)
		}
	}
}

func TestWriteLCOMPMayTakeUpToThreeClocksWithNoNeuron(t *testing.T) {
	edges := captureOf(0, func(m *parallel.Master) { m.Write(LCOMP, 1) })
	busy := trace{edges[4], edges[4] | bus.CLK}
	for clocks, want := range map[int]string{1: "", 3: "unpromised", 4: "failed"} {
		slower := slices.Concat(edges[:4], slices.Repeat(busy, clocks-1), edges[4:])
		if said, _ := check(slower.vcd(timing{})); kinds(said) != want {
			t.Errorf("%d clocks: want %q, got %s", clocks, want, said)
		}
	}
}

// That a chip lets go of DATA at a strobe is only assumed.
func TestHostIsNotBlamedForTheAnswerThatAChipKeepsIntoARead(t *testing.T) {
	edges := captureOf(0, func(m *parallel.Master) {
		m.Read(MINIF)
		m.Read(DIST)
	})
	const strobe = 6
	for word, want := range map[bus.Pins]string{DefaultMINIF: "unpromised", 3: "data-not-released"} {
		if said, _ := check(edges.with(strobe, strobe+4, bus.DATA, word).vcd(timing{})); kinds(said) != want {
			t.Errorf("%d on DATA: want %s, got %s", word, want, said)
		}
	}
}

// misread gives a capture whose last read has another value.
func misread(value bus.Pins, use func(*parallel.Master)) string {
	edges := captureOf(0, use)
	end := len(edges) - 6
	return edges.with(end, end+2, bus.DATA, value).vcd(timing{})
}

func TestOnlyWhatRestsOnAnAssumptionIsExcused(t *testing.T) {
	born := func(reads ...Address) func(*parallel.Master) {
		return func(m *parallel.Master) {
			teach(m, 1, 10)
			teach(m, 2, 11)
			m.Write(NSR, ModeSR)
			m.Write(RESETCHAIN, 0)
			for _, a := range reads {
				m.Read(a)
			}
		}
	}
	afterLearning := func(m *parallel.Master) {
		teach(m, 1, 10)
		m.Read(NSR)
	}
	longer := func(m *parallel.Master) {
		teach(m, 1, 10)
		Broadcast(m, []byte{10, 0})
		m.Read(DIST)
	}
	// Context 2 learns from a byte that was never written.
	tainted := func(context uint16, read Address) func(*parallel.Master) {
		return func(m *parallel.Master) {
			teach(m, 1, 10)
			m.Write(GCR, 2)
			teach(m, 2, 10)
			teach(m, 3, 50, 50)
			m.Write(GCR, context)
			Broadcast(m, []byte{10})
			m.Read(read)
		}
	}
	cleared := func(m *parallel.Master) {
		m.Write(NSR, ModeSR)
		m.Write(TESTCOMP, 0xFF)
		m.Write(INDEXCOMP, 0)
		m.Read(COMP)
	}
	rewound := func(m *parallel.Master) {
		teach(m, 1, 10, 20)
		m.Write(NSR, ModeSR)
		for range 2 {
			m.Write(RESETCHAIN, 0)
			m.Read(COMP)
		}
	}
	for _, c := range []struct {
		want  string
		value bus.Pins
		use   func(*parallel.Master)
	}{
		{"born-degenerated", 2, born(CAT, CAT)},
		{"failed", 3, born(CAT, CAT)},
		{"failed", 1, born(CAT)},
		{"aif-floor", 1, born(CAT, AIF)},
		{"failed", 9, born(CAT, AIF)},
		{"failed", 3, born(NCR)},
		{"failed", 11, born(COMP)},
		{"reset-clears-memory", 11, born(COMP, COMP)},
		{"failed", 0x111, born(COMP, COMP)},
		{"failed", 1, born(CAT, CAT, CAT)},
		{"idle-cat", 1, born(CAT, CAT, CAT, CAT)},
		{"failed", 5, born(CAT, CAT, CAT, CAT)},
		{"reset-clears-memory", 510, longer},
		{"failed", 511, longer},
		{"reset-clears-memory", 7, tainted(2, DIST)},
		{"failed", 7, tainted(1, DIST)},
		{"reset-clears-memory", 2, tainted(1, NCOUNT)},
		{"failed", 4, tainted(1, NCOUNT)},
		{"failed", 0x0C, afterLearning},
		{"failed", 0x7F, cleared},
		{"nsr-readable-in-sr-mode", 0xFFFF, born(NSR)},
		{"cat-keeps-status", 8, afterLearning},
		{"failed", 0x20, afterLearning},
		{"resetchain-zeroes-index", 20, rewound},
		{"failed", 30, rewound},
	} {
		said, _ := check(misread(c.value, c.use))
		if lines := slices.Collect(strings.Lines(said)); len(lines) != 1 || !strings.Contains(said, c.want) || strings.HasPrefix(said, "failed") != (c.want == "failed") {
			t.Errorf("a read of %d: want %s, got %s", c.value, c.want, said)
		}
	}
}
