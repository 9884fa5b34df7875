package neuron

import (
	"container/heap"
	"math"
	"math/bits"

	"github.com/nmsim/nmsim/neuron/internal/kernel"
	"github.com/nmsim/nmsim/registers"
)

// A search is the state of reading answers out. Each answer is the least of
// those pending, by key or by CAT word, so the pending neurons are always those
// above a rising floor, and none needs marking.
type search struct {
	floor     kernel.Floor
	exhausted bool   // the floor rose past the last key
	selection uint32 // the least key at the distance that is selected; 0 for none

	byDistance, byWord queue
	answered           answered
}

// answered describes the neurons that last answered, whose identifiers are only
// sought if asked for.
type answered struct {
	floor     kernel.Floor
	key, mask uint32
	pages     []int32
}

func (s *search) restart() {
	s.floor, s.exhausted, s.selection = kernel.Floor{Key: 1}, false, 0
	s.byDistance.filled, s.byWord.filled, s.byWord.order = false, false, kernel.ByWord
	s.answered.pages = s.answered.pages[:0]
}

func (s *search) retireKeysThrough(key uint32) {
	s.floor.Key, s.exhausted = key+1, key == math.MaxUint32
}

func (s *search) retireWordsThrough(word uint16) {
	s.floor.Word, s.exhausted = word+1, word == math.MaxUint16
}

// A Selection is what came of selecting the nearest pending neurons.
type Selection struct {
	Distance   uint16 // Undriven if none is pending
	Skipped    bool   // an earlier selection was never used, and its neurons were retired
	SkippedTie bool   // they had more than one CAT word
}

// Select picks the nearest pending neurons. It first retires an unused selection.
func (c *Chain) Select() Selection {
	s := Selection{Distance: registers.Undriven}
	if c.phase != standing {
		return s
	}
	if unused := c.selection; unused != 0 {
		c.retireKeysThrough(unused)
		next := c.first(&c.byDistance)
		s.Skipped, s.SkippedTie = true, next != 0 && next <= unused|0xFFFF
		c.retireKeysThrough(unused | 0xFFFF)
	}
	c.selection = c.first(&c.byDistance)
	if c.selection != 0 {
		s.Distance = uint16(c.selection >> 16)
	}
	return s
}

// Selected reports whether a selection awaits its Answer.
func (c *Chain) Selected() bool { return c.phase == standing && c.selection != 0 }

// Answer gives the least CAT word of the selection, or of all pending neurons
// if there is no selection, or Undriven. The neurons that answer are retired.
func (c *Chain) Answer() uint16 {
	c.answered.pages = c.answered.pages[:0]
	if c.phase != standing {
		return registers.Undriven
	}
	if key := c.selection; key != 0 {
		c.selection = 0
		c.noteAnswer(&c.byDistance, key, math.MaxUint32)
		c.retireKeysThrough(key)
		return uint16(key)
	}
	key := c.first(&c.byWord)
	if key == 0 {
		return registers.Undriven
	}
	c.noteAnswer(&c.byWord, key, math.MaxUint16)
	c.retireWordsThrough(uint16(key))
	return uint16(key)
}

// Mixed reports whether the next Answer would choose among several categories
// without regard to distance, and if so gives the nearest neuron's CAT word.
func (c *Chain) Mixed() (nearest uint16, mixed bool) {
	if c.phase != standing || c.selection != 0 || c.status != registers.Uncertain {
		return 0, false
	}
	least := uint16(c.first(&c.byWord))
	if least == 0 {
		return 0, false
	}
	// Above the least word, only its degenerated twin has the same category.
	other := c.wordAfter(least)
	if other == least|registers.Degenerated {
		other = c.wordAfter(other)
	}
	if other == 0 {
		return 0, false
	}
	return uint16(c.first(&c.byDistance)), true
}

// FlagDecidesAnswer reports whether a degenerated neuron would give the next
// Answer, or share it, if only categories were compared.
func (c *Chain) FlagDecidesAnswer() bool {
	if c.phase != standing || !c.FlagsDiffer() {
		return false
	}
	key, rival := c.selection, uint16(0)
	if key == 0 {
		key = c.first(&c.byWord)
	}
	switch {
	case key == 0 || key&registers.Degenerated != 0:
	case c.selection != 0:
		floor := kernel.Floor{Key: key&^registers.CategoryMask | registers.Degenerated, Word: c.floor.Word}
		rival = uint16(c.peek(&c.byDistance, floor, key|0xFFFF))
	default:
		rival = c.wordAfter(registers.CategoryMask)
	}
	return rival != 0 && rival&registers.CategoryMask <= uint16(key)
}

