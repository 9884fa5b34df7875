package avr

import (
	"time"

	"github.com/nmsim/nmsim/firmware/host/ending"
	"github.com/nmsim/nmsim/registers"
)

// tick is the simulated time between looks at how the firmware is getting on.
const tick = 4 * time.Millisecond

// longestSilence ends a run that halts with while (1) delay(10);, since simulating an hour takes minutes.
const longestSilence = 3 * time.Minute

// A judge decides when a run is over. It is an [ending.Watch] if the image has a loop().
type judge interface {
	Traffic()
	Output(bytes int, instant bool)
	Polled(ending.Wait)
	SawInput()
	TookInput()
	Returned()
	Settled()
	Stuck(ending.Wait)
	Hangs()
	Interrupted()
	Over() bool
	Remarks() []string
}

type progress struct {
	judge
	watch  *ending.Watch // nil with no loop()
	inLoop bool
	probe  probe

	lastActive, lastInput time.Duration
	// draining is set once the run has ended, while Serial sends what it holds.
	draining bool
}

func (m *machine) connectProgress() {
	p := &m.progress
	if loop, found := m.Image.findLoop(); found {
		p.watch = ending.New(m.Rig, m.Loops)
		p.judge, p.watch.LongestSilence = p.watch, longestSilence
		m.trap(loop.entry, trapNext, func() {
			if !p.inLoop {
				m.returned(loop.entry)
			}
		})
		m.trap(loop.between, trapIfBusy, func() { m.returned(loop.between) })
	} else {
		p.judge = &loopless{machine: m}
	}
	m.connectProbe()
	m.setAlarm(tickAlarm, 0, m.tick)
}

func (m *machine) traffic() {
	m.progress.Traffic()
	m.progress.probe.spoil()
	m.progress.lastActive = m.Rig.Clock.Elapsed()
}

func (m *machine) polled(what ending.Wait) {
	m.progress.Polled(what)
	m.progress.probe.polled = what
}

func (m *machine) tellOfInput() {
	if watch := m.progress.watch; watch != nil {
		watch.InputPending = m.inputPending()
	}
}

// returned is for the CPU at pc, after setup() or loop().
func (m *machine) returned(pc int) {
	p := &m.progress
	m.countPrinted()
	m.countTaken()
	if !p.inLoop {
		p.inLoop, m.serial.asked = true, false
		m.sampleLooks()
		m.samplePinReads()
	}
	m.tellOfInput()
	p.probe.returned = true
	p.Returned()
	if p.Over() {
		// The sketch is parked here, so that it prints no more while Serial's interrupt empties the buffer.
		const jumpToItself = "\xFF\xCF"
		copy(m.shared.flash[pc:], jumpToItself)
		m.finish()
	}
}

// finish ends the run, once what has been printed is out. --for cuts that short, as it does everything.
func (m *machine) finish() {
	m.progress.draining = true
	m.over = !m.isSending() || m.Rig.IO.TimeIsUp()
	m.progress.lastActive = m.Rig.Clock.Elapsed()
}

// drain takes the events after the end of a run, and keeps only the output.
func (m *machine) drain(e *event) {
	const slowestBuffer = 3 * time.Second // 64 bytes at 300 baud
	switch {
	case e.kind == paused:
		m.flush()
	case m.crashes.crashed:
		m.over = e.kind == alarm || e.kind == halted
	case e.kind == serialByte:
		_ = m.serial.output.WriteByte(e.value) // Flush returns the error.
	case e.kind == alarm:
		m.over = m.data[ucsr0b]&udrie == 0 || m.cycle > cyclesIn(m.progress.lastActive+slowestBuffer)
		m.alarm = m.cycle + cyclesIn(tick)
	case e.kind == halted:
		m.over = true
	}
}

func (m *machine) tick() {
	next := m.cycle + cyclesIn(tick)
	if limit := m.Rig.IO.Limit(); limit != 0 {
		next = min(next, cyclesIn(limit))
	}
	m.setAlarm(tickAlarm, next, m.tick)
	m.tickSerial()
	m.samplePinReads()
	m.tellOfInput()
	m.tickProbe()
	// What the firmware does next is not checked, so it is not shown either.
	m.over = m.over || m.progress.Over()
}

// halt is for a CPU that sleeps with its interrupts off.
func (m *machine) halt() {
	m.skipToLimit()
	m.progress.Hangs()
	m.over = true
}

// skipToLimit passes the time that --for has left, when nothing more can happen in it.
func (m *machine) skipToLimit() { m.Rig.Clock.Set(registers.Seconds(m.Rig.IO.Limit().Seconds())) }
