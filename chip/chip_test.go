package chip_test

import (
	"bytes"
	"testing"

	"github.com/nmsim/nmsim/chip"
	. "github.com/nmsim/nmsim/registers" //nolint:revive // commands read like the datasheet
)

// taught gives a chip with one neuron, of category 1.
func taught(vector ...byte) *chip.Chip {
	c, _ := chip.New(NM500, 1)
	c.Broadcast(vector)
	c.Write(CAT, 1)
	return c
}

func TestWriteCATSearchesForTheNewNeuronsField(t *testing.T) {
	c := taught(10)
	c.Broadcast([]byte{35})
	if e := c.Do(Write, CAT, 2); e.Bus != 25 || !e.Facts.Has(Searched) {
		t.Errorf("got %d on the bus, with facts %b", e.Bus, e.Facts)
	}
}

func TestDenyReplacesWhatWasDenied(t *testing.T) {
	c := taught(10)
	c.Deny(AIFFloor)
	c.Deny(BornDegenerated | IndexWraps)
	if got := c.Denied(); got != BornDegenerated {
		t.Errorf("got %v", got)
	}
}

func TestIndexRestsOnAnAssumptionUntilItIsSet(t *testing.T) {
	c := taught(10)
	c.Write(INDEXCOMP, 1)
	c.Write(NSR, 0)
	before := c.Do(Write, COMP, 1).Assumed
	c.Write(INDEXCOMP, 0)
	if after := c.Do(Write, COMP, 1).Assumed; before != NSRZeroesIndex || after != 0 {
		t.Errorf("got %q, and then %q", before, after)
	}
}

func TestStatusRestsOnAnAssumptionUntilAComponentClearsIt(t *testing.T) {
	c := taught(10)
	before := c.Do(Read, NSR, 0).Assumed
	c.Write(COMP, 1)
	if after := c.Do(Read, NSR, 0).Assumed; before != CatKeepsStatus || after != 0 {
		t.Errorf("got %q, and then %q", before, after)
	}
}

func TestQueuedComponentsTakeEffectBeforeAnythingSeesTheChip(t *testing.T) {
	for name, seesThem := range map[string]func(*chip.Chip) bool{
		"Clock":    func(c *chip.Chip) bool { return c.Clock() == 2 },
		"Commands": func(c *chip.Chip) bool { return c.Commands() == 2 },
		"Status":   func(c *chip.Chip) bool { return c.Status() == Unknown },
		"Clone":    func(c *chip.Chip) bool { return c.Clone().Clock() == 2 },
		"Neuron":   func(c *chip.Chip) bool { ready, _ := c.Neuron(2); return ready.Memory[1] == 2 },
		"Write": func(c *chip.Chip) bool {
			c.Write(COMP, 3)
			c.Write(LCOMP, 4)
			return bytes.Equal(c.LastVector(), []byte{1, 2, 3, 4})
		},
	} {
		c := taught(10)
		c.Broadcast([]byte{10})
		c.ZeroCounts()
		c.Queue(1)
		c.Queue(2)
		if !seesThem(c) {
			t.Errorf("%s missed the queued components", name)
		}
	}
}
