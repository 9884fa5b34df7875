package chip_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/neuron"
	. "github.com/nmsim/nmsim/registers" //nolint:revive // commands read like the datasheet
)

// clusters makes vectors that lie close to a few smooth centres. Many are equally far from a query.
type clusters struct {
	random  *rand.Rand
	centres [][MaxLength]byte
}

func newClusters(random *rand.Rand, centres int) *clusters {
	c := &clusters{random, make([][MaxLength]byte, centres)}
	for i := range c.centres {
		level := 0
		for j := range MaxLength {
			if j%16 == 0 {
				level = random.IntN(240)
			}
			c.centres[i][j] = byte(level)
		}
	}
	return c
}

// vector moves whole stretches of a centre one way, which makes a bound as close as it can be.
func (c *clusters) vector(length int) []byte {
	v := slices.Clone(c.centres[c.random.IntN(len(c.centres))][:length])
	for range c.random.IntN(4) {
		lo := c.random.IntN(length)
		stretch, by := v[lo:min(length, lo+[]int{1, 8, 64, 256}[c.random.IntN(4)])], byte(1+c.random.IntN(5))
		for i := range stretch {
			stretch[i] += by
		}
	}
	return v
}

// A clusteredDuel keeps mostly to one length and one context, as pruning needs.
type clusteredDuel struct {
	*duel
	*clusters
	usualLength int
	usualGCR    uint16
}

func (d *clusteredDuel) roll(n int) int { return d.duel.random.IntN(n) }

func (d *clusteredDuel) category() uint16 { return uint16(1 + d.roll(4)) }

func (d *clusteredDuel) restore(neurons int) {
	for range neurons {
		d.write(NCR, pick(d.duel, d.usualGCR, d.usualGCR, d.usualGCR, 2, d.usualGCR^NormLsup))
		d.writeBytes(COMP, d.clusters.vector(d.usualLength))
		d.write(AIF, uint16(d.roll(pick(d.duel, 8, 30, 8*d.usualLength))))
		d.write(CAT, d.category()|pick[uint16](d.duel, 0, 0, 0, Degenerated))
	}
	d.write(NSR, pick[uint16](d.duel, 0, ModeKNN))
}

func (d *clusteredDuel) query(length int) {
	v := d.clusters.vector(length)
	d.writeBytes(COMP, v[:length-1])
	d.lookAtSome()
	d.write(LCOMP, uint16(v[length-1]))
	d.lookAtSome()
}

func (d *clusteredDuel) lookAtSome() {
	for range 4 {
		d.look(1 + d.roll(d.fast.Size()))
	}
}

func (d *clusteredDuel) answers(count int) {
	for range count {
		done := !slices.ContainsFunc(d.slow.neurons, func(n literalNeuron) bool { return n.pending })
		d.read(DIST)
		d.read(CAT)
		d.read(NID)
		if done {
			return
		}
	}
}

func (d *clusteredDuel) step() {
	d.query(d.usualLength)
	switch roll := d.roll(100); {
	case roll < 25:
		d.answers(d.roll(3))
		d.write(CAT, pick(d.duel, d.category(), d.category(), 0))
	case roll < 55:
		d.answers(1 + d.roll(12))
	case roll < 57:
		d.answers(d.fast.Size() + 1)
	case roll < 65:
		for range d.roll(12) {
			d.read(pick(d.duel, DIST, DIST, DIST, CAT, NID))
		}
	case roll < 68:
		d.read(DIST)
		d.write(TESTCOMP, uint16(d.roll(256)))
		d.read(CAT)
		d.answers(3)
	case roll < 78:
		d.write(NSR, pick[uint16](d.duel, 0, ModeKNN))
	case roll < 88:
		d.write(GCR, pick(d.duel, 2, 2, 3, 0, NormLsup, d.usualGCR^NormLsup))
		d.query(pick(d.duel, d.usualLength, d.usualLength, 2+d.roll(MaxLength-1)))
		d.answers(2)
	case roll < 91:
		d.write(NSR, ModeSR)
		if d.roll(2) == 0 {
			d.write(RESETCHAIN, 0)
		}
		d.restore(d.roll(30))
	case roll < 92:
		d.uncommit(1 + d.roll(10))
	case roll < 94:
		d.fork()
	case roll < 95:
		d.lookAtAll()
	default:
		d.duel.step()
		d.write(NSR, uint16(d.slow.mode&ModeKNN))
	}
	d.lookAtSome()
	d.write(GCR, d.usualGCR)
}

