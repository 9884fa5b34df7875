package fit_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/fit"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

type example struct {
	category uint16
	vector   []byte
}

type examples []example

func (e examples) Len() int                  { return len(e) }
func (e examples) At(i int) ([]byte, uint16) { return e[i].vector, e[i].category }

func at(category uint16, vector ...byte) example { return example{category, vector} }

// plane draws points of the plane, and has a rule give their categories.
func plane(count int, seed uint64, rule func(x, y int) uint16) (e examples) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		x, y := random.IntN(256), random.IntN(256)
		e = append(e, at(rule(x, y), byte(x), byte(y)))
	}
	return e
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fitted(t *testing.T, e firmware.Examples, o fit.Options) *knowledgefile.Knowledge {
	t.Helper()
	k, err := fit.Knowledge(knowledgefile.New(), e, o)
	check(t, err)
	if o.Neurons > 0 && len(k.Records) > o.Neurons {
		t.Fatalf("%d neurons, with room for %d", len(k.Records), o.Neurons)
	}
	return k
}

// learned returns the result of the chip's own learning.
func learned(t *testing.T, e firmware.Examples) *knowledgefile.Knowledge {
	t.Helper()
	d, err := firmware.Simulate(knowledgefile.New(), registers.NM500, 1)
	check(t, err)
	result, err := d.Teach(firmware.Lesson{Knowledge: knowledgefile.New(), Examples: e})
	check(t, err)
	return result.Knowledge
}

// A score holds shares of the examples, as a simulated chip answers them.
type score struct{ knn, rbf, identified float64 }

func scoreOf(t *testing.T, k *knowledgefile.Knowledge, e firmware.Examples) score {
	t.Helper()
	d, err := firmware.Simulate(k, registers.NM500, k.Chips(registers.NM500))
	check(t, err)
	share := func(knn, identified bool) float64 {
		check(t, d.SetKNN(knn))
		right := 0
		for i := range e.Len() {
			vector, category := e.At(i)
			status, best, err := d.BestMatch(vector)
			check(t, err)
			if best.Category == category && (!identified || status == registers.Identified) {
				right++
			}
		}
		return float64(right) / float64(e.Len())
	}
	return score{share(true, false), share(false, false), share(false, true)}
}

func TestBeatsTheChipsLearningOnDigitsWithAsManyNeurons(t *testing.T) {
	for _, gcr := range []uint8{1, 1 | registers.NormLsup} {
		k := knowledgefile.New()
		taught, err := dataset.LoadExamples("../../testdata/data/digits-train.csv", k, dataset.Options{GCR: gcr})
		check(t, err)
		own := learned(t, taught)
		own.Description = k.Description
		asked, err := dataset.LoadQueries("../../testdata/data/digits-test.csv", own, dataset.Options{})
		check(t, err)
		plain, got := scoreOf(t, own, asked), scoreOf(t, fitted(t, taught, fit.Options{Neurons: len(own.Records)}), asked)
		if got.knn <= plain.knn || got.rbf <= plain.rbf || got.identified < 0.6 {
			t.Errorf("GCR %d: the fit scores %+v, and the chip's learning %+v", gcr, got, plain)
		}
	}
}

func TestReaches85PercentOnFashionMNISTWithOneChip(t *testing.T) {
	const directory = "/usr/share/datasets/fashion-mnist/"
	if _, err := os.Stat(directory); err != nil && os.Getenv("CI") == "" {
		t.Skip("it needs Debian's dataset-fashion-mnist")
	}
	k := knowledgefile.New()
	taught, err := dataset.LoadExamples(directory+"train-images-idx3-ubyte.gz", k, dataset.Options{})
	check(t, err)
	k, err = fit.Knowledge(k, taught, fit.Options{})
	check(t, err)
	asked, err := dataset.LoadQueries(directory+"t10k-images-idx3-ubyte.gz", k, dataset.Options{})
	check(t, err)
	if got := scoreOf(t, k, asked); len(k.Records) > registers.NM500.Neurons || got.knn < 0.85 || got.rbf < 0.8 || got.identified < 0.5 {
		t.Errorf("%d neurons score %+v", len(k.Records), got)
	}
}

func TestMovesPrototypesToTheBorder(t *testing.T) {
	// The medians lie at 20 and 148, so they alone would put the border at 84.
	rule := func(x, _ int) uint16 { return uint16(1 + min(1, x/40)) }
	// The strip is thin, because under Lsup two prototypes have no long straight border.
	strip := func(seed uint64) examples {
		e := plane(2000, seed, rule)
		for _, p := range e {
			p.vector[1] /= 8
		}
		return e
	}
	for _, gcr := range []uint8{1, 1 | registers.NormLsup} {
		k := fitted(t, strip(1), fit.Options{Neurons: 2, GCR: gcr})
		if got := scoreOf(t, k, strip(2)); got.knn < 0.97 {
			t.Errorf("GCR %d: got %+v", gcr, got)
		}
	}
}

