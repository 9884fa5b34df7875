package coprocessor_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	reg "github.com/nmsim/nmsim/registers"
)

type board struct {
	chip *chip.Chip
	*coprocessor.Coprocessor
}

func newBoard(t testing.TB, chips int) board {
	t.Helper()
	c, err := chip.New(reg.CM1K, chips)
	if err != nil {
		t.Fatal(err)
	}
	return board{c, coprocessor.New(c, c.Clock)}
}

// restore replaces the knowledge with one neuron a memory. Neuron i has category i, as far as those go.
func (b board) restore(memories ...[]byte) board {
	b.chip.Write(reg.FORGET, 0)
	b.chip.Write(reg.NSR, reg.ModeSR)
	b.chip.Write(reg.RESETCHAIN, 0)
	for i, memory := range memories {
		b.chip.Write(reg.NCR, reg.DefaultGCR)
		b.chip.WriteBytes(reg.COMP, memory)
		b.chip.Write(reg.CAT, uint16(i%reg.MaxCategory+1))
	}
	b.chip.Write(reg.NSR, 0)
	return b
}

func (b board) learn(category uint16, vector ...byte) {
	b.chip.Broadcast(vector)
	b.chip.Write(reg.CAT, category)
}

type recall struct {
	flags            dyn.Flags
	nid, cat, clocks uint16
	out              string
}

func (b board) recall(vector ...byte) recall {
	b.chip.Broadcast(vector)
	b.Write(dyn.START, 0)
	b.chip.Idle(b.BusyUntil() - b.chip.Clock())
	out := make([]byte, len(vector))
	b.ReadBytes(dyn.OUT, out)
	return recall{dyn.Flags(b.Read(dyn.STATUS)), b.Read(dyn.NID), b.Read(dyn.CAT), b.Read(dyn.CLOCKS), string(out)}
}

func (b board) expect(t *testing.T, a reg.Address, want uint16) {
	t.Helper()
	if got := b.Read(a); got != want {
		t.Errorf("%s = %#x, want %#x", bus.Name(a, reg.Read), got, want)
	}
}

// Under one RBF the gap shrinks as exp(-t/τ), so 2% takes τ ln 50 = 31.3 clocks at τ = 8.
const usualClocks = 32

func TestARunTakesSimulatedTime(t *testing.T) {
	b := newBoard(t, 1)
	b.learn(7, 10, 20)
	b.learn(9, 200, 255)
	b.chip.Broadcast([]byte{150, 150})
	b.Write(dyn.START, 0)
	began := b.chip.Clock()
	if b.BusyUntil() != began+usualClocks {
		t.Fatalf("busy for %d clocks", b.BusyUntil()-began)
	}
	b.expect(t, dyn.NID, 0)
	b.expect(t, dyn.CAT, 0xFFFF)
	b.expect(t, dyn.OUT, 0xFFFF)
	b.expect(t, dyn.CLOCKS, 3)
	b.chip.Write(reg.FORGET, 0) // the neurons are free, and the run has its snapshot
	b.chip.Idle(began + usualClocks - 1 - b.chip.Clock())
	b.expect(t, dyn.STATUS, uint16(dyn.Busy))
	b.expect(t, dyn.STATUS, uint16(dyn.Done))
	b.expect(t, dyn.NID, 2)
	b.expect(t, dyn.CAT, 9)
	b.expect(t, dyn.CLOCKS, usualClocks)
	for _, want := range []uint16{200, 255, 0xFFFF} {
		b.expect(t, dyn.OUT, want)
	}
}

func TestObserversSeeEachAccessAsOneClock(t *testing.T) {
	b := newBoard(t, 1)
	var seen []reg.Event
	b.chip.Observe(func(e *reg.Event) { seen = append(seen, *e) })
	b.Write(dyn.TAU, 5)
	b.Read(dyn.TAU)
	if len(seen) != 2 || !seen[0].Is(reg.Write, dyn.TAU) || !seen[1].Is(reg.Read, dyn.TAU) || seen[1].Value != 5 || b.chip.Clock() != 2 {
		t.Errorf("saw %+v in %d clocks", seen, b.chip.Clock())
	}
}