// uncommit frees the last neurons, which keep their distances.
func (d *clusteredDuel) uncommit(neurons int) {
	mode := d.slow.mode
	d.write(NSR, ModeSR)
	d.write(RESETCHAIN, 0)
	first := max(0, d.fast.Committed()-neurons)
	for range first {
		d.read(CAT)
	}
	d.write(CAT, 0)
	d.write(NSR, uint16(mode))
	for id := first + 1; id <= min(first+neurons, d.fast.Size()); id++ {
		d.look(id)
	}
}

// fork goes on with a clone or with the original, and spoils the other.
func (d *clusteredDuel) fork() {
	spoilt := d.fast.Clone()
	if d.roll(2) == 0 {
		d.fast, spoilt = spoilt, d.fast
		d.adopt(d.fast)
	}
	for range 3 {
		spoilt.Broadcast(d.bytes(d.usualLength))
		spoilt.Write(CAT, 9)
	}
	spoilt.Write(TESTCOMP, 200)
	spoilt.Broadcast(d.bytes(d.usualLength))
	spoilt.Write(FORGET, 0)
	d.read(NSR)
	d.answers(2)
}

func TestPrunedChainEqualsLiteralOne(t *testing.T) {
	small := Part{Name: "small", Neurons: 150, Length: 256, Clock: MHz}
	chains := []struct {
		part                       Part
		chips, filled, steps, runs int
		lengths                    []int
	}{
		{small, 1, 20, 300, 24, []int{256, 8, 31, 32, 33, 64, 100, 255}},
		{CM1K, 3, 2030, 150, 4, []int{40, 64}},
	}
	eachKernel(t, func(t *testing.T, k neuron.Kernel) {
		for _, c := range chains {
			for seed := range c.runs {
				t.Run(fmt.Sprintf("%s/%d", c.part.Name, seed), func(t *testing.T) {
					d := &clusteredDuel{duel: newDuel(t, c.part, c.chips, k, uint64(seed))}
					d.clusters, d.usualLength = newClusters(d.duel.random, 2+c.filled/40), c.lengths[seed/2%len(c.lengths)]
					d.usualGCR = []uint16{1, 1, 1 | NormLsup}[seed%3]
					d.write(NSR, ModeSR)
					d.restore(c.filled)
					d.write(GCR, d.usualGCR)
					pruning := 0
					for range c.steps {
						d.fast.Chain().PruneEagerly()
						if d.fast.Chain().Pruning() {
							pruning++
						}
						d.step()
					}
					d.lookAtAll()
					if pruning < c.steps/2 {
						t.Errorf("it was pruning in only %d of %d steps", pruning, c.steps)
					}
				})
			}
		}
	})
}

// The literal model denies no assumption, so this holds a pruned chain against a plain one.
func TestPrunedChainLearnsAlikeWithAssumptionsDenied(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	vector := newClusters(random, 300).vector
	plain, _ := chip.New(NM500, 1)
	pruned := plain.Clone()
	pruned.Chain().PruneEagerly()
	plain.Deny(chip.Deniable)
	pruned.Deny(chip.Deniable)
	for range 500 {
		v, category := vector(MaxLength), uint16(1+random.IntN(2))
		for _, c := range []*chip.Chip{plain, pruned} {
			c.Write(MAXIF, uint16(v[0])*100)
			c.Broadcast(v)
			c.Write(CAT, category)
		}
	}
	for id := 1; id <= plain.Size(); id++ {
		want, _ := plain.Neuron(id)
		if got, _ := pruned.Neuron(id); got != want {
			t.Fatalf("neuron %d:\n got %+v\nwant %+v", id, got, want)
		}
	}
}

