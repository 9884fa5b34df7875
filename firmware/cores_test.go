package firmware_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// twoContexts has overlapping fields on x and y in context 1, and on z in context 2.
func twoContexts(t *testing.T, rows int, read dataset.Options) (*rig.Rig, *firmware.Driver, *dataset.Set) {
	t.Helper()
	random, k := rand.New(rand.NewPCG(1, 1)), knowledgefile.New()
	k.Contexts = []knowledgefile.Context{{NCR: 1, Length: 2, Features: []string{"x", "y"}}, {NCR: 2, Length: 1, Features: []string{"z"}}}
	for n := range 60 {
		r := registers.Record{NCR: 1, Memory: [256]byte{byte(random.Int()), byte(random.Int())}, AIF: 40, CAT: uint16(1 + n%3)}
		if n%10 == 0 {
			r.NCR = 2
		}
		k.Records = append(k.Records, r)
	}
	table := []byte("x,y,z\n")
	for range rows {
		table = fmt.Appendf(table, "%d,%d,%d\n", random.IntN(256), random.IntN(256), random.IntN(256))
	}
	set, err := dataset.ReadQueries("a.csv", strings.NewReader(string(table)), k, read)
	check(t, err)
	r, err := rig.New(rig.Config{Part: registers.NM500, Knowledge: k, Unchecked: true})
	check(t, err)
	d, err := firmware.New(r.Port, registers.NM500)
	check(t, err)
	d.SetClock(r.Chip.Clock)
	return r, d, set
}

func TestEveryCoreGivesTheVerdictsOfOne(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for name, c := range map[string]struct {
		rows int
		read dataset.Options
		how  firmware.ClassifyOptions
	}{
		"second context": {rows: 9001, read: dataset.Options{SecondGCR: 2}, how: firmware.ClassifyOptions{K: 3}},
		"KNN":            {rows: 400, how: firmware.ClassifyOptions{KNN: true, Dominant: true}},
		"co-processor":   {rows: 500, how: firmware.ClassifyOptions{Recall: true}},
	} {
		var results [2][]string
		clones := 0
		for i := range results {
			r, d, rows := twoContexts(t, c.rows, c.read)
			if i == 1 {
				d.SetCloner(func() (registers.Port, func() uint64) { clones++; return r.CloneForQueries() }, r.Chip.Size())
			}
			c.how.Watch = func(v *firmware.Verdict) {
				runtime.Gosched() // The workers get as far ahead as they may.
				results[i] = append(results[i], fmt.Sprintf("%+v", *v))
			}
			tally, err := d.Classify(rows, c.how)
			check(t, err)
			results[i] = append(results[i], fmt.Sprint(tally.Clocks, tally.Identified, tally.Settled))
		}
		if clones != 2 || !slices.Equal(results[0], results[1]) {
			t.Errorf("%s: the verdicts differ, or %d is not two copies", name, clones)
		}
	}
}

type failedPort struct{ registers.Port }

var errCopy = errors.New("the copy failed")

func (failedPort) Err() error { return errCopy }

func TestAFailureOnOneCoreEndsTheRowsInOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	r, d, rows := twoContexts(t, 5000, dataset.Options{})
	d.SetCloner(func() (registers.Port, func() uint64) {
		port, clock := r.CloneForQueries()
		return failedPort{port}, clock
	}, r.Chip.Size())
	next := 0
	_, err := d.Classify(rows, firmware.ClassifyOptions{Watch: func(v *firmware.Verdict) {
		if v.Row != next {
			t.Errorf("row %d came in place of %d", v.Row, next)
		}
		next++
	}})
	if !errors.Is(err, errCopy) || next == rows.Len() {
		t.Errorf("it took %d rows, and gave %v", next, err)
	}
}
