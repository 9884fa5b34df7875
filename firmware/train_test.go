package firmware_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// line is examples of one component: its value and category.
type line [][2]byte

func (l line) Len() int                  { return len(l) }
func (l line) At(i int) ([]byte, uint16) { return l[i][:1], uint16(l[i][1]) }

func TestTrainingRepeatsUntilNothingChanges(t *testing.T) {
	// 100 covers 10 until 130 shrinks it; the second pass then commits 10.
	examples := line{{100, 1}, {10, 1}, {130, 2}}
	d, _ := bench(t, registers.NM500, 1)
	var commits [][2]int
	got, err := d.Train(examples, 0, func(s firmware.Step) {
		if s.Committed {
			commits = append(commits, [2]int{s.Pass, s.Example})
		}
	})
	if err != nil || got != (firmware.Training{Neurons: 3, Passes: 3, Stable: true}) || !slices.Equal(commits, [][2]int{{1, 0}, {1, 2}, {2, 1}}) {
		t.Errorf("got %+v, %v, %v", got, commits, err)
	}
	check(t, d.Forget())
	got, err = d.Train(examples, 1, nil)
	if err != nil || got != (firmware.Training{Neurons: 2, Passes: 1}) {
		t.Errorf("capped: got %+v, %v", got, err)
	}
}

func TestAShrinkAloneIsAChange(t *testing.T) {
	// The counter-example meets the neuron only in the second pass.
	d, c := bench(t, registers.NM500, 1)
	got, err := d.Train(line{{50, firmware.CounterExample}, {10, 1}}, 0, nil)
	if n, _ := c.Neuron(1); err != nil || got.Passes != 3 || n.AIF != 40 {
		t.Errorf("got %+v and AIF %d, %v", got, n.AIF, err)
	}
}

func TestContradictionsEnd(t *testing.T) {
	d, _ := bench(t, registers.NM500, 1)
	if got, err := d.Train(line{{5, 1}, {5, 2}}, 0, nil); err != nil || got.Neurons != 2 || !got.Stable {
		t.Errorf("got %+v, %v", got, err)
	}
	check(t, d.SetFields(0, 9))
	if _, err := d.Train(line{{5, 1}, {5, 2}}, 0, nil); err == nil {
		t.Error("MINIF 0 was accepted")
	}
}

func TestMemorizeStoresEveryExample(t *testing.T) {
	d, c := bench(t, registers.Curie, 1)
	examples := slices.Repeat(line{{5, 1}, {6, 1}}, 64)
	if _, err := d.Memorize(line{{5, 1}, {6, firmware.CounterExample}}, nil); err == nil || c.Committed() != 0 {
		t.Errorf("a counter-example gave %v", err)
	}
	got, err := d.Memorize(examples, nil)
	if n, _ := c.Neuron(128); err != nil || got.Neurons != 128 || n.Record != (registers.Record{NCR: 1, AIF: 0x4000, MINIF: 2, CAT: 1, Memory: [256]byte{6}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = d.Memorize(examples[:1], nil)
	if full, ok := errors.AsType[*knowledgefile.CapacityError](err); !ok || full.Needed != 129 {
		t.Errorf("got %v", err)
	}
}

// distinct is that many examples of three components, each unlike the others.
type distinct struct{ examples, different int }

func (e distinct) Len() int { return e.examples }
func (e distinct) At(i int) ([]byte, uint16) {
	i %= e.different
	return []byte{byte(i), byte(i >> 8), byte(i >> 16)}, 1
}

func TestSizingNamesTheShortestChain(t *testing.T) {
	k := knowledgefile.New()
	k.MINIF, k.MAXIF = 1, 1
	pair := registers.Part{Name: "pair", Neurons: 2}
	for _, c := range []struct {
		part     registers.Part
		lesson   firmware.Lesson
		examples firmware.Examples
		want     firmware.Need
	}{
		{registers.NM500, firmware.Lesson{Knowledge: k}, distinct{30000, 18993}, firmware.Need{Neurons: 18993, Exact: true, Room: 18993}},
		{registers.NM500, firmware.Lesson{Knowledge: k}, distinct{2000, 1152}, firmware.Need{Neurons: 1152, Exact: true, Room: 1152}},
		{registers.NM500, firmware.Lesson{Knowledge: k, SizingLimit: 100}, distinct{500, 200}, firmware.Need{Neurons: 99, Room: 501}},
		// The counter-example comes when two neurons would have filled the chain.
		{pair, firmware.Lesson{Knowledge: knowledgefile.New()}, line{{10, 1}, {100, 2}, {20, firmware.CounterExample}}, firmware.Need{Neurons: 2, Exact: true, Room: 3}},
	} {
		c.lesson.Examples = c.examples
		if got, err := c.lesson.Size(c.part); err != nil || got != c.want {
			t.Errorf("got %#v, %v; want %#v", got, err, c.want)
		}
	}
}
