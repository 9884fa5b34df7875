package avr

import (
	"slices"

	"github.com/nmsim/nmsim/firmware/host/ending"
)

// A probe proves that the firmware will never do anything new, which saves simulating the seconds or the hour that a
// judge would wait. The proof is that the CPU comes back to an instruction with the same registers and RAM, having
// read no clock and had no input, and that no interrupt is enabled but the one that counts millis().
type probe struct {
	// clock holds the addresses of the variables behind millis(), and clockReads the instructions that load them.
	clock, clockReads []int

	ticks    int
	pc       int
	armed    bool
	state    []byte // at the first visit, or nil
	returned bool
	polled   ending.Wait
}

// timerRegisters are TIFR0 to TIFR5, and the low bytes of TCNT0 to TCNT5.
var timerRegisters = []uint16{0x35, 0x36, 0x37, 0x38, 0x39, 0x3A, 0x46, 0x84, 0xB2, 0x94, 0xA4, 0x124}

func (p *probe) spoil() { p.armed, p.state = false, nil }

func (m *machine) connectProbe() {
	p := &m.progress.probe
	for _, address := range timerRegisters {
		if int(address) < m.part.ramStart {
			m.watchNextRead(address, func(int) { p.spoil() })
		}
	}
	const clockBytes = 9 // two counts of 4 bytes, and a fraction
	handler, _ := m.flash.jumpAt(vectorSize * m.part.timer0Overflow)
	end := handler
	for pc, o := range m.flash.from(handler) {
		end = pc
		if o.is(reti) || o.is(call) || o.is(rcall) || o.is(icall) || o.is(jmp) {
			break
		}
		if address := int(m.flash.at(pc + 2)); o.is(sts) && !slices.Contains(p.clock, address) {
			p.clock = append(p.clock, address)
		}
	}
	if len(p.clock) != clockBytes || !m.flash.at(end).is(reti) {
		p.clock = nil // The handler is not the Arduino core's.
	}
	for pc := 0; pc < len(m.flash); pc += 2 {
		if m.flash.at(pc).is(lds) && slices.Contains(p.clock, int(m.flash.at(pc+2))) && (pc < handler || pc > end) {
			p.clockReads = append(p.clockReads, pc)
		}
	}
}

func (m *machine) somethingIsToCome() bool {
	_, changes := m.Rig.IO.NextChange()
	timers := [6]byte(m.data[timsk0:])
	if m.progress.probe.clock != nil {
		timers[0] &^= toie
	}
	interrupts := timers != [6]byte{} || m.data[adcsra]&adie != 0 || m.data[eecr]&eerie != 0
	return changes || m.inputPending() || m.isSending() || m.isShifting() ||
		m.interruptsOn != 0 && interrupts || m.data[wdtcsr]&(wdie|wde) != 0 ||
		m.alarms[twiAlarm].ring != nil || m.alarms[eepromAlarm].ring != nil || m.Debugger != nil
}

func (m *machine) tickProbe() {
	const ticksBetweenProbes = 8
	p := &m.progress.probe
	p.ticks++
	switch {
	case m.somethingIsToCome():
		p.spoil()
		return
	case p.state != nil && !p.armed:
	case p.ticks%ticksBetweenProbes == 0 && m.inInterrupt == 0:
		p.pc, p.state = int(m.previousPC), nil
	default:
		return
	}
	p.armed = true
	m.traps[p.pc/2] |= trapNext
}

// takeProbe is for every trap. It reports whether the trap was at the probe's instruction.
func (m *machine) takeProbe(pc int) bool {
	p := &m.progress.probe
	if _, readsClock := slices.BinarySearch(p.clockReads, pc); readsClock {
		p.spoil()
	}
	switch {
	case pc != p.pc || !p.armed:
	case p.state == nil:
		m.beginProbe()
	case slices.Equal(p.state, m.state()) && !m.somethingIsToCome():
		m.settle()
	default:
		p.spoil()
	}
	return pc == p.pc
}

func (m *machine) beginProbe() {
	p := &m.progress.probe
	p.state, p.armed, p.returned, p.polled = m.state(), false, false, ending.Nothing
	for _, pc := range p.clockReads {
		m.traps[pc/2] |= trapNext
	}
	for address := range m.onRead {
		m.watches[address] |= awaitNextRead
	}
	m.sampleLooks()
}

// state is the registers and RAM, without the clock and what interrupts leave below the stack.
func (m *machine) state() []byte {
	state := slices.Clone(m.data[:m.part.ramEnd+1])
	clear(state[32:spl])
	clear(state[spl+2 : m.part.ramStart])
	const deepestInterrupt = 64
	if top := min(m.word(spl)+1, len(state)); top-deepestInterrupt > m.part.ramStart && m.stackFloor != 0 {
		clear(state[min(top, max(top-deepestInterrupt, int(m.stackFloor))):top])
	}
	for _, address := range m.progress.probe.clock {
		if address < len(state) {
			state[address] = 0
		}
	}
	return state
}

// awaitedInterrupt names the pin whose interrupt could end a wait, as in while (!pressed);.
func (m *machine) awaitedInterrupt() ending.Wait {
	const eimsk, pcicr = 0x3D, 0x68
	switch driven := m.Rig.IO.DrivenPins(); {
	case m.interruptsOn == 0 || m.data[eimsk]|m.data[pcicr] == 0:
		return ending.Nothing
	case len(driven) > 0:
		return ending.Pin(driven[0])
	}
	return "a pin's interrupt"
}

func (m *machine) settle() {
	p := &m.progress
	m.skipToLimit()
	if !p.probe.returned && p.probe.polled == ending.Nothing {
		p.probe.polled = m.awaitedInterrupt()
	}
	if p.probe.polled != ending.Nothing {
		p.Polled(p.probe.polled)
	}
	switch {
	case !p.probe.returned && p.probe.polled == ending.Nothing:
		p.Hangs()
	case m.Rig.IO.TimeIsUp():
	case p.probe.returned:
		p.Settled()
	default:
		p.Stuck(p.probe.polled)
	}
	m.over = p.Over()
	p.probe.spoil()
}
