package chip_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// filled has short random vectors, and categories up to that one.
func filled(chips, categories int) *chip.Chip {
	c, _ := chip.New(registers.CM1K, chips)
	random := rand.New(rand.NewPCG(1, 1))
	c.Write(registers.NSR, registers.ModeSR)
	for range c.Size() {
		c.WriteBytes(registers.COMP, []byte{byte(random.Int()), byte(random.Int())})
		c.Write(registers.CAT, uint16(1+random.IntN(categories)))
	}
	c.Write(registers.NSR, registers.ModeKNN)
	return c
}

func TestLongestChainCostsLittleUntilItFills(t *testing.T) {
	used := allocated(func() {
		c, _ := chip.New(registers.CM1K, registers.CM1K.MaxChips())
		c.Write(registers.NSR, registers.ModeSR)
		c.WriteBytes(registers.TESTCOMP, make([]byte, 256))
		c.Write(registers.TESTCAT, 9)
		if last, _ := c.Neuron(c.Size()); last.State != registers.Committed || last.CAT != 9 {
			t.Errorf("the last neuron is %v, with category %d", last.State, last.CAT)
		}
	})
	if used > 2<<20 {
		t.Errorf("it took %d bytes", used)
	}
}

func TestMemoryIsWithinAQuarterOfTheNeuronsOwn(t *testing.T) {
	if each := allocated(func() { filled(64, 100).Broadcast([]byte{1, 2}) }) / 65536; each > 320 {
		t.Errorf("a neuron takes %d bytes", each)
	}
}

func TestResetReusesMemoryButNotAClones(t *testing.T) {
	c := filled(1, 5)
	before, _ := c.Neuron(7)
	twin := c.Clone()
	c.Reset()
	if after, _ := twin.Neuron(7); after != before {
		t.Errorf("the clone's neuron became %+v", after)
	}
	c.Broadcast([]byte{1})
	if used := allocated(func() { c.Reset(); c.Broadcast([]byte{1}) }); used > 64<<10 {
		t.Errorf("a reset and a vector took %d bytes", used)
	}
}

func TestClockNeverWraps(t *testing.T) {
	c, _ := chip.New(registers.NM500, 1)
	for range 3 {
		before := c.Clock()
		c.Idle(math.MaxUint64)
		if c.Read(registers.NSR); c.Clock() <= before {
			t.Fatalf("the clock went from %d to %d", before, c.Clock())
		}
	}
}

// BenchmarkEveryAnswer would show quadratic work as a cost an answer that grows with the chain.
func BenchmarkEveryAnswer(b *testing.B) {
	for _, chips := range []int{1, 100, 1000} {
		for name, categories := range map[string]int{"distinct": 30000, "ties": 2} {
			b.Run(registers.CM1K.Describe(chips)+"/"+name, func(b *testing.B) {
				c, readouts := filled(chips, categories), 0
				for ; b.Loop(); readouts++ {
					c.Broadcast([]byte{7, 9})
					for c.Read(registers.DIST) != registers.Undriven {
						c.Read(registers.CAT)
						c.Read(registers.NID)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(readouts*c.Size()), "ns/neuron")
			})
		}
	}
}
