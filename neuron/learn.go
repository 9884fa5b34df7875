package neuron

import "github.com/nmsim/nmsim/registers"

// A Lesson is what came of teaching a vector.
type Lesson struct {
	Known     bool   // a neuron of that category had fired
	Committed bool   // a new neuron holds the vector
	Shrank    bool   // a neuron's AIF or degenerated flag changed
	Lost      bool   // a neuron would have committed, had one been ready
	Nearest   uint16 // the least distance in the broadcast; Undriven with none, or if Known
	// Assumed are the assumptions that decided an AIF or a degenerated flag.
	Assumed registers.Assumptions

	denied registers.Assumptions
}

// assumes notes that an assumption decides the lesson, and reports whether it holds.
func (l *Lesson) assumes(a registers.Assumptions) bool {
	l.Assumed |= a
	return !l.denied.Has(a)
}

// Learn teaches the last vector as a category, or as a counter-example for
// category 0, and drops the broadcast. It does the opposite of any denied assumption.
func (c *Chain) Learn(category, minif, maxif uint16, denied registers.Assumptions) Lesson {
	c.flush()
	lesson := Lesson{Nearest: registers.Undriven, denied: denied}
	measured := c.phase == standing && c.verdict.InContext
	if measured {
		if c.lacksKeys() || denied.Has(registers.OwnCategoryLimitsAIF) {
			c.settle() // Neurons beyond the nearest will matter.
		}
		c.correct(category, &lesson)
		if !lesson.Known {
			lesson.Nearest = c.nearest()
		}
	}
	c.phase = min(c.phase, dropped)

	switch {
	case category == 0 || lesson.Known:
	case c.Full():
		lesson.Lost = true
	default:
		nearest := lesson.Nearest
		if nearest < maxif && c.nearestRival(category, nearest) > nearest && !lesson.assumes(registers.OwnCategoryLimitsAIF) {
			nearest = c.nearestRival(category, registers.Undriven)
		}
		if measured && nearest <= minif && lesson.assumes(registers.BornDegenerated) {
			category |= registers.Degenerated
		}
		aif := min(nearest, maxif)
		if aif < minif && lesson.assumes(registers.AIFFloor) {
			aif = minif
		}
		p, i := c.own(c.committed)
		p.NCR[i], p.AIF[i], p.MINIF[i], p.Dist[i] = uint16(c.gcr), aif, minif, 0
		c.SetCAT(c.committed, category)
		lesson.Committed = true
	}
	return lesson
}

// nearestRival gives the least distance of a neuron of another category in the
// broadcast's context, or Undriven if none lies within that distance.
func (c *Chain) nearestRival(category, within uint16) uint16 {
	nearest := uint16(registers.Undriven)
	for i, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		if p.verdict.Nearest > within {
			continue
		}
		for n, distance := range p.Dist[:share(i, c.committedAtBroadcast)] {
			if distance <= within && p.CAT[n]&registers.CategoryMask != category && registers.InContext(uint8(p.NCR[n]), c.sentUnder) {
				nearest = min(nearest, distance)
			}
		}
	}
	return nearest
}

// correct shrinks the neurons that fired with another category.
func (c *Chain) correct(category uint16, lesson *Lesson) {
	if c.status == registers.Identified && c.Agreed() == category {
		lesson.Known = true
		return
	}
	frozen := c.Full()
	for i, p := range c.pages[:pagesFor(c.committedAtBroadcast)] {
		if p.verdict.Least == 0 {
			continue
		}
		for n, key := range p.Key[:share(i, c.committedAtBroadcast)] {
			switch {
			case key == 0:
			case uint16(key)&registers.CategoryMask == category:
				lesson.Known = true
			case !frozen:
				p.shrink(n, lesson)
			}
		}
	}
}

func (p *page) shrink(n int, lesson *Lesson) {
	distance, minif, word := p.Dist[n], p.MINIF[n], p.CAT[n]
	if word&registers.Degenerated == 0 && (distance < minif || distance == minif && lesson.assumes(registers.DegenerateAtMINIF)) {
		word |= registers.Degenerated
	}
	aif := min(p.AIF[n], max(distance, minif))
	lesson.Shrank = lesson.Shrank || aif != p.AIF[n] || word != p.CAT[n]
	p.AIF[n], p.CAT[n] = aif, word
}
