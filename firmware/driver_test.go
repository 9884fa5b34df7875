package firmware_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// bench returns a driver on a new chain.
func bench(tb testing.TB, part registers.Part, chips int) (*firmware.Driver, *chip.Chip) {
	tb.Helper()
	c, err := chip.New(part, chips)
	check(tb, err)
	d, err := firmware.New(c, part)
	check(tb, err)
	return d, c
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func four(value byte) []byte { return []byte{value, value, value, value} }

func learn(tb testing.TB, d *firmware.Driver, vector []byte, category uint16, wantCommit bool) {
	tb.Helper()
	if committed, err := d.Learn(vector, category); err != nil || committed != wantCommit {
		tb.Fatalf("learning %v as %d: committed %t, %v", vector, category, committed, err)
	}
}

func wantCount(tb testing.TB, count func() (int, error), want int) {
	tb.Helper()
	if got, err := count(); got != want || err != nil {
		tb.Errorf("counted %d, %v; want %d", got, err, want)
	}
}

// numbered returns neurons that each answer only their own 3-byte vector.
func numbered(count int) *knowledgefile.Knowledge {
	k := knowledgefile.New()
	k.Records = make([]registers.Record, count)
	for i := range k.Records {
		k.Records[i] = registers.Record{NCR: 1, AIF: 1, MINIF: 1, CAT: uint16(i%1000 + 1), Memory: [256]byte{byte(i), byte(i >> 8), byte(i >> 16)}}
	}
	return k
}

func TestTheMakersExample(t *testing.T) {
	d, c := bench(t, registers.NM500, 1)
	learn(t, d, four(11), 55, true)
	learn(t, d, four(15), 33, true)
	learn(t, d, four(20), 100, true)
	learn(t, d, four(20), 100, false)
	for _, want := range []struct {
		value   byte
		knn     bool
		status  registers.Status
		answers [][2]uint16
	}{
		{11, false, registers.Identified, [][2]uint16{{0, 55}}},
		{13, false, registers.Uncertain, [][2]uint16{{8, 33}, {8, 55}}},
		{30, false, registers.Unknown, nil},
		{14, true, registers.Uncertain, [][2]uint16{{4, 33}, {12, 55}, {24, 100}}},
	} {
		check(t, d.SetKNN(want.knn))
		status, answers, err := d.TopK(four(want.value), 5, nil)
		var got [][2]uint16
		for _, a := range answers {
			got = append(got, [2]uint16{a.Distance, a.Category})
		}
		if err != nil || status != want.status || !slices.Equal(got, want.answers) {
			t.Errorf("%d: got %v, %v, %v", want.value, status, got, err)
		}
	}
	start := c.Clock()
	_, best, err := d.BestMatch(four(20))
	// The datasheet's figure for a best match is L + 3 + 37.
	if clocks := c.Clock() - start; err != nil || !best.Exact() || clocks != 4+3+37 {
		t.Errorf("got %+v in %d clocks, %v", best, clocks, err)
	}
	if nid, err := d.NID(); nid != 3 || err != nil {
		t.Errorf("got NID %d, %v", nid, err)
	}
}

func TestDegeneratedAnswers(t *testing.T) {
	d, _ := bench(t, registers.CM1K, 1)
	k := knowledgefile.New()
	k.Records = []registers.Record{{NCR: 1, AIF: 9, CAT: 0xFFFF}, {NCR: 1, AIF: 9, CAT: 0x8007, Memory: [256]byte{1}}}
	check(t, d.Restore(k))
	_, got, err := d.TopK([]byte{0}, 3, nil)
	want := []firmware.Answer{{Category: 0x7FFF, Degenerated: true}, {Distance: 1, Category: 7, Degenerated: true}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	wantCount(t, d.Size, 1024)
}

func TestLearningLeavesKNNMode(t *testing.T) {
	d, c := bench(t, registers.NM500, 1)
	check(t, d.SetKNN(true))
	check(t, d.SetFields(2, 10))
	learn(t, d, four(1), 1, true)
	learn(t, d, four(200), 1, true)
	if c.Mode() != registers.ModeKNN {
		t.Error("the mode was not put back")
	}
}

func TestContextsAndNorms(t *testing.T) {
	d, _ := bench(t, registers.NM500, 1)
	learn(t, d, four(10), 1, true)
	check(t, d.SetContext(1, firmware.Lsup))
	learn(t, d, four(10), 2, true)
	if status, best, err := d.BestMatch(four(13)); status != registers.Identified || best != (firmware.Answer{Distance: 3, Category: 2}) {
		t.Errorf("got %v, %+v, %v", status, best, err)
	}
}

func TestAFullChain(t *testing.T) {
	for _, part := range registers.Parts() {
		d, c := bench(t, part, 1)
		check(t, d.Restore(numbered(part.Neurons-1)))
		learn(t, d, []byte{9, 9, 9}, 7, true)
		wantCount(t, d.Count, part.Neurons)
		learn(t, d, []byte{9, 9, 9}, 7, false)
		for _, category := range []uint16{8, firmware.CounterExample} {
			if _, err := d.Learn([]byte{9, 9, 9}, category); !errors.Is(err, firmware.ErrChainFull) {
				t.Errorf("%s: got %v", part.Name, err)
			}
		}
		if k, err := d.Save(nil); err != nil || len(k.Records) != part.Neurons || k.Records[part.Neurons-1].CAT != 7 {
			t.Errorf("%s: saved other neurons, or %v", part.Name, err)
		}
		check(t, d.Clear())
		if n, _ := c.Neuron(part.Neurons); n.Memory != [256]byte{} || c.Committed() != 0 {
			t.Errorf("%s: not cleared", part.Name)
		}
	}
}

func TestCountsBeyond16Bits(t *testing.T) {
	for _, chips := range []int{64, 65} {
		d, _ := bench(t, registers.CM1K, chips)
		k := numbered(0xFFFE)
		check(t, d.Restore(k))
		learn(t, d, []byte{0, 0, 100}, 1, true)
		wantCount(t, d.Count, 0xFFFF)
		learn(t, d, []byte{0, 0, 100}, 1, false)
		learn(t, d, []byte{0, 0, 250}, 2, true)
		wantCount(t, d.Count, 0x10000)
		wantCount(t, d.Size, chips*1024)
		saved, err := d.Save(nil)
		if err != nil || len(saved.Records) != 0x10000 || !slices.Equal(saved.Records[:0xFFFE], k.Records) {
			t.Errorf("%d chips: saved other neurons, or %v", chips, err)
		}
	}
}

func TestRestoreAndSaveKeepSettingsAndNames(t *testing.T) {
	d, c := bench(t, registers.NM500, 1)
	check(t, d.Restore(numbered(9)))
	k := numbered(3)
	k.Part, k.GCR, k.MINIF, k.MAXIF = "nm500", 0x85, 7, 99
	k.Names, k.Contexts = map[uint16]string{1: "one"}, []knowledgefile.Context{{NCR: 1, Length: 3}}
	check(t, d.Restore(k))
	// A program may have left the chip in Save/Restore mode.
	c.Write(registers.NSR, registers.ModeSR)
	d, err := firmware.New(c, c.Part())
	check(t, err)
	saved, err := d.Save(k)
	if err != nil || !reflect.DeepEqual(saved, k) {
		t.Fatalf("got %+v, %v", saved, err)
	}
	check(t, d.Append(k.Records))
	saved, err = d.Save(nil)
	if err != nil || saved.GCR != 0x85 || !slices.Equal(saved.Records, slices.Repeat(k.Records, 2)) {
		t.Errorf("after appending: other neurons or GCR, or %v", err)
	}
}

func TestWhatIsRefusedChangesNothing(t *testing.T) {
	d, c := bench(t, registers.Curie, 1)
	check(t, d.Restore(numbered(100)))
	long := numbered(1)
	long.Records[0].Memory[200] = 1
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"129 neurons do not fit a chain of 128": d.Restore(numbered(129)),
		"130 neurons do not fit":                d.Append(numbered(30).Records),
		"data up to byte 201":                   d.Restore(long),
		"1 to 128 components, not 129":          second(d.Learn(make([]byte, 129), 1)),
		"components, not 0":                     second(d.Broadcast(nil)),
		"category 32767":                        second(d.Learn(four(1), 0x7FFF)),
		"MINIF 9 is above MAXIF 8":              d.SetFields(9, 8),
		"context 128":                           d.SetContext(128, firmware.L1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if c.Committed() != 100 || c.GCR() != 1 {
		t.Errorf("%d neurons and GCR %d are left", c.Committed(), c.GCR())
	}
}

// A failingLink breaks after a number of single reads.
type failingLink struct {
	*chip.Chip
	reads int
}

var errLink = errors.New("the cable came out")

func (l *failingLink) Read(a registers.Address) uint16 {
	l.reads--
	if l.reads < 0 {
		return registers.Undriven
	}
	return l.Chip.Read(a)
}

func (l *failingLink) Err() error {
	if l.reads < 0 {
		return errLink
	}
	return nil
}

func TestAFailedLinkIsReported(t *testing.T) {
	for name, operate := range map[string]func(*firmware.Driver) error{
		"save":    func(d *firmware.Driver) error { _, err := d.Save(nil); return err },
		"restore": func(d *firmware.Driver) error { return d.Restore(numbered(2)) },
		"top K":   func(d *firmware.Driver) error { _, _, err := d.TopK([]byte{1, 0, 0}, 2, nil); return err },
		"NID":     func(d *firmware.Driver) error { _, err := d.NID(); return err },
		"train":   func(d *firmware.Driver) error { _, err := d.Train(line{{9, 1}}, 0, nil); return err },
	} {
		for reads, broke := 1, true; broke; reads++ {
			setup, c := bench(t, registers.NM500, 1)
			check(t, setup.Restore(numbered(3)))
			link := &failingLink{c, reads}
			d, err := firmware.New(link, c.Part())
			check(t, err)
			err = operate(d)
			broke = link.Err() != nil
			if !errors.Is(err, link.Err()) {
				t.Errorf("%s, broken after %d reads: got %v", name, reads, err)
			}
		}
	}
}

func TestDominant(t *testing.T) {
	answers := func(categories ...uint16) (all []firmware.Answer) {
		for i, category := range categories {
			all = append(all, firmware.Answer{Distance: uint16(i), Category: category})
		}
		return all
	}
	// The first is the RBF manual's example.
	if got := firmware.Dominant(answers(8, 7, 7, 7, 3, 5)); got != (firmware.Answer{Distance: 1, Category: 7}) {
		t.Errorf("got %+v", got)
	}
	if got := firmware.Dominant(answers(4, 2, 2, 4)); got.Category != 4 {
		t.Errorf("a tie gave %+v", got)
	}
}

func BenchmarkSaveAndRestoreAMillion(b *testing.B) {
	d, _ := bench(b, registers.CM1K, 1024)
	k := numbered(1 << 20)
	check(b, d.Restore(k))
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			check(b, d.Restore(k))
		}
	})
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			_, err := d.Save(nil)
			check(b, err)
		}
	})
}
