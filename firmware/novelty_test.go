package firmware_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// ring returns noisy points on a circle. A point inside it is novel, though each of its values is usual.
func ring(rows int, radius float64, seed uint64) *strings.Reader {
	random := rand.New(rand.NewPCG(seed, 0))
	var table strings.Builder
	table.WriteString("x,y\n")
	for range rows {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		fmt.Fprintf(&table, "%.3f,%.3f\n", radius*cos+0.02*random.NormFloat64(), radius*sin+0.02*random.NormFloat64())
	}
	return strings.NewReader(table.String())
}

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNoveltyKnowsWhatIsNormalAndNothingElse(t *testing.T) {
	for _, c := range []struct {
		gcr     uint8
		neurons int
	}{{1, 576}, {1, 40}, {1 | registers.NormLsup, 576}} {
		k := knowledgefile.New()
		normal := succeed(dataset.ReadExamples("ring", ring(2000, 1, 1), k, dataset.Options{NoLabel: true, GCR: c.gcr}))
		spacing, maxif, err := firmware.Novelty{Knowledge: k, Normal: normal, Neurons: c.neurons}.ChooseFields()
		if err != nil {
			t.Fatal(err)
		}
		k.MAXIF = maxif
		d := succeed(firmware.Simulate(k, registers.NM500, 1))
		learned := succeed(d.Teach(firmware.Lesson{Knowledge: k, Examples: normal, Spacing: spacing}))
		if learned.Neurons > c.neurons || learned.Knowledge.MAXIF != maxif || learned.Knowledge.Records[0].AIF != maxif {
			t.Errorf("%+v: %d neurons, MAXIF %d, the first field %d; MAXIF %d was chosen", c, learned.Neurons, learned.Knowledge.MAXIF, learned.Knowledge.Records[0].AIF, maxif)
		}
		unknown := func(table *strings.Reader) int {
			queries := succeed(dataset.ReadQueries("ring", table, learned.Knowledge, dataset.Options{}))
			return succeed(d.Classify(queries, firmware.ClassifyOptions{})).Unknown
		}
		taught, fresh, inside, outside := unknown(ring(2000, 1, 1)), unknown(ring(1000, 1, 2)), unknown(ring(1000, 0.65, 3)), unknown(ring(1000, 1.35, 4))
		if taught > 0 || fresh > 15 || inside < 990 || outside < 990 {
			t.Errorf("%+v: unknown are %d taught rows and, of 1000 each, %d fresh, %d inside and %d outside", c, taught, fresh, inside, outside)
		}
	}
}
