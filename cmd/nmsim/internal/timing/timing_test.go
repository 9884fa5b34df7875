package timing_test

import (
	"slices"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/timing"
	"github.com/nmsim/nmsim/registers"
)

func verify(t *testing.T, part registers.Part, tamper registers.Observer) map[timing.Verdict][]string {
	t.Helper()
	rows, err := timing.Verify(part, func(chips int) (*chip.Chip, error) {
		c, err := chip.New(part, chips)
		c.Observe(tamper)
		return c, err
	})
	if err != nil {
		t.Fatal(err)
	}
	operations := map[timing.Verdict][]string{}
	for _, row := range rows {
		operations[row.Verdict] = append(operations[row.Verdict], row.Operation)
	}
	return operations
}

func TestModelAgreesWithTheDatasheet(t *testing.T) {
	for _, part := range registers.Parts() {
		got := verify(t, part, func(*registers.Event) {})
		if got[timing.Differs] != nil || len(got[timing.Contradicted]) != 3 || len(got[timing.Agrees]) < 16 {
			t.Errorf("%s: %v", part.Name, got)
		}
	}
}

// The pins animate the chip's event, so changing that makes a chip whose RDY really is late.
func TestChipWithAWrongLatencyIsCaught(t *testing.T) {
	for slow, want := range map[registers.Address][]string{
		// One clock more would even match the datasheet's own total for a best match.
		registers.DIST: {"Read DIST", "Best match, L+3+37", "K = 3 of 128 neurons"},
		registers.AIF:  {"The 19 accesses in Save/Restore mode, 1 each", "Save 128 neurons, 4+132N"},
	} {
		differs := verify(t, registers.Curie, func(e *registers.Event) {
			if e.Is(registers.Read, slow) {
				e.Clocks++
			}
		})[timing.Differs]
		for _, operation := range want {
			if !slices.Contains(differs, operation) || slices.Contains(differs, "Write LCOMP") {
				t.Errorf("with a slow %s, these differ: %q", bus.Name(slow, registers.Read), differs)
			}
		}
	}
}