func TestFewExamplesAreEachIdentified(t *testing.T) {
	for _, e := range []examples{
		{at(7, 5)},
		{at(1, 0), at(32766, 255)},
		{at(1, 10, 10), at(1, 10, 10), at(2, 20, 10), at(1, 30, 10), at(3, 20, 40)},
	} {
		if got := scoreOf(t, fitted(t, e, fit.Options{}), e); got != (score{1, 1, 1}) {
			t.Errorf("%v: got %+v", e, got)
		}
	}
}

func TestNoisyExamplesGetFewNeurons(t *testing.T) {
	rule := func(x, _ int) uint16 { return uint16(1 + x/128) }
	noisy := plane(500, 1, rule)
	for i := 0; i < len(noisy); i += 5 {
		noisy[i].category = 3 - noisy[i].category
	}
	k := fitted(t, noisy, fit.Options{})
	if got := scoreOf(t, k, plane(2000, 2, rule)); len(k.Records) > 60 || got.knn < 0.93 {
		t.Errorf("%d neurons score %+v; storing every example would give about 0.8", len(k.Records), got)
	}
}

func TestRareCategoriesAreKept(t *testing.T) {
	rare := examples{at(3, 250, 250), at(4, 250, 5), at(4, 246, 3)}
	e := plane(20000, 1, func(x, _ int) uint16 { return uint16(1 + x/128) })
	e = slices.DeleteFunc(e, func(e example) bool { return e.vector[0] > 220 })
	if got := scoreOf(t, fitted(t, append(e, rare...), fit.Options{Neurons: 12}), rare); got.knn < 1 || got.rbf < 1 {
		t.Errorf("got %+v", got)
	}
}

func TestEqualVectorsGoToTheMajorityOrAreUncertain(t *testing.T) {
	majority := examples{at(2, 50), at(1, 200)}
	k := fitted(t, append(examples{at(1, 50), at(2, 50), at(3, 120), at(4, 120)}, majority...), fit.Options{})
	if got := scoreOf(t, k, majority); got != (score{1, 1, 1}) {
		t.Errorf("the majority scores %+v", got)
	}
	if got := scoreOf(t, k, examples{at(3, 120), at(4, 120)}); got.identified != 0 || got.rbf != 0.5 {
		t.Errorf("the tie scores %+v", got)
	}
	// A category that is outvoted everywhere still has a neuron.
	if k := fitted(t, examples{at(1, 9), at(1, 9), at(2, 9)}, fit.Options{}); len(k.Records) != 2 {
		t.Errorf("%d neurons", len(k.Records))
	}
}

func TestCounterExamplesAreUnknown(t *testing.T) {
	ring := func(x, y int) uint16 {
		if r := (x-128)*(x-128) + (y-128)*(y-128); r > 50*50 && r < 100*100 {
			return 1
		}
		return firmware.CounterExample
	}
	taught, asked := plane(4000, 1, ring), plane(4000, 2, ring)
	plain := learned(t, taught)
	for _, neurons := range []int{len(plain.Records), 2000} {
		got, want := scoreOf(t, fitted(t, taught, fit.Options{Neurons: neurons}), asked), scoreOf(t, plain, asked)
		if got.rbf < want.rbf-0.01 {
			t.Errorf("%d neurons score %+v, and the chip's learning %+v", neurons, got, want)
		}
	}
}

