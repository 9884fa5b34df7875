package timing

import (
	"fmt"

	"github.com/nmsim/nmsim/registers"
)

// A Verdict says how a measured figure compares with the datasheet's.
type Verdict string

// The verdicts.
const (
	Agrees  Verdict = "agrees"
	Differs Verdict = "DIFFERS"
	// Contradicted is for a total that is not the sum of the datasheet's own latencies, when the model gives that sum.
	Contradicted Verdict = "datasheet contradicts itself"
)

// A Row is one figure of the datasheet, beside the model's.
type Row struct {
	Section   string `json:"section"`
	Operation string `json:"operation"`
	Source    string `json:"source"` // N11 is page 11 of the NM500 manual
	Datasheet uint64 `json:"datasheet"`
	// Sum is the sum of the datasheet's latencies, if that differs from the total that it prints.
	Sum uint64 `json:"sum,omitempty"`
	Count
	Seconds registers.Seconds `json:"seconds"`
	Verdict Verdict           `json:"verdict"`
}

// Sources expands the letters of Row.Source.
const Sources = "N: NM500 User's Manual 1.6.3. C: CM1K Hardware User's Manual. RBF: NeuroMem RBF Decision Space Mapping 4.3."

type claim struct {
	operation, source string
	datasheet, sum    int
	chips             int // 0 for one
	prepare, do       step
}

func latencies(part registers.Part) []claim {
	identified, uncertain := steps(neurons(1), vector(1)), steps(neurons(2), vector(1))
	row := func(operation, source string, clocks int, prepare, do step) claim {
		return claim{operation: operation, source: source, datasheet: clocks, prepare: prepare, do: do}
	}
	claims := []claim{
		row("Write COMP", "N11", 1, neurons(1), write(registers.COMP, 0)),
		row("Write LCOMP, no neuron committed", "N11", 1, nothing, vector(1)),
		row("Write LCOMP", "N11", 3, neurons(1), vector(1)),
		row("Read DIST", "N11", 18, uncertain, read(registers.DIST)),
		row("Read CAT, identified", "N11", 3, steps(identified, read(registers.DIST)), read(registers.CAT)),
		row("Read CAT, otherwise", "N11", 19, steps(uncertain, read(registers.DIST)), read(registers.CAT)),
		row("Write CAT, already known", "N11", 1, identified, write(registers.CAT, 1)),
		row("Write CAT, otherwise", "N11", 19, identified, write(registers.CAT, 2)),
	}
	for _, mode := range []uint8{0, registers.ModeSR} {
		var accesses []step
		for _, r := range registers.All() {
			slow := mode == 0 && (r.Address == registers.COMP || r.Address == registers.LCOMP || r.Address == registers.CAT || r.Name == "DIST")
			if slow {
				continue
			}
			if r.Allows(registers.Read, mode) {
				accesses = append(accesses, read(r.Address))
			}
			if r.Allows(registers.Write, mode) {
				accesses = append(accesses, write(r.Address, uint16(mode)))
			}
		}
		name, source := "The %d other accesses in normal mode, 1 each", "N11"
		if mode != 0 {
			name, source = "The %d accesses in Save/Restore mode, 1 each", "C11"
		}
		claims = append(claims, row(fmt.Sprintf(name, len(accesses)), source, len(accesses), write(registers.NSR, uint16(mode)), steps(accesses...)))
	}
	source := "C39"
	if part != registers.CM1K {
		source += ", assumed"
	}
	return append(claims, row("Reset, 5 + 255", source, 260, nothing, func(b *bench) { b.Reset() }))
}

func totals(part registers.Part) []claim {
	const k = 3
	l, n := part.Length, part.Neurons
	save := steps(read(registers.NCOUNT), write(registers.NSR, registers.ModeSR), write(registers.RESETCHAIN, 0),
		times(n, steps(read(registers.NCR), times(l, read(registers.COMP)), read(registers.AIF), read(registers.MINIF), read(registers.CAT))),
		write(registers.NSR, 0))
	broadcast := l - 1 + 3
	claims := []claim{
		{operation: "Learn, L+3+18", datasheet: l + 3 + 18, prepare: neurons(1), do: steps(vector(l), write(registers.CAT, 2))},
		{operation: "Status, L+3+1", datasheet: l + 3 + 1, sum: broadcast + 1, prepare: neurons(k), do: steps(vector(l), read(registers.NSR))},
		{operation: "Best match, L+3+37", datasheet: l + 3 + 37, sum: broadcast + 18 + 19, prepare: neurons(k), do: steps(vector(l), answer)},
		{operation: "Top 3, L+3+37K", datasheet: l + 3 + 37*k, sum: broadcast + (18+19)*k, prepare: neurons(k), do: steps(vector(l), times(k, answer))},
		{operation: fmt.Sprintf("Save %d neurons, 4+%dN", n, l+4), datasheet: 4 + (l+4)*n, prepare: fullChain, do: save},
	}
	for i := range claims {
		claims[i].source = "N27"
	}
	return claims
}

func answers(part registers.Part) (claims []claim) {
	for _, chips := range []int{1, 4, 64} {
		for _, k := range []int{1, 3, 20} {
			if chips <= part.MaxChips() {
				claims = append(claims, claim{
					operation: fmt.Sprintf("K = %d of %d neurons", k, chips*part.Neurons), source: "RBF 5.1", datasheet: (18 + 19) * k,
					chips: chips, prepare: steps(fullChain, knn, vector(1)), do: times(k, answer),
				})
			}
		}
	}
	return claims
}

// Verify measures every figure of the datasheet on the pins of chips that maker supplies.
func Verify(part registers.Part, maker Maker) ([]Row, error) {
	var rows []Row
	for _, section := range []struct {
		title  string
		claims []claim
	}{
		{"Command", latencies(part)},
		{fmt.Sprintf("Operation, L = %d", part.Length), totals(part)},
		{"KNN answers, 18 + 19 each", answers(part)},
	} {
		for _, c := range section.claims {
			count, frequency, err := measure(maker, max(1, c.chips), c.prepare, c.do)
			if err != nil {
				return nil, err
			}
			row := Row{section.title, c.operation, c.source, uint64(c.datasheet), uint64(c.sum), count, frequency.Seconds(count.Clocks), Differs}
			switch {
			case c.sum == 0 && count.Clocks == row.Datasheet:
				row.Verdict = Agrees
			case c.sum != 0 && count.Clocks == row.Sum:
				row.Verdict = Contradicted
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}
