package chip_test

import (
	. "github.com/nmsim/nmsim/registers" //nolint:revive // the model reads like the datasheet
)

// literal is the slow, obvious model: every rule as written, every neuron on every command.
type literal struct {
	part    Part
	neurons []literalNeuron

	gcr, mode             uint8
	minif, maxif          uint16
	index, count, pointer int
	latch                 int
	status                Status
	clock                 uint64
	facts                 Facts
	nearest, searched     uint16
	firedAND              uint16
	answerers             int
	standing              bool
	unwrapped             int // the index, had it not wrapped
	assumed               Assumptions
}

type literalNeuron struct {
	Neuron
	inBroadcast, fired, pending, selected bool
	fresh                                 int // the bytes up to the last that was written since the FORGET
}

func (n *literalNeuron) store(index int, b byte) { n.Memory[index], n.fresh = b, max(n.fresh, index+1) }

func (n *literalNeuron) stale(index int) bool { return index >= n.fresh && n.Memory[index] != 0 }

func (m *literal) note(fact Facts, holds bool) {
	if holds {
		m.facts |= fact
	}
}

func (m *literal) assume(a Assumptions, decides bool) {
	if decides {
		m.assumed |= a
	}
}

func (m *literal) setIndex(index int) { m.index, m.unwrapped = index, index }

func (m *literal) ignore(a Address) {
	m.facts |= Ignored
	m.note(NotModelled, a >= 0x10 && m.part.Name == "cm1k")
}

func newLiteral(part Part, chips int) *literal {
	m := &literal{part: part, neurons: make([]literalNeuron, part.Neurons*chips), gcr: 1, minif: 2, maxif: 0x4000}
	for i := range m.neurons {
		m.neurons[i].Record = Record{NCR: 1, AIF: 0x4000, MINIF: 2}
	}
	return m
}

func (m *literal) reset() {
	clock := m.clock + 260
	*m = *newLiteral(m.part, len(m.neurons)/m.part.Neurons)
	m.clock = clock
}

func (m *literal) committed() int {
	for i := range m.neurons {
		if m.neurons[i].Category() == 0 {
			return i
		}
	}
	return len(m.neurons)
}

func (m *literal) full() bool { return m.committed() == len(m.neurons) }

func (m *literal) each(visit func(*literalNeuron)) {
	for i := range m.neurons {
		visit(&m.neurons[i])
	}
}

func (m *literal) eachInContext(visit func(*literalNeuron)) {
	for i := range m.committed() {
		if n := &m.neurons[i]; n.NCR == m.gcr || m.gcr&0x7F == 0 {
			visit(n)
		}
	}
}

func (m *literal) drop() {
	m.each(func(n *literalNeuron) { n.inBroadcast, n.fired, n.pending, n.selected = false, false, false, false })
	m.latch, m.answerers, m.standing = 0, 0, false
}

func (m *literal) clearStatus() {
	m.drop()
	m.each(func(n *literalNeuron) { n.Fires, n.ID, n.UNC = false, false, false })
	m.status = Unknown
}

func (m *literal) advance() {
	m.note(Overran, m.unwrapped == m.part.Length)
	m.index, m.unwrapped = (m.index+1)%m.part.Length, m.unwrapped+1
}

func (m *literal) write(a Address, v uint16) {
	m.clock++
	m.facts = 0
	m.assumed &= FlagOrdersAnswers | SkippedTies
	switch {
	case a == NSR:
		if m.mode&0x10 == 0 && v&0x10 != 0 {
			m.clearStatus()
			m.pointer = m.committed()
		}
		m.mode = uint8(v & 0x30)
		m.setIndex(0)
	case a == INDEXCOMP:
		m.setIndex(int(v) % m.part.Length)
	case a == POWERSAVE:
	case m.mode&0x10 != 0:
		m.writeSR(a, v)
	default:
		m.writeNormal(a, v)
	}
}

func (m *literal) writeNormal(a Address, v uint16) {
	switch a {
	case COMP:
		m.component(byte(v))
	case LCOMP:
		m.component(byte(v))
		m.fire()
	case CAT:
		m.learn(v & 0x7FFF)
	case MINIF:
		m.minif = v
	case MAXIF:
		m.maxif = v
	case GCR:
		m.gcr = uint8(v)
	case TESTCOMP:
		for i := range m.committed() {
			m.neurons[i].store(m.index, byte(v))
		}
	case FORGET:
		m.each(func(n *literalNeuron) { n.CAT, n.Distance, n.fresh = 0, 0, 0 })
		m.setIndex(0)
		m.count, m.gcr, m.minif, m.maxif = 0, 1, 2, 0x4000
		m.clearStatus()
	default:
		m.ignore(a)
	}
}