func TestFieldsLieFromMINIFToMAXIF(t *testing.T) {
	k := knowledgefile.New()
	k.MINIF, k.MAXIF = 5, 30
	k, err := fit.Knowledge(k, examples{at(1, 10), at(2, 15), at(3, 100), at(4, 120), at(5, 200)}, fit.Options{})
	check(t, err)
	var got [][3]uint16
	for _, r := range k.Records {
		got = append(got, [3]uint16{r.CAT, r.MINIF, r.AIF})
	}
	want := [][3]uint16{{1 | registers.Degenerated, 5, 5}, {2 | registers.Degenerated, 5, 5}, {3, 5, 20}, {4, 5, 20}, {5, 5, 30}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheSeedDecidesAndTheCoresDoNot(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var e examples // large enough to be shared among cores
	for i := range 9000 {
		vector := make([]byte, 256)
		_, _ = random.Read(vector)
		e = append(e, example{uint16(1 + i%400), vector})
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := fitted(t, e, fit.Options{Neurons: 400})
	runtime.GOMAXPROCS(3)
	if !slices.Equal(one.Records, fitted(t, e, fit.Options{Neurons: 400}).Records) {
		t.Error("three cores give other neurons than one")
	}
	if slices.Equal(one.Records, fitted(t, e, fit.Options{Neurons: 400, Seed: 1}).Records) {
		t.Error("another seed gives the same neurons")
	}
}

func TestProgressRisesToItsTotal(t *testing.T) {
	var steps []float64
	fitted(t, plane(1000, 1, func(x, y int) uint16 { return uint16(1 + (x/64+y/64)%2) }), fit.Options{
		Neurons: 50, Progress: func(done, total int) { steps = append(steps, float64(done)/float64(total)) },
	})
	if last := len(steps) - 1; last < 100 || !slices.IsSorted(steps) || steps[last] != 1 || steps[last-1] < 0.7 {
		t.Errorf("the steps are %v", steps)
	}
}

func TestOtherContextsStayAndTakeRoom(t *testing.T) {
	first := fitted(t, examples{at(1, 10), at(2, 90)}, fit.Options{})
	e := examples{at(1, 1), at(2, 50), at(3, 99), at(1, 200)}
	k, err := fit.Knowledge(first, e, fit.Options{GCR: 2, Neurons: 5})
	check(t, err)
	if len(first.Records) != 2 || len(k.Records) != 5 || !slices.Equal(k.Records[:2], first.Records) || k.Records[2].NCR != 2 || k.GCR != 1 {
		t.Errorf("%d neurons in contexts %v, with GCR %d", len(k.Records), k.NCRs(), k.GCR)
	}
	_, err = fit.Knowledge(first, e, fit.Options{GCR: 2, Neurons: 4})
	if err == nil || !strings.Contains(err.Error(), "3 categories needs a neuron, and there is room for only 2") {
		t.Errorf("with too little room: %v", err)
	}
	var many examples
	for i := range 575 {
		many = append(many, at(uint16(1+i), byte(i), byte(i>>8)))
	}
	_, err = fit.Knowledge(first, many, fit.Options{GCR: 2})
	if full, ok := errors.AsType[*knowledgefile.CapacityError](err); !ok || full.Needed != 577 {
		t.Errorf("with too few chips: %v", err)
	}
	if _, err = fit.Knowledge(first, e, fit.Options{}); err == nil || !strings.Contains(err.Error(), "already has neurons") {
		t.Errorf("in the same context: %v", err)
	}
}

func TestBadExamplesAreRefused(t *testing.T) {
	for want, e := range map[string]examples{
		"no neuron to fit":        {at(0, 1)},
		"there is no neuron":      {},
		"and the first has 1":     {at(1, 1), at(1, 1, 2)},
		"holds from 1 to 256":     {at(1)},
		"category 32767 is beyon": {at(32767, 1)},
	} {
		if _, err := fit.Knowledge(knowledgefile.New(), e, fit.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzKnowledge takes each three bytes as a category and a vector, with many duplicates and conflicts.
func FuzzKnowledge(f *testing.F) {
	f.Add([]byte("\x00\x01\x01\x01\x01\x01\x02\x01\x01\x01\xff\x00\x02\x09\x09"), uint8(2), uint8(1), uint8(0), false)
	f.Add([]byte("a fit takes whatever examples it is given, and keeps to its limits"), uint8(6), uint8(9), uint8(40), true)
	f.Fuzz(func(t *testing.T, data []byte, neurons, minif, span uint8, lsup bool) {
		var e examples
		categories := map[uint16]bool{}
		for ; len(data) >= 3; data = data[3:] {
			e = append(e, at(uint16(data[0]%5), data[1], data[2]%4))
			categories[uint16(data[0]%5)] = true
		}
		delete(categories, firmware.CounterExample)
		k, o := knowledgefile.New(), fit.Options{Neurons: 1 + int(neurons)}
		k.MINIF, k.MAXIF = 1+uint16(minif), 1+uint16(minif)+uint16(span)
		if lsup {
			o.GCR = 1 | registers.NormLsup
		}
		k, err := fit.Knowledge(k, e, o)
		if len(categories) == 0 || len(categories) > o.Neurons {
			if err == nil {
				t.Fatal("no error")
			}
			return
		}
		check(t, err)
		check(t, k.Validate())
		for _, r := range k.Records {
			delete(categories, r.Category())
			if r.AIF < k.MINIF || r.AIF > k.MAXIF {
				t.Errorf("a field of %d is not from %d to %d", r.AIF, k.MINIF, k.MAXIF)
			}
		}
		if len(k.Records) > o.Neurons || len(categories) > 0 {
			t.Errorf("%d neurons of %d, and none for %v", len(k.Records), o.Neurons, categories)
		}
	})
}
