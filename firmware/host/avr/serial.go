package avr

import (
	"bufio"
	"bytes"
	"time"

	"github.com/nmsim/nmsim/firmware/host/ending"
)

// The Arduino core's Serial object begins its own fields with pointers to the UART's registers. nmsim finds it by
// them, even with no symbols, and so sees what the sketch has printed and read, apart from what is on the line.
var serialPointers = []byte{0xC5, 0, 0xC4, 0, 0xC0, 0, 0xC1, 0, 0xC2, 0, 0xC6, 0}

// The offsets of the object's fields, and the size of its ring buffers.
const (
	pointersField                  = 12
	rxHead, rxTail, txHead, txTail = 25, 26, 27, 28
	ringSize                       = 64
)

// Input comes a line at a time, and only once the firmware waits for it, as from a person at the serial monitor.
// Otherwise a sketch that empties the buffer before its prompt would swallow the answer.
const (
	looksWhenEmpty = 3
	looksWhenShort = 100 // The firmware leaves what it has unread, and seems to wait for more.
	// A sketch may look only once. If it has not looked this long after Serial.begin(), the first line is typed ahead.
	typingTime = 30 * time.Millisecond
	// A loop that empties the buffer with at most this many cycles between its looks discards that line, which is then typed again.
	discardCycles = 200
	// longestPrompt is how long a wait for input is put off while the firmware prints.
	longestPrompt = time.Second
	// promptTime is the silence after which firmware without the Arduino core is taken to wait.
	promptTime = 100 * time.Millisecond
)

type serial struct {
	keyboard *keyboard
	output   *bufio.Writer
	begun    bool
	object   int   // the address of Serial, or 0
	looks    []int // the instructions that may read its rxHead

	sent, printed int // bytes on the line, and those plus the ones in the ring
	lastSent      time.Duration

	line         []byte // still to be sent
	unread       int
	tail         byte
	emptyLooks   int
	asked        bool // since setup() returned, if it has
	mayTypeAhead bool
	typedAhead   []byte // while the firmware may be discarding it
	lastLook     uint64
	lastMoved    time.Duration
}

func (m *machine) connectSerial(keyboard *keyboard, output *bufio.Writer) {
	m.serial.keyboard, m.serial.output = keyboard, output
	m.watchWrites(ubrr0l, awaitWrites, func(byte) {
		s := &m.serial
		s.mayTypeAhead = s.mayTypeAhead || !s.begun && !s.keyboard.isTerminal
		s.begun, s.lastMoved, m.watches[ucsr0b] = true, m.Rig.Clock.Elapsed(), 0
		m.findSerial()
	})
	// The transmitter is kept on until Serial.begin(), so that the user sees what a board would lose.
	m.watchWrites(ucsr0b, awaitWrites, func(value byte) {
		if value&txen == 0 {
			m.data[ucsr0b] |= txen
			m.data[ucsr0a] |= udre
		}
	})
	m.watchNextRead(udr0, func(int) {
		if s := &m.serial; s.object == 0 {
			m.watches[udr0] |= awaitNextRead
			m.takeInput(min(1, s.unread))
		}
	})
}

func (m *machine) findSerial() {
	s := &m.serial
	if s.object != 0 {
		return
	}
	at := bytes.Index(m.data[m.part.ramStart:m.part.ramEnd], serialPointers)
	if at < 0 {
		return
	}
	s.object = m.part.ramStart + at - pointersField
	m.marker = uint32(s.object + txHead)
	for pc := 0; pc < len(m.flash); pc += 2 {
		o := m.flash.at(pc)
		if o.is(ldd) && o.displacement() == rxHead || o.is(lds) && int(m.flash.at(pc+2)) == s.object+rxHead {
			s.looks = append(s.looks, pc)
			m.trap(pc, trapNext, func() {
				if m.inInterrupt == 0 && (o.is(lds) || m.word(o.pointer()) == s.object) {
					m.look()
				}
			})
		}
	}
}

// sampleLooks asks for the next look at Serial. Reporting every one would slow a polling loop.
func (m *machine) sampleLooks() {
	for _, pc := range m.serial.looks {
		m.traps[pc/2] |= trapNext
	}
}

func (m *machine) print(b byte) {
	s := &m.serial
	if !s.begun && s.sent == 0 {
		m.findSerial()
		m.remark("the firmware printed before Serial.begin(), which on a board shows nothing")
	}
	s.sent++
	_ = s.output.WriteByte(b) // Flush returns the error.
	if b == '\n' {
		m.flush()
	}
	s.lastSent = m.Rig.Clock.Elapsed()
	m.progress.probe.spoil()
	m.progress.lastActive = m.Rig.Clock.Elapsed()
}

func (m *machine) flush() {
	if m.serial.output.Flush() != nil {
		m.over = true
	}
}

// countPrinted credits output to the call that printed it, and not to the later one during which it leaves.
func (m *machine) countPrinted() {
	s := &m.serial
	printed := s.sent
	if s.object != 0 {
		printed += int(m.data[s.object+txHead]-m.data[s.object+txTail]) % ringSize
	}
	if printed > s.printed {
		m.progress.Output(printed-s.printed, false)
		s.printed = printed
	}
}

