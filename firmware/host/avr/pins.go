package avr

import (
	"fmt"
	"math/bits"

	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/host/ending"
)

type pins struct {
	ports []*port
	// byNumber locates each Arduino pin.
	byNumber []portBit
	wire     [1]byte // the byte on SPI
}

type portBit struct {
	*port
	mask byte
}

// A port follows the registers PINx, DDRx and PORTx, which lie in that order from its address.
type port struct {
	letter            byte
	address           uint16
	numbers           map[int]board.Pin // by bit
	direction, output byte
}

func (p *port) drive(mask byte) board.Drive {
	switch isOutput, high := p.direction&mask != 0, p.output&mask != 0; {
	case isOutput && high:
		return board.High
	case isOutput:
		return board.Low
	case high:
		return board.PulledUp
	}
	return board.Input
}

var portAddresses = map[byte]uint16{'A': 0x20, 'B': 0x23, 'C': 0x26, 'D': 0x29, 'E': 0x2C, 'F': 0x2F, 'G': 0x32, 'H': 0x100, 'J': 0x103, 'K': 0x106, 'L': 0x109}

func (m *machine) connectPins() error {
	byLetter := map[byte]*port{}
	for number, name := range m.part.pins {
		letter, bit := name[0], int(name[1]-'0')
		if byLetter[letter] == nil {
			byLetter[letter] = m.connectPort(letter)
		}
		byLetter[letter].numbers[bit] = board.Pin(number)
		m.pins.byNumber = append(m.pins.byNumber, portBit{byLetter[letter], 1 << bit})
	}
	io := m.Rig.IO
	for _, pin := range append(io.DrivenPins(), io.SelectPin()) {
		if int(pin) >= len(m.part.pins) {
			return fmt.Errorf("the %s has no %v: its pins are 0 to %d", m.part.Name, pin, len(m.part.pins)-1)
		}
	}
	if io.SelectPin() >= 0 {
		chips := m.pins.byNumber[io.SelectPin()]
		m.selectPort, m.selectMask = uint32(chips.address+2), uint32(chips.mask)
		m.opening = m.chipForecast()
	}
	m.setAlarm(stimulusAlarm, 0, m.applyStimulus)
	return nil
}

func (m *machine) connectPort(letter byte) *port {
	p := &port{letter: letter, address: portAddresses[letter], numbers: map[int]board.Pin{}}
	m.pins.ports = append(m.pins.ports, p)
	m.watchWrites(p.address, noteWrites, func(toggled byte) { m.setPort(p, p.direction, p.output^toggled) })
	m.watchWrites(p.address+1, noteWrites, func(direction byte) { m.setPort(p, direction, p.output) })
	m.watchWrites(p.address+2, noteWrites, func(output byte) { m.setPort(p, p.direction, output) })
	m.watchNextRead(p.address, func(pc int) {
		if mask := m.bitsTested(pc) &^ p.direction; mask != 0 {
			if pin, exists := p.numbers[bits.TrailingZeros8(mask)]; exists {
				m.polled(ending.Pin(pin))
			}
		}
	})
	return p
}

func (m *machine) setPort(p *port, direction, output byte) {
	changed := (p.direction ^ direction) | (p.output ^ output)
	p.direction, p.output = direction, output
	// One write can raise a chip select and lower another, and they are then never low together.
	low := direction &^ output
	for _, group := range [...]byte{changed &^ low, changed & low} {
		for ; group != 0; group &= group - 1 {
			if pin, exists := p.numbers[bits.TrailingZeros8(group)]; exists {
				m.Rig.IO.SetPin(pin, p.drive(group&-group))
			}
		}
	}
}

// bitsTested gives the bits that the code at pc wants from the register that it reads, or 0 if that is not plain.
func (m *machine) bitsTested(pc int) byte {
	const window = 12
	load := m.flash.at(pc)
	if load.is(skipOnIOBit) {
		return 1 << (load & 7)
	}
	for at, o := range m.flash.from(pc + load.size()) {
		switch {
		case at > pc+window:
			return 0
		case o.is(skipOnBit) && o.rd() == load.rd():
			return 1 << (o & 7)
		case o.is(andi) && o.upperRd() == load.rd():
			return byte(o.constant())
		case o.is(and) && o.rd() == load.rd():
			return m.data[o.rr()]
		case o.is(and) && o.rr() == load.rd():
			return m.data[o.rd()]
		}
	}
	return 0
}

// samplePinReads asks for the next read of each port. Reporting every read would slow a polling loop.
func (m *machine) samplePinReads() {
	for _, p := range m.pins.ports {
		m.watches[p.address] |= awaitNextRead
	}
}

func (m *machine) applyStimulus() {
	for _, p := range m.pins.ports {
		c := command{kind: drivePins, target: p.letter}
		for bit, pin := range p.numbers {
			high, driven := m.Rig.IO.Driven(pin)
			if driven {
				c.mask |= 1 << bit
			}
			if high {
				c.value |= 1 << bit
			}
		}
		if c.mask != 0 {
			m.send(c)
		}
	}
	if next, changes := m.Rig.IO.NextChange(); changes {
		m.setAlarm(stimulusAlarm, cyclesIn(next), func() {
			m.tookInput()
			m.applyStimulus()
		})
	}
}

func (m *machine) resetPins() {
	for _, p := range m.pins.ports {
		m.setPort(p, 0, 0)
	}
	m.applyStimulus()
}
