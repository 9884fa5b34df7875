package coprocessor_test

import (
	"encoding/csv"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/dynclass"
)

var queries = flag.Int("queries", 300, "uniform queries for each size of knowledge")

func randomBytes(rng *rand.Rand, m, n int) [][]byte {
	vectors := make([][]byte, m)
	for i := range vectors {
		for range n {
			vectors[i] = append(vectors[i], byte(rng.Uint32()))
		}
	}
	return vectors
}

// nearest searches plainly, and gives -1 for a tie between different memories.
func nearest(memories [][]byte, query []byte) (best int) {
	least := math.MaxInt
	for i, memory := range memories {
		d := 0
		for j, b := range memory {
			d += (int(b) - int(query[j])) * (int(b) - int(query[j]))
		}
		if d < least {
			best, least = i, d
		} else if d == least && best >= 0 && string(memory) != string(memories[best]) {
			best = -1
		}
	}
	return best
}

type score struct{ right, asked int }

func (s *score) ask(t *testing.T, b board, memories, queries [][]byte) {
	t.Helper()
	for _, query := range queries {
		r, want := b.recall(query...), nearest(memories, query)
		if want < 0 {
			if !r.flags.Has(dyn.Unsure) {
				t.Errorf("a tie gave %+v", r)
			}
			continue
		}
		if s.asked++; int(r.nid) == want+1 {
			s.right++
		}
		if r.flags.Has(dyn.TimedOut) || r.out != string(memories[r.nid-1]) {
			t.Errorf("got %+v, but that neuron holds %v", r, memories[r.nid-1])
		}
	}
}

func (s *score) require99(t *testing.T) {
	t.Helper()
	if t.Logf("%d of %d", s.right, s.asked); s.right*100 < s.asked*99 {
		t.Error("under 99% went to the nearest prototype")
	}
}

func TestDefaultsFindTheNearestPrototype(t *testing.T) {
	for _, size := range [][2]int{{3, 2}, {1024, 2}, {50, 20}, {1024, 16}, {3, 256}, {128, 64}, {1024, 256}} {
		m, n := size[0], size[1]
		t.Run(strconv.Itoa(m)+"x"+strconv.Itoa(n), func(t *testing.T) {
			rng, b := rand.New(rand.NewPCG(uint64(m), uint64(n))), newBoard(t, 1)
			var s score
			for range *queries / 100 {
				memories := randomBytes(rng, m, n)
				s.ask(t, b.restore(memories...), memories, randomBytes(rng, 100, n))
			}
			s.require99(t)
		})
	}
}

// table reads a CSV file of numbers, without its header.
func table(t *testing.T, name string) (rows [][]float64) {
	t.Helper()
	file, err := os.Open("../../testdata/data/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // only read
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for j, field := range record {
			row[j], err = strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestDefaultsOnTheDigits(t *testing.T) {
	digits := func(name string) (vectors [][]byte) {
		for _, row := range table(t, name) {
			vector := make([]byte, 64)
			for j := range vector {
				vector[j] = byte(row[j])
			}
			vectors = append(vectors, vector)
		}
		return vectors
	}
	memories := digits("digits-train.csv")
	var s score
	s.ask(t, newBoard(t, 2).restore(memories...), memories, digits("digits-test.csv"))
	s.require99(t)
}

func levels(bytes []byte) (x []float64) {
	for _, b := range bytes {
		x = append(x, float64(b)/255)
	}
	return x
}

func TestAWideWidthMakesTheDynamicsOwnMistakes(t *testing.T) {
	const width, instances = 819, 1000 // 0.8, and as many as the tolerances are for
	for _, cell := range table(t, "dynclass-table2.csv") {
		n, m, want, tolerance := int(cell[0]), int(cell[1]), cell[3], cell[4]
		if cell[2] != 0.8 || testing.Short() && m != 10 {
			continue
		}
		t.Run(strconv.Itoa(m)+"x"+strconv.Itoa(n), func(t *testing.T) {
			t.Parallel()
			rng, b := rand.New(rand.NewPCG(uint64(m), uint64(n))), newBoard(t, 1)
			b.Write(dyn.WIDTH, width)
			right, worst := 0, 0.0
			for range instances {
				memories, query := randomBytes(rng, m, n), randomBytes(rng, 1, n)[0]
				r := b.restore(memories...).recall(query...)
				if int(r.nid) == nearest(memories, query)+1 {
					right++
				}
				for j, v := range fixedPoint(t, memories, query, width) {
					worst = max(worst, math.Abs(255*v-float64(r.out[j])))
				}
			}
			got := 100 * float64(right) / instances
			if t.Logf("%.1f%% right, OUT off by at most %.2f", got, worst); math.Abs(got-want) > tolerance || worst > 3 {
				t.Errorf("want %v ± %v%%, and at most 3", want, tolerance)
			}
		})
	}
}

// fixedPoint solves the ODE with exact products.
func fixedPoint(t *testing.T, memories [][]byte, query []byte, width float64) []float64 {
	t.Helper()
	var prototypes [][]float64
	for _, memory := range memories {
		prototypes = append(prototypes, levels(memory))
	}
	network, err := dynclass.New(prototypes)
	if err != nil {
		t.Fatal(err)
	}
	result, err := network.Run(levels(query), dynclass.Config{Width: network.Width(width / 1024), K: 1})
	if err != nil {
		t.Fatal(err)
	}
	return result.State
}

// BenchmarkFullCM1K is a default run on 1024 neurons of 256 bytes, once g_sup is known.
func BenchmarkFullCM1K(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	board, queries := newBoard(b, 1).restore(randomBytes(rng, 1024, 256)...), randomBytes(rng, 256, 256)
	board.recall(queries[0]...)
	for i := 0; b.Loop(); i++ {
		board.recall(queries[i%len(queries)]...)
	}
}