func (m *machine) isSending() bool { return m.data[ucsr0b]&udrie != 0 && m.interruptsOn != 0 }

// isShifting reports whether the last bytes may still be on the line, where firmware can wait for them.
func (m *machine) isShifting() bool {
	const cyclesInTwoFrames = 2 * 12 * 16
	return m.cycle < cyclesIn(m.serial.lastSent)+cyclesInTwoFrames*uint64(1+m.word(ubrr0l))
}

func (m *machine) isListening() bool { return m.data[ucsr0b]&rxen != 0 }

func (m *machine) takeInput(bytes int) {
	if s := &m.serial; bytes > 0 {
		s.unread, s.emptyLooks, s.asked, s.lastMoved = max(0, s.unread-bytes), 0, true, m.Rig.Clock.Elapsed()
		m.progress.TookInput()
		m.tookInput()
	}
}

func (m *machine) countTaken() {
	if s := &m.serial; s.object != 0 {
		tail := m.data[s.object+rxTail]
		m.takeInput(int(tail-s.tail) % ringSize)
		s.tail = tail
	}
}

func (m *machine) look() {
	s := &m.serial
	m.countTaken()
	if !s.asked {
		s.asked, s.mayTypeAhead, s.lastMoved = true, false, m.Rig.Clock.Elapsed()
	}
	arrived := int(m.data[s.object+rxHead]-s.tail) % ringSize
	if s.typedAhead != nil {
		m.followDiscard(arrived)
	}
	if arrived == 0 {
		m.polled(ending.Serial)
	} else {
		m.progress.SawInput()
	}
	if !s.begun {
		m.remark("the firmware looked for input before Serial.begin(), when none can arrive")
	}
	if arrived < s.unread || len(s.line) > 0 || s.keyboard.isEmpty() || !m.isListening() {
		return
	}
	s.emptyLooks++
	switch {
	case arrived == 0 && s.emptyLooks < looksWhenEmpty:
		m.sampleLooks()
	case arrived == 0 || s.emptyLooks >= looksWhenShort:
		m.awaitLine()
	}
}

func (m *machine) followDiscard(arrived int) {
	s := &m.serial
	switch {
	case s.lastLook != 0 && m.cycle-s.lastLook > discardCycles:
		s.typedAhead = nil
	case arrived > 0:
		s.lastLook = m.cycle
		m.sampleLooks()
	case s.unread == 0 && s.lastLook != 0:
		s.keyboard.again, s.line, s.typedAhead = s.typedAhead, nil, nil
	}
}

// awaitLine waits for a file or a pipe, so that a run repeats. At a terminal the firmware goes on, at about its real speed.
func (m *machine) awaitLine() {
	var deadline <-chan time.Time
	if m.serial.keyboard.isTerminal {
		deadline = time.After(tick)
	}
	// A prompt must be out before the wait for its answer.
	if !m.isSending() || m.Rig.Clock.Elapsed()-m.serial.lastMoved > longestPrompt {
		m.flush()
		m.serial.line = m.serial.keyboard.line(deadline)
		m.feed()
	}
}

// feed sends as much of the line as the firmware has room for. simavr paces it at the baud rate.
func (m *machine) feed() {
	s := &m.serial
	for ; len(s.line) > 0 && s.unread < ringSize-1 && m.isListening(); s.line = s.line[1:] {
		m.send(command{kind: serialInput, value: s.line[0]})
		s.unread, s.emptyLooks, s.lastMoved = s.unread+1, 0, m.Rig.Clock.Elapsed()
	}
}

func (m *machine) tickSerial() {
	s, now := &m.serial, m.Rig.Clock.Elapsed()
	// A line that is still coming is held back, so that a finding does not land inside it.
	if now-s.lastSent > tick {
		m.flush()
	}
	m.findSerial()
	m.countTaken()
	m.sampleLooks()
	switch {
	case !m.isListening():
		s.unread = 0
	case len(s.line) > 0:
		m.feed()
	case s.object == 0:
		s.asked = true
		if s.unread == 0 && now-max(s.lastMoved, m.progress.lastActive) >= promptTime {
			m.awaitLine()
		}
	case s.mayTypeAhead && now-s.lastMoved >= typingTime:
		// The sketch may never look, so a pipe that stays silent must not hold it up.
		const patience = 200 * time.Millisecond
		s.line = s.keyboard.line(time.After(patience))
		s.mayTypeAhead, s.typedAhead = false, s.line
		m.feed()
	}
}

// inputPending reports whether there is typed input that the firmware may still take.
func (m *machine) inputPending() bool {
	s := &m.serial
	if !s.asked || !m.isListening() || s.keyboard.isEmpty() && s.unread == 0 && len(s.line) == 0 {
		return false
	}
	return s.keyboard.isTerminal && s.unread == 0 || m.Rig.Clock.Elapsed()-s.lastMoved < ending.IdleTime
}

func (m *machine) resetSerial() {
	m.serial.unread, m.serial.tail = 0, 0
	if object := m.serial.object; object != 0 {
		m.data[object+rxTail] = 0 // The start-up code is about to clear it.
	}
}