func filledWith(chips int, vector func(int) []byte) *chip.Chip {
	c, _ := chip.New(CM1K, chips)
	c.Write(NSR, ModeSR)
	for range c.Size() {
		c.WriteBytes(COMP, vector(MaxLength))
		c.Write(CAT, 1)
	}
	c.Write(NSR, ModeKNN)
	return c
}

func TestPrunedChainAnswersAlikeOnEveryCore(t *testing.T) {
	vector := newClusters(rand.New(rand.NewPCG(1, 2)), 500).vector
	plain := filledWith(130, vector)
	pruned := plain.Clone()
	pruned.Chain().PruneEagerly()
	for _, mode := range []uint16{ModeKNN, ModeKNN, 0} {
		query := vector(MaxLength)
		for _, c := range []*chip.Chip{plain, pruned} {
			c.Write(NSR, mode)
			c.Broadcast(query)
		}
		for _, a := range slices.Repeat([]Address{DIST, CAT, NID}, 20) {
			if got, want := pruned.Read(a), plain.Read(a); got != want {
				t.Fatalf("in mode %d, register %d reads %d, want %d", mode, a, got, want)
			}
		}
	}
}

func TestPruningIsOnOnlyWhereItPays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	clustered, noise := newClusters(random, 500).vector, func(length int) []byte {
		v := make([]byte, length)
		for i := range v {
			v[i] = byte(random.Int())
		}
		return v
	}
	prunesAfter := func(c *chip.Chip, queries int, vector func(int) []byte, answers int) bool {
		for range queries {
			c.Broadcast(vector(MaxLength))
			for range answers {
				c.Read(DIST)
				c.Read(CAT)
			}
		}
		return c.Chain().Pruning()
	}
	long := filledWith(8, clustered)
	for _, c := range []struct {
		name      string
		got, want bool
	}{
		{"a few queries", prunesAfter(long, 10, clustered, 1), false},
		{"many queries", prunesAfter(long, 300, clustered, 1), true},
		{"ten answers to each", prunesAfter(long, 100, clustered, 10), true},
		{"hundreds of answers to each", prunesAfter(long, 30, clustered, 300), false},
		{"one answer again", prunesAfter(long, 600, clustered, 1), true},
		{"the trial on clusters", prunesAfter(filledWith(8, clustered), 256, clustered, 1), true},
		{"the trial on random bytes", prunesAfter(filledWith(8, noise), 256, noise, 1), false},
		{"one chip", prunesAfter(filledWith(1, clustered), 2100, clustered, 1), false},
	} {
		if c.got != c.want {
			t.Errorf("%s: pruning is %v", c.name, c.got)
		}
	}
}

func TestPruningTakesLittleMemory(t *testing.T) {
	vector := newClusters(rand.New(rand.NewPCG(1, 2)), 500).vector
	c := filledWith(64, vector)
	c.Chain().PruneEagerly()
	if each := allocated(func() { c.Broadcast(vector(MaxLength)) }) / 65536; each > 64 || !c.Chain().Pruning() {
		t.Errorf("pruning is %v, and took %d bytes a neuron", c.Chain().Pruning(), each)
	}
	query := vector(MaxLength)
	small := filledWith(4, vector)
	small.Chain().PruneEagerly()
	if testing.AllocsPerRun(10, func() { small.Broadcast(query); small.Read(DIST); small.Read(CAT) }) != 0 {
		t.Error("a pruned query allocates")
	}

	blank, _ := chip.New(CM1K, 64)
	blank.Write(NSR, ModeSR)
	blank.Write(TESTCAT, 1)
	blank.Write(NSR, 0)
	blank.Chain().PruneEagerly()
	if blank.Broadcast(query); blank.Chain().Pruning() {
		t.Error("neurons that had no memory were given some")
	}
}
