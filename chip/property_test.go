package chip_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/neuron"
	. "github.com/nmsim/nmsim/registers" //nolint:revive // commands read like the datasheet
)

// A duel sends each command to the fast model and the literal one, and compares them.
type duel struct {
	t        *testing.T
	random   *rand.Rand
	fast     *chip.Chip
	slow     *literal
	observed bool
	last     Event
}

func newDuel(t *testing.T, part Part, chips int, k neuron.Kernel, seed uint64) *duel {
	t.Helper()
	fast, err := chip.New(part, chips, chip.WithKernel(k))
	if err != nil {
		t.Fatal(err)
	}
	d := &duel{t: t, random: rand.New(rand.NewPCG(seed, 1)), slow: newLiteral(part, chips), observed: seed%2 == 0}
	d.adopt(fast)
	return d
}

func (d *duel) adopt(fast *chip.Chip) {
	d.fast = fast
	if d.observed {
		fast.Observe(func(e *Event) { d.last = *e })
	}
}

func (d *duel) compare(op Op, a Address, got, want uint16) {
	d.t.Helper()
	if got != want || d.fast.Clock() != d.slow.clock || d.fast.Status() != d.slow.status {
		d.t.Fatalf("%v %s: got %d at clock %d, %v; want %d at clock %d, %v",
			op, bus.Name(a, op), got, d.fast.Clock(), d.fast.Status(), want, d.slow.clock, d.slow.status)
	}
	if !d.observed {
		return
	}
	if op == Write && d.last.Mode&ModeSR == 0 {
		if a == LCOMP && d.last.FiredAND != d.slow.firedAND || a == CAT && d.last.Facts.Has(Searched) && d.last.Bus != d.slow.searched {
			d.t.Fatalf("%s: %d on the bus and %d fired; want %d, %d", bus.Name(a, op), d.last.Bus, d.last.FiredAND, d.slow.searched, d.slow.firedAND)
		}
	}
	compared := DegenerateAtMINIF | OwnCategoryLimitsAIF | BornDegenerated | AIFFloor
	if op == Read && (a == DIST || a == CAT) && d.slow.standing {
		compared |= FlagOrdersAnswers | SkippedTies
	}
	if got, want := d.last.Assumed&compared, d.slow.assumed&compared; got != want {
		d.t.Fatalf("%v %s: assumed %q, want %q", op, bus.Name(a, op), got, want)
	}
	if facts := d.last.Facts &^ Searched; facts != d.slow.facts || facts.Has(MixedPending) && d.last.Nearest != d.slow.nearest {
		d.t.Fatalf("%v %s: facts %010b, nearest %d; want %010b, %d", op, bus.Name(a, op), facts, d.last.Nearest, d.slow.facts, d.slow.nearest)
	}
}

func (d *duel) write(a Address, v uint16) {
	d.fast.Write(a, v)
	d.slow.write(a, v)
	d.compare(Write, a, 0, 0)
}

func (d *duel) read(a Address) { d.compare(Read, a, d.fast.Read(a), d.slow.read(a)) }

func (d *duel) writeBytes(a Address, values []byte) {
	d.fast.WriteBytes(a, values)
	var facts Facts
	for _, v := range values {
		d.slow.write(a, uint16(v))
		facts |= d.slow.facts
	}
	if d.last.Burst != nil {
		d.slow.facts = facts
	}
	d.compare(Write, a, 0, 0)
}

func (d *duel) readBytes(a Address, count int) {
	got := make([]byte, count)
	d.fast.ReadBytes(a, got)
	var facts Facts
	for i, b := range got {
		if want := byte(d.slow.read(a)); b != want {
			d.t.Fatalf("byte %d of a burst on %s is %d, want %d", i, bus.Name(a, Read), b, want)
		}
		facts |= d.slow.facts
	}
	if d.last.Burst != nil {
		d.slow.facts = facts
	}
	d.compare(Read, a, 0, 0)
}

func (d *duel) look(id int) {
	d.t.Helper()
	if got, _ := d.fast.Neuron(id); got != d.slow.look(id) {
		d.t.Fatalf("neuron %d:\n got %+v\nwant %+v", id, got, d.slow.look(id))
	}
}

func (d *duel) lookAtAll() {
	for id := 1; id <= d.fast.Size(); id++ {
		d.look(id)
	}
}

func pick[T any](d *duel, choices ...T) T { return choices[d.random.IntN(len(choices))] }

// bytes come from a narrow range or a wide one, so that both ties and large distances occur.
func (d *duel) bytes(count int) []byte {
	values, spread := make([]byte, count), pick(d, 2, 4, 16, 256)
	for i := range values {
		values[i] = byte(d.random.IntN(spread))
	}
	return values
}

func (d *duel) word() uint16 {
	return pick(d, 0, 1, 1, 2, 3, 5, 6, 40, 0x81, 0x80, 0x7FFF, 0x8000, 0x8001, 0x8002, 0xFFFF, uint16(d.random.Uint32()))
}

func (d *duel) length() int { return pick(d, 1, 2, 2, 3, 9, 1+d.random.IntN(20), 1+d.random.IntN(300)) }

func (d *duel) vector(length int) {
	values := d.bytes(length)
	if length > 1 {
		d.writeBytes(COMP, values[:length-1])
	}
	d.write(LCOMP, uint16(values[length-1]))
}

func (d *duel) restore(neurons, length int) {
	d.write(NSR, ModeSR)
	for range neurons {
		d.write(NCR, pick[uint16](d, 1, 1, 1, 2, 0x81))
		d.writeBytes(COMP, d.bytes(length))
		d.write(AIF, pick(d, 0x4000, 20, d.word()))
		d.write(CAT, d.word()|uint16(1+d.random.IntN(3)))
	}
	d.write(NSR, 0)
}

