package avr

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/nmsim/nmsim/registers"
)

// restartsInALoop is how many restarts, with no input between them, make a loop.
const restartsInALoop = 3

const crashRule = "cpu-crash"

type crashes struct {
	restarts int
	// atReset is set until the CPU leaves address 0 after a reset.
	atReset bool
	crashed bool
}

func (m *machine) connectCrashes() {
	start := m.Image.startup
	for pc := len(m.flash) &^ 1; pc < m.part.flashSize; pc += 2 {
		m.traps[pc/2] = trapAlways
	}
	m.crashes.atReset = true
	m.trap(0, trapAlways, func() {
		if !m.crashes.atReset {
			m.restarted(fmt.Sprintf("a jump from %s to address 0, as through a null pointer, restarted the firmware", m.lastPlace()))
		}
		m.crashes.atReset = false
	})
	for vector := 1; vector < m.part.vectors; vector++ {
		if target, _ := m.flash.jumpAt(vector * vectorSize); target == start.badInterrupt && target != 0 {
			m.trap(vector*vectorSize, trapAlways, func() {
				if m.inInterrupt == 0 {
					m.crash("it jumped from %s into the interrupt vectors", m.lastPlace())
				}
				m.crash("interrupt %d (__vector_%[1]d) was enabled and has no handler", vector)
			})
		}
	}
	if start.exit != 0 {
		m.trap(start.exit, trapAlways, func() {
			const firstArgument = 24
			m.ending.Status, m.over = int(m.data[firstArgument]), true
		})
	}
	if abort, linked := m.Image.symbols.function("abort"); linked {
		m.trap(abort, trapAlways, func() { m.crash("it called abort() at %s, as a failed assert does", m.lastPlace()) })
	}
	heapEnd, _ := m.Image.symbols.variable("__brkval")
	m.stackFloor, m.heapEnd = uint32(start.variablesEnd), uint32(heapEnd)
}

func (m *machine) lastPlace() string { return m.Image.place(int(m.previousPC)) }

func (m *machine) now() time.Duration { return m.Rig.Clock.Elapsed().Round(time.Microsecond) }

// fail also sets the status, so that allowing the rule does not let such firmware pass.
func (m *machine) fail(cause, format string, args ...any) {
	m.Rig.IO.Report.About(cause).Reportf(crashRule, format, args...)
	m.Rig.IO.Stop()
	m.ending.Status = 1
	m.remark("%s ended the run", cause)
}

// crash ends the run. Under a debugger it first stops there, and the run ends when the user goes on.
func (m *machine) crash(format string, args ...any) {
	if m.crashes.crashed {
		return
	}
	m.fail("a crash", "the CPU crashed at %v: %s", m.now(), fmt.Sprintf(format, args...))
	m.crashes.crashed, m.over = true, m.Debugger == nil
	m.progress.draining = true
	m.send(command{kind: pause})
}

// checkStack tells a stack that has grown too far from a switch to a task's stack, which an RTOS keeps among the variables.
func (m *machine) checkStack(before int) {
	const mostPushed = 6 // by a call and an interrupt
	pointer, floor, what := m.word(spl), int(m.stackFloor), "variables"
	if pointer+1 >= floor {
		floor, what = m.word(int(m.heapEnd)), "heap"
	}
	if last := int(m.previousPC); what == "heap" && m.flash.at(last).is(sts) && uint32(m.flash.at(last+2))-m.heapEnd < 2 {
		// An interrupt has come between the two halves of a new end, which may look higher than both the old and the new.
		heapEnd := m.heapEnd
		m.heapEnd = 0
		m.setAlarm(heapAlarm, m.cycle+cyclesIn(tick), func() { m.heapEnd = heapEnd })
		return
	}
	if before-pointer > mostPushed && !m.flash.at(int(m.previousPC)).is(outSPL) {
		m.stackFloor, m.heapEnd, m.stacks.switched = 0, 0, true
		m.remark("the firmware switches stacks, so their sizes were not checked")
		return
	}
	m.crash("the stack grew to %d bytes at %s, and ran into the %s, which leave it %d", m.part.ramEnd-pointer, m.lastPlace(), what, m.part.ramEnd+1-floor)
}

// simavr reports these only in its log.
var (
	badAccess = regexp.MustCompile(`(?:Invalid|Wrapping) (read|write) address.*Address ([0-9a-f]{4})`)
	badEEPROM = regexp.MustCompile(`EEPROM.*out of bounds: ([0-9a-f]{4})`)
	colours   = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

func (m *machine) takeComplaint(pc int) {
	raw, _, _ := bytes.Cut(m.complaint[:], []byte{0})
	text := strings.TrimSpace(colours.ReplaceAllString(string(raw), ""))
	access, eeprom := badAccess.FindStringSubmatch(text), badEEPROM.FindStringSubmatch(text)
	const mostRemarks = 10
	switch {
	case access != nil:
		m.crash("the instruction at %s tried to %s address 0x%s, and RAM ends at 0x%04X", m.Image.place(pc), access[1], strings.ToUpper(access[2]), m.part.ramEnd)
	case strings.Contains(text, "Invalid Opcode"):
		m.crash("the word 0x%04X at %s is no instruction", m.flash.at(pc), m.Image.place(pc))
	case strings.Contains(text, "crashed"):
		m.crash("simavr stopped at %s", m.Image.place(pc))
	case eeprom != nil:
		m.remark("an EEPROM address past the %s's %d bytes wrapped round", m.part.Name, m.part.eepromSize)
	case strings.HasPrefix(text, "GDB"), strings.Contains(text, "avr_timer_write_ocr"): // tone() draws the second.
	case len(m.ending.Remarks) < mostRemarks:
		m.remark("simavr says: %s", text)
	}
}

func (m *machine) watchdogReset() {
	m.crashes.atReset = true
	m.Rig.SPI.Abandon()
	m.resetPins()
	m.resetTWI()
	m.restarted("the watchdog reset the CPU while it was at " + m.lastPlace())
}

// restarted gives a warning for one restart, since firmware may mean it, and an error for a loop of them.
func (m *machine) restarted(how string) {
	m.resetSerial()
	m.progress.probe.spoil()
	m.crashes.restarts++
	if m.crashes.restarts < restartsInALoop {
		m.Rig.IO.Report.About("restart").ReportAs(registers.Warning, crashRule, "at %v, %s", m.now(), how)
		return
	}
	m.fail("a reset loop", "the firmware is in a reset loop: %d times in a row, %s", restartsInALoop, how)
	m.over = true
}

// tookInput is for any input, after which a restart is no longer part of a loop.
func (m *machine) tookInput() {
	m.crashes.restarts = 0
	m.progress.probe.spoil()
	m.progress.lastInput = m.Rig.Clock.Elapsed()
}