// wordAfter gives the least pending CAT word above word, or 0.
func (c *Chain) wordAfter(word uint16) uint16 {
	if word == math.MaxUint16 {
		return 0
	}
	return uint16(c.peek(&c.byWord, kernel.Floor{Key: c.floor.Key, Word: word + 1}, unranked))
}

// peek gives the first key above a higher floor than the search's own, or 0 if
// none ranks below limit. It needs q filled, and changes nothing.
func (c *Chain) peek(q *queue, floor kernel.Floor, limit uint32) uint32 {
	best := limit
	q.walk(0, func(e entry) bool {
		if e.rank >= best {
			return false
		}
		best = min(best, c.rank(e.page, floor, q.order))
		return true
	})
	if best == limit {
		return 0
	}
	return q.keyOf(entry{rank: best})
}

// Identifier is the AND of the identifiers, from 1, of the neurons that last
// answered, with their number. It is 0 if none did.
func (c *Chain) Identifier() (and uint32, neurons int) {
	if c.phase != standing || len(c.answered.pages) == 0 {
		return 0, 0
	}
	and = math.MaxUint32
	floor, mask, want := c.answered.floor, c.answered.mask, c.answered.key&c.answered.mask
	for _, i := range c.answered.pages {
		for n, key := range c.pages[i].Key[:share(int(i), c.committedAtBroadcast)] {
			if key&mask == want && floor.Admits(key) {
				and &= uint32(int(i)*pageNeurons + n + 1)
				neurons++
			}
		}
	}
	return and, neurons
}

func (c *Chain) noteAnswer(q *queue, key, mask uint32) {
	a := &c.answered
	a.floor, a.key, a.mask = c.floor, key, mask
	q.walk(0, func(e entry) bool {
		if e.rank == unranked || (q.keyOf(e)^key)&mask != 0 {
			return false
		}
		a.pages = append(a.pages, e.page)
		return true
	})
}

// first gives the first pending key in q's order, or 0.
func (c *Chain) first(q *queue) uint32 {
	if c.exhausted || !c.verdict.Fired() {
		return 0
	}
	if c.lacksKeys() && q.order == kernel.ByWord {
		c.settle()
	}
	key := c.firstWithKey(q)
	if key == 0 && c.lacksKeys() {
		c.reveal()
		key = c.firstWithKey(q)
	}
	return key
}

func (c *Chain) firstWithKey(q *queue) uint32 {
	if !q.filled {
		c.fill(q)
	}
	for len(q.pages) > 0 && q.pages[0].rank != unranked {
		top := &q.pages[0]
		if key := q.keyOf(*top); c.floor.Admits(key) {
			return key
		}
		top.rank = c.rank(top.page, c.floor, q.order)
		heap.Fix(q, 0)
	}
	return 0
}

func (c *Chain) fill(q *queue) {
	q.pages, q.filled = q.pages[:0], true
	for i, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		if p.verdict.Least == 0 {
			continue
		}
		e := entry{rank: p.verdict.Least - 1, page: int32(i)}
		if q.order != kernel.ByDistance {
			e.rank = c.rank(e.page, c.floor, q.order)
		}
		q.pages = append(q.pages, e)
	}
	if len(q.pages) > 1 {
		heap.Init(q)
	}
}

func (c *Chain) rank(page int32, floor kernel.Floor, order kernel.Order) uint32 {
	return c.kernel.Least(&c.pages[page].Cells, share(int(page), c.committedAtBroadcast), floor, order) - 1
}

// A queue is a heap of the pages that fired, by their first pending key. A rank
// may be stale, but only ever too low, and is mended when it reaches the top.
// So an answer costs one page's scan, however long the chain.
type queue struct {
	order  kernel.Order
	filled bool
	pages  []entry
}

type entry struct {
	rank uint32 // the rotated key, less 1
	page int32
}

const unranked = math.MaxUint32 // the rank of a page with nothing pending

func (q *queue) keyOf(e entry) uint32 { return bits.RotateLeft32(e.rank+1, int(q.order)) }

// walk visits the heap from entry i down, and goes below those that visit accepts.
func (q *queue) walk(i int, visit func(entry) bool) {
	if i < len(q.pages) && visit(q.pages[i]) {
		q.walk(2*i+1, visit)
		q.walk(2*i+2, visit)
	}
}

func (q *queue) Len() int           { return len(q.pages) }
func (q *queue) Less(i, j int) bool { return q.pages[i].rank < q.pages[j].rank }
func (q *queue) Swap(i, j int)      { q.pages[i], q.pages[j] = q.pages[j], q.pages[i] }
func (q *queue) Push(e any)         { q.pages = append(q.pages, e.(entry)) }

func (q *queue) Pop() any {
	last := q.pages[len(q.pages)-1]
	q.pages = q.pages[:len(q.pages)-1]
	return last
}