func (d *duel) step() {
	switch roll := d.random.IntN(100); {
	case roll < 15:
		d.vector(d.length())
		d.write(CAT, d.word())
	case roll < 35:
		d.vector(d.length())
		for range d.random.IntN(40) {
			d.read(pick(d, DIST, DIST, CAT, CAT, NID))
		}
	case roll < 50:
		d.read(Address(d.random.IntN(18)))
	case roll < 65:
		if a := Address(d.random.IntN(18)); a != FORGET && a != TESTCAT || d.random.IntN(8) == 0 {
			d.write(a, d.word())
		}
	case roll < 72:
		d.writeBytes(pick(d, COMP, COMP, COMP, TESTCOMP, LCOMP), d.bytes(d.length()%40+1))
	case roll < 75:
		d.readBytes(pick(d, COMP, CAT), d.length())
	case roll < 80:
		d.write(INDEXCOMP, uint16(d.random.IntN(300)))
	case roll < 88:
		d.write(NSR, pick[uint16](d, 0, 0, 0, ModeKNN, ModeKNN, ModeSR))
	case roll < 95:
		d.write(GCR, pick[uint16](d, 1, 1, 1, 2, 0, 0x80, 0x81))
	case roll < 98:
		d.restore(d.random.IntN(40), d.length()%12+1)
	case roll < 99:
		original := d.fast
		d.adopt(original.Clone())
		original.Broadcast(d.bytes(9))
		original.Read(DIST)
		original.Write(CAT, 9)
		original.Write(NSR, ModeSR)
		original.WriteBytes(TESTCOMP, d.bytes(9))
	case d.random.IntN(4) == 0:
		d.fast.Reset()
		d.slow.reset()
	}
	d.look(1 + d.random.IntN(d.fast.Size()))
	d.look(min(d.fast.Size(), 1+d.random.IntN(d.fast.Committed()+1)))
}

func eachKernel(t *testing.T, test func(*testing.T, neuron.Kernel)) {
	for _, k := range neuron.Kernels() {
		t.Run(k.String(), func(t *testing.T) {
			t.Parallel()
			test(t, k)
		})
	}
}

func TestFastModelEqualsLiteralOne(t *testing.T) {
	tiny := Part{Name: "tiny", Neurons: 37, Length: 256, Clock: MHz}
	chains := []struct {
		part                Part
		chips, filled, runs int
	}{{tiny, 1, 0, 40}, {Curie, 1, 100, 10}, {NM500, 1, 0, 4}, {CM1K, 4, 3300, 2}}
	eachKernel(t, func(t *testing.T, k neuron.Kernel) {
		for _, c := range chains {
			for seed := range uint64(c.runs) {
				t.Run(fmt.Sprintf("%s/%d", c.part.Name, seed), func(t *testing.T) {
					d := newDuel(t, c.part, c.chips, k, seed)
					d.restore(c.filled, 3)
					for range 500 {
						if seed%4 >= 2 {
							d.fast.Chain().PruneEagerly()
						}
						d.step()
					}
					d.lookAtAll()
				})
			}
		}
	})
}

func TestEveryLengthAndStart(t *testing.T) {
	eachKernel(t, func(t *testing.T, k neuron.Kernel) {
		d := newDuel(t, Part{Name: "tiny", Neurons: 50, Length: 256, Clock: MHz}, 1, k, 1)
		d.restore(45, 256)
		for length := 1; length <= 256; length++ {
			for _, gcr := range []uint16{1, 0x80} {
				d.write(GCR, gcr)
				d.vector(length)
				d.lookAtAll()
				d.write(INDEXCOMP, uint16(256-length))
				d.vector(1 + d.random.IntN(length))
				d.lookAtAll()
			}
		}
	})
}

// The largest key, distance 0xFFFF with word 0xFFFF, reads like no answer but has an identifier.
func TestAnswerThatLooksLikeNone(t *testing.T) {
	eachKernel(t, func(t *testing.T, k neuron.Kernel) {
		d := newDuel(t, NM500, 1, k, 0)
		d.write(NSR, ModeSR)
		d.write(CAT, 0xFFFF)
		d.write(NSR, ModeKNN)
		d.write(COMP, 255)
		for range 256 {
			d.write(INDEXCOMP, 1)
			d.write(COMP, 255)
		}
		d.write(LCOMP, 0)
		if n, _ := d.fast.Neuron(1); n.Distance != 0xFFFF {
			t.Fatalf("distance %d, want 0xFFFF", n.Distance)
		}
		for _, a := range []Address{DIST, CAT, NID, DIST, CAT, NID} {
			d.read(a)
		}
	})
}

func TestLongChainAnswersAlikeOnEveryCore(t *testing.T) {
	d := newDuel(t, CM1K, 34, neuron.Kernels()[0], 0)
	d.slow.each(func(n *literalNeuron) {
		copy(n.Memory[:], d.bytes(256))
		n.CAT, n.fresh = uint16(1+d.random.IntN(50)), 256
	})
	d.fast.Write(NSR, ModeSR)
	d.slow.each(func(n *literalNeuron) {
		d.fast.WriteBytes(COMP, n.Memory[:])
		d.fast.Write(CAT, n.CAT)
	})
	d.fast.Write(NSR, 0)
	d.fast.ZeroCounts()
	d.vector(256)
	for range 30 {
		d.read(DIST)
		d.read(CAT)
		d.read(NID)
	}
}