func (m *literal) component(b byte) {
	m.clearStatus()
	m.eachInContext(func(n *literalNeuron) {
		if m.index == 0 {
			n.Distance = 0
		}
		difference := uint16(max(b, n.Memory[m.index]) - min(b, n.Memory[m.index]))
		if m.gcr&0x80 != 0 {
			n.Distance = max(n.Distance, difference)
		} else {
			n.Distance += difference
		}
	})
	if !m.full() {
		m.neurons[m.committed()].store(m.index, b)
	}
	m.advance()
}

func (m *literal) fire() {
	length := (m.unwrapped-1)%m.part.Length + 1
	m.setIndex(0)
	m.standing, m.assumed, m.firedAND = true, 0, 0xFFFF
	bus, anyInContext := uint16(0x7FFF), false
	m.eachInContext(func(n *literalNeuron) {
		n.inBroadcast, anyInContext = true, true
		for index := range length {
			m.note(StaleByte, n.stale(index))
		}
		if m.mode&0x20 != 0 || n.Distance < n.AIF {
			n.fired, n.pending, n.Fires = true, true, true
			bus &= n.Category()
			m.firedAND &= n.CAT
		}
	})
	m.each(func(n *literalNeuron) {
		n.UNC = n.fired && n.Category() != bus
		if n.UNC {
			m.status = Uncertain
		}
	})
	m.each(func(n *literalNeuron) {
		n.ID = n.fired && m.status != Uncertain
		if n.ID {
			m.status = Identified
		}
	})
	if m.committed() > 0 {
		m.clock += 2
		if !anyInContext {
			m.facts |= NoneInContext
		}
	}
}

func (m *literal) learn(category uint16) {
	defer m.drop()
	m.note(NoVector, !m.standing)
	known, measured, d, rival := false, false, uint16(0xFFFF), uint16(0xFFFF)
	m.each(func(n *literalNeuron) {
		known = known || n.fired && n.Category() == category
		if n.inBroadcast {
			measured, d = true, min(d, n.Distance)
		}
		if n.inBroadcast && n.Category() != category {
			rival = min(rival, n.Distance)
		}
	})
	if !known {
		m.clock += 18
		m.searched = d
	}
	if m.full() {
		if category != 0 && !known {
			m.facts |= LostToFullChain
		}
		return
	}
	m.each(func(n *literalNeuron) {
		if n.fired && n.Category() != category {
			before := n.Record
			m.assume(DegenerateAtMINIF, n.Distance == n.MINIF && !n.Degenerated())
			n.AIF = min(n.AIF, max(n.Distance, n.MINIF))
			if n.Distance <= n.MINIF {
				n.CAT |= 0x8000
			}
			if n.Record != before {
				m.facts |= Shrank
			}
		}
	})
	if category == 0 || known {
		return
	}
	if !measured {
		d = m.maxif
	}
	m.assume(OwnCategoryLimitsAIF, d < min(rival, m.maxif))
	m.assume(BornDegenerated, measured && d <= m.minif)
	m.assume(AIFFloor, min(d, m.maxif) < m.minif)
	n := &m.neurons[m.committed()]
	n.CAT, n.NCR, n.MINIF, n.Distance, n.AIF = category, m.gcr, m.minif, 0, max(m.minif, min(d, m.maxif))
	if measured && d <= m.minif {
		n.CAT |= 0x8000
	}
	m.count = m.committed()
	m.facts |= Learned
}

func (m *literal) read(a Address) uint16 {
	m.clock++
	m.facts = 0
	m.assumed &= FlagOrdersAnswers | SkippedTies
	switch {
	case a == NSR:
		return uint16(m.mode) | uint16(m.status)
	case m.mode&0x10 != 0:
		return m.readSR(a)
	case a == DIST:
		return m.readDistance()
	case a == CAT:
		return m.readCategory()
	case a == NID:
		if m.answerers > 1 {
			m.facts |= SharedNID
		}
		return uint16(m.latch)
	case a == MINIF:
		return m.minif
	case a == MAXIF:
		return m.maxif
	case a == GCR:
		return uint16(m.gcr)
	case a == NCOUNT && !m.full():
		return uint16(m.count)
	case a == NCR && !m.full() && m.part.Name != "curie":
		return uint16((m.committed() + 1) >> 16)
	case a == NCOUNT:
		m.facts |= ChainFull
	case a != NCR:
		m.ignore(a)
	}
	return 0xFFFF
}

