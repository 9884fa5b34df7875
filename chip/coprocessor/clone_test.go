package coprocessor_test

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
)

func (b board) clone() board {
	c := b.chip.Clone()
	return board{c, b.Clone(c, c.Clock)}
}

func TestClonesAnswerLikeTheOriginalInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	memories, queries := randomBytes(rng, 300, 16), randomBytes(rng, 60, 16)
	setUp := func() board {
		b := newBoard(t, 1).restore(memories...)
		b.Write(dyn.TAU, 20)
		return b
	}
	alone, want := setUp(), make([]recall, len(queries))
	for i, query := range queries {
		want[i] = alone.recall(query...)
	}
	original := setUp()
	var workers sync.WaitGroup
	for worker := range 4 {
		twin, order := original.clone(), rng.Perm(len(queries))
		if worker%2 == 0 {
			defer twin.Hold()()
		}
		workers.Go(func() {
			for _, i := range order {
				if got := twin.recall(queries[i]...); got != want[i] {
					t.Errorf("query %d: got %+v, want %+v", i, got, want[i])
				}
			}
		})
	}
	workers.Wait()
}

func TestAClonesNeuronsAreItsOwn(t *testing.T) {
	original := newBoard(t, 1).restore([]byte("Az"))
	release := original.Hold()
	expect := func(b board, want string) {
		t.Helper()
		if got := b.recall(90, 90); got.out != want {
			t.Errorf("recalled %q, want %q", got.out, want)
		}
	}
	expect(original, "Az")
	twin := original.clone()
	twin.learn(2, 'X', 'Y')
	expect(twin, "XY")
	expect(original, "Az")
	release()
	original.restore([]byte("ZZ"))
	expect(original, "ZZ")
	expect(twin, "XY")
}