func TestResetAgreesWithTheTable(t *testing.T) {
	b := newBoard(t, 1).restore([]byte{1})
	b.chip.Broadcast([]byte{9})
	for a := dyn.WIDTH; a <= dyn.MODE; a++ {
		b.Write(a, 2)
		b.expect(t, a, 2)
	}
	b.Write(dyn.START, 0)
	b.Reset()
	if b.BusyUntil() != b.chip.Clock() {
		t.Error("the run outlives the reset")
	}
	for _, r := range reg.All() {
		if r.Address.Module() == dyn.Module && r.Allows(reg.Read, 0) {
			if got := reg.Format(r.Address, b.Read(r.Address)); got != r.AfterReset {
				t.Errorf("%s is %s after reset, but the table says %s", r.Name, got, r.AfterReset)
			}
		}
	}
	b.expect(t, dyn.START, 0xFFFF)
	b.expect(t, reg.At(dyn.Module, 0x7F), 0xFFFF)
}

func TestItFollowsTheNeurons(t *testing.T) {
	b := newBoard(t, 1)
	check := func(what string, got, want recall) {
		t.Helper()
		if got != want {
			t.Errorf("%s: got %+v, want %+v", what, got, want)
		}
	}
	nothing := recall{dyn.Done | dyn.Nothing, 0, 0xFFFF, 0, "\xFF\xFF"}
	b.Write(dyn.START, 0)
	b.expect(t, dyn.STATUS, uint16(nothing.flags))
	check("no neuron", b.recall(90, 90), nothing)
	b.learn(5, 'A', 'z')
	check("one neuron", b.recall(90, 90), recall{dyn.Done, 1, 5, usualClocks, "Az"})
	b.learn(6, 'Z', 'A')
	check("one more", b.recall(90, 90), recall{dyn.Done, 2, 6, usualClocks, "ZA"})
	check("a shorter vector", b.recall(70), recall{dyn.Done, 1, 5, usualClocks, "A"})
	b.chip.Write(reg.GCR, 2)
	check("an empty context", b.recall(90, 90), nothing)
	b.learn(7, '0', '0')
	check("another context", b.recall(90, 90), recall{dyn.Done, 3, 7, usualClocks, "00"})
	b.chip.Write(reg.GCR, 0)
	check("every context", b.recall(90, 90), recall{dyn.Done, 2, 6, usualClocks, "ZA"})
	b.chip.Write(reg.GCR, 1)
	b.recall(90, 90)
	b.restore([]byte("Az"), []byte("XY"))
	check("a changed memory", b.recall(90, 90), recall{dyn.Done, 2, 2, usualClocks, "XY"})
	b.restore([]byte("Az"))
	check("fewer neurons", b.recall(90, 90), recall{dyn.Done, 1, 1, usualClocks, "Az"})
	b.restore([]byte("zz"), []byte("AA"), []byte("AA"))
	check("duplicates", b.recall(80, 80), recall{dyn.Done | dyn.Unsure, 2, 2, usualClocks, "AA"})
	b.chip.Write(reg.FORGET, 0)
	check("forgotten", b.recall(90, 90), nothing)
}

func TestBorder(t *testing.T) {
	b := newBoard(t, 1).restore([]byte{10, 7}, []byte{110, 7})
	if r := b.recall(60, 200); r.flags != dyn.Done|dyn.Unsure || r.nid == 0 {
		t.Errorf("got %+v", r)
	}
	b.Write(dyn.MULT, dyn.Exact)
	if r := b.recall(60, 200); r.flags != dyn.Done|dyn.Unsure || r.nid != 1 || r.out != string([]byte{60, 7}) {
		t.Errorf("with exact products: got %+v", r)
	}
}