func (m *literal) readDistance() uint16 {
	m.clock += 17
	least, skippedWords := uint16(0xFFFF), map[uint16]bool{}
	m.each(func(n *literalNeuron) {
		if n.selected {
			skippedWords[n.CAT] = true
			m.assume(SkippedTies, len(skippedWords) > 1)
			n.pending = false
			m.facts |= SkippedSelection
		}
		if n.pending {
			least = min(least, n.Distance)
		}
	})
	m.each(func(n *literalNeuron) { n.selected = n.pending && n.Distance == least })
	return least
}

func (m *literal) readCategory() uint16 {
	m.clock += 18
	if m.status == Identified && m.mode&0x20 == 0 {
		m.clock -= 16
	}
	hasSelection := false
	m.each(func(n *literalNeuron) { hasSelection = hasSelection || n.selected })
	isCandidate := func(n *literalNeuron) bool { return n.selected || n.pending && !hasSelection }
	least, nearestKey, categories := uint16(0xFFFF), ^uint32(0), map[uint16]bool{}
	m.each(func(n *literalNeuron) {
		if isCandidate(n) {
			least, categories[n.Category()] = min(least, n.CAT), true
			nearestKey = min(nearestKey, uint32(n.Distance)<<16|uint32(n.CAT))
		}
	})
	if !hasSelection && len(categories) > 1 {
		m.facts, m.nearest = m.facts|MixedPending, uint16(nearestKey)
	}
	m.each(func(n *literalNeuron) {
		m.assume(FlagOrdersAnswers, isCandidate(n) && least < 0x8000 && n.Degenerated() && n.Category() <= least)
	})
	m.latch, m.answerers = -1, 0
	for i := range m.neurons {
		n := &m.neurons[i]
		if isCandidate(n) && n.CAT == least {
			n.pending = false
			m.latch &= i + 1
			m.answerers++
		}
		n.selected = false
	}
	if m.answerers == 0 {
		m.latch = 0
	}
	return least
}

// pointed gives the neuron that SR mode reaches; past the end, one that reads all ones and is thrown away.
func (m *literal) pointed() (*literalNeuron, bool) {
	if m.pointer < len(m.neurons) {
		return &m.neurons[m.pointer], true
	}
	m.facts |= PastEnd
	return new(literalNeuron), false
}

func (m *literal) readSR(a Address) uint16 {
	if a != NCR && a != COMP && a != CAT && a != AIF && a != MINIF && a != NID && a != NCOUNT {
		m.ignore(a)
		return 0xFFFF
	}
	n, exists := m.pointed()
	id := m.pointer + 1
	value := uint16(id)
	switch a {
	case NCR:
		value = uint16(id>>16<<8) | uint16(n.NCR)
	case COMP:
		value = uint16(n.Memory[m.index])
		m.note(StaleByte, n.stale(m.index))
		m.advance()
	case CAT:
		value, m.pointer = n.CAT, min(id, len(m.neurons))
		m.setIndex(0)
	case AIF:
		value = n.AIF
	case MINIF:
		value = n.MINIF
	case NCOUNT:
		if n.Category() == 0 {
			value--
		}
	}
	if !exists {
		return 0xFFFF
	}
	return value
}

func (m *literal) writeSR(a Address, v uint16) {
	switch a {
	case NCR:
		n, _ := m.pointed()
		n.NCR = uint8(v)
	case COMP:
		n, _ := m.pointed()
		n.store(m.index, byte(v))
		m.advance()
	case AIF:
		n, _ := m.pointed()
		n.AIF = v
	case MINIF:
		n, _ := m.pointed()
		n.MINIF = v
	case CAT:
		n, exists := m.pointed()
		m.setIndex(0)
		n.CAT = v
		if v&0x7FFF == 0 {
			n.CAT = 0
		}
		if exists {
			m.pointer, m.count = m.pointer+1, m.committed()
		}
	case RESETCHAIN:
		m.pointer = 0
		m.setIndex(0)
	case TESTCAT:
		m.each(func(n *literalNeuron) { n.CAT = v & 0x7FFF })
	case TESTCOMP:
		m.each(func(n *literalNeuron) { n.store(m.index, byte(v)) })
		m.advance()
	default:
		m.ignore(a)
	}
}

func (m *literal) look(id int) Neuron {
	n := m.neurons[id-1].Neuron
	switch committed := m.committed(); {
	case id <= committed:
		n.State = Committed
	case id == committed+1:
		n.State = ReadyToLearn
	}
	return n
}
