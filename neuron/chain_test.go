package neuron_test

import (
	"testing"

	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
)

func newChain(size int) *neuron.Chain { return neuron.NewChain(size, 8, neuron.Kernels()[0]) }

func send(c *neuron.Chain, vector ...byte) {
	last := len(vector) - 1
	c.FeedAll(vector[:last])
	c.Fire(vector[last], false)
}

func teach(c *neuron.Chain, category uint16, vector ...byte) {
	send(c, vector...)
	c.Learn(category, registers.DefaultMINIF, registers.DefaultMAXIF, 0)
}

// store writes neuron n's memory from an index on.
func store(c *neuron.Chain, n, index int, components ...byte) {
	c.Silence()
	c.SetIndex(index)
	c.Store(n, components)
	c.SetIndex(0)
}

func TestCloneAndOriginalKeepTheirOwnMemory(t *testing.T) {
	for writer, name := range []string{"original", "clone"} {
		c := newChain(4)
		teach(c, 1, 10)
		both := []*neuron.Chain{c, c.Clone()}
		store(both[writer], 0, 0, 99)
		if own, other := both[writer].Look(0).Memory[0], both[1-writer].Look(0).Memory[0]; own != 99 || other != 10 {
			t.Errorf("the %s wrote 99 over 10: it holds %d, and the other %d", name, own, other)
		}
	}
}

func TestCloneAndOriginalKeepTheirOwnAnswers(t *testing.T) {
	// The two neurons that answer lie on different pages.
	const last = 1024
	c := newChain(2048)
	for n := range last + 1 {
		c.SetCAT(n, uint16(n+1))
	}
	store(c, last, 0, 50)
	ask := func(c *neuron.Chain, component byte) {
		send(c, component)
		c.Select()
		c.Answer()
	}
	ask(c, 0)
	twin := c.Clone()
	ask(twin, 50)
	for chain, want := range map[*neuron.Chain]uint32{c: 1, twin: last + 1} {
		if id, neurons := chain.Identifier(); id != want || neurons != 1 {
			t.Errorf("got identifier %d from %d neurons, want %d from one", id, neurons, want)
		}
	}
}

func TestNewNeuronsField(t *testing.T) {
	const own, born, floor = registers.OwnCategoryLimitsAIF, registers.BornDegenerated, registers.AIFFloor
	for name, c := range map[string]struct {
		component       byte
		category        uint16
		denied, assumed registers.Assumptions
		aif, word       uint16
	}{
		"just beyond MINIF":       {13, 2, 0, 0, 3, 2},
		"at MINIF":                {12, 2, 0, born, 2, 0x8002},
		"within MINIF":            {11, 2, 0, born | floor, 2, 0x8002},
		"within MINIF, denied":    {11, 2, born | floor, born | floor, 1, 2},
		"near its own":            {30, 1, 0, own, 20, 1},
		"near its own, denied":    {30, 1, own, own, 100, 1},
		"further away than MAXIF": {200, 2, 0, 0, 100, 2},
		"on one out of context":   {50, 2, 0, 0, 40, 2},
	} {
		chain := newChain(4)
		// The first neuron is in another context, so it must limit no field.
		chain.SetGCR(2)
		teach(chain, 9, 50)
		chain.SetGCR(1)
		teach(chain, 1, 10)
		chain.SetAIF(1, 2)
		send(chain, c.component)
		lesson := chain.Learn(c.category, 2, 100, c.denied)
		if !lesson.Committed || lesson.Assumed != c.assumed || chain.AIF(2) != c.aif || chain.CAT(2) != c.word {
			t.Errorf("%s: got AIF %d and CAT 0x%X, from %+v", name, chain.AIF(2), chain.CAT(2), lesson)
		}
	}
}

func TestBytesAreUnwrittenFromTheFirstGapOn(t *testing.T) {
	for index, want := range map[int]bool{2: false, 3: true} {
		c := newChain(4)
		store(c, 0, 0, 1, 1)
		store(c, 0, index, 1, 1)
		if got := c.Leftovers(0, 0, 4).Unwritten; got != want {
			t.Errorf("two bytes, and two more from index %d: unwritten is %v", index, got)
		}
	}
}

func TestVectorMeetsOnlyTheLeftoversThatItReaches(t *testing.T) {
	c := newChain(4)
	teach(c, 1, 9, 9)
	c.Forget()
	teach(c, 1, 1)
	expect := func(length int, want neuron.Leftovers) {
		t.Helper()
		send(c, make([]byte, length)...)
		if got := c.LeftoversMet(); got != want {
			t.Errorf("a vector of length %d met %+v, want %+v", length, got, want)
		}
	}
	expect(1, neuron.Leftovers{})
	expect(2, neuron.Leftovers{Stale: true})
	expect(3, neuron.Leftovers{Stale: true, Unwritten: true})
	// What the chain has summed up about a neuron must not outlast a write to it.
	store(c, 0, 0, 1, 2, 3)
	expect(3, neuron.Leftovers{})
}