func TestTimeSettings(t *testing.T) {
	b := newBoard(t, 1).restore([]byte{0, 0}, []byte{51, 51})
	b.Write(dyn.TAU, 100)
	b.Write(dyn.TIMEOUT, 100)
	left := byte(math.Round(51 + 200/math.E))
	if r, want := b.recall(251, 251), (recall{dyn.Done | dyn.TimedOut, 2, 2, 100, string([]byte{left, left})}); r != want {
		t.Errorf("cut off after one time constant: got %+v, want %+v", r, want)
	}
	b.Write(dyn.TAU, 50_000)
	b.Write(dyn.TIMEOUT, 0)
	if r := b.recall(251, 251); r.flags != dyn.Done || r.clocks != 0xFFFF {
		t.Errorf("a long run: got %+v", r)
	}

	// The paper's Fig. 3: at g = 0.01 and K = 1e3 it takes 4.7e24 s, from 0.7 or a byte near it.
	b.Write(dyn.MODE, dyn.NoGainControl)
	b.Write(dyn.WIDTH, 256)
	if r := b.recall(179, 229); !r.flags.Has(dyn.TimedOut) || r.out != string([]byte{179, 229}) {
		t.Errorf("on the paper's clock: got %+v", r)
	}
	b.Write(dyn.LOGK, 32)
	if r := b.recall(179, 229); r.flags != dyn.Done || r.out != string([]byte{51, 51}) || math.Abs(float64(r.clocks)/(4.7e-5*27e6)-1) > 0.15 {
		t.Errorf("with K = 1e32: got %+v", r)
	}
}

func TestTable1NeedsNulling(t *testing.T) {
	var memories [][]byte
	for i := range 64 {
		memories = append(memories, []byte{byte(i % 8 * 36), byte(i / 8 * 36)})
	}
	b := newBoard(t, 1).restore(memories...)
	b.Write(dyn.MULT, dyn.Table1)
	want := string([]byte{216, 216})
	if r := b.recall(210, 220); r.out != want {
		t.Errorf("with nulling: got %+v", r)
	}
	b.Write(dyn.MODE, dyn.NoNulling)
	if r := b.recall(210, 220); r.out == want {
		t.Errorf("without nulling the offset does not show: got %+v", r)
	}
}

func TestRefusals(t *testing.T) {
	for a, value := range map[reg.Address]uint16{dyn.WIDTH: 0, dyn.TAU: 0, dyn.LOGK: 101, dyn.MULT: 3, dyn.MODE: 4} {
		b := newBoard(t, 1).restore([]byte{1})
		b.Write(a, value)
		if r := b.recall(2); r.flags != dyn.Done|dyn.Nothing|dyn.BadSetting || r.cat != 0xFFFF {
			t.Errorf("%s = %d: got %+v", bus.Name(a, reg.Write), value, r)
		}
	}
	b := newBoard(t, 129).restore(slices.Repeat([][]byte{{1}}, dyn.MaxNeurons+1)...)
	if r := b.recall(2); r.flags != dyn.Done|dyn.Nothing|dyn.TooMany {
		t.Errorf("too many neurons: got %+v", r)
	}
}

func TestLongIdentifier(t *testing.T) {
	const before = 0x10002
	b := newBoard(t, 65)
	b.chip.Write(reg.NSR, reg.ModeSR)
	for range before {
		b.chip.Write(reg.CAT, 1)
	}
	b.chip.Write(reg.NSR, 0)
	b.chip.Write(reg.GCR, 2)
	b.learn(4, 50)
	if r := b.recall(40); r.nid != 3 || r.cat != 4 || !bytes.Equal([]byte(r.out), []byte{50}) {
		t.Errorf("got %+v", r)
	}
	b.expect(t, dyn.NIDHI, 1)
}
