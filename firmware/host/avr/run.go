// Package avr runs the image of an Arduino Uno or Mega on simavr, with a rig's board on its buses
// and pins. simavr runs in a process of its own, behind thin C glue. The CPU owns the time.
package avr

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// A Run is an image, and how to run it.
type Run struct {
	Image *Image
	Rig   *rig.Rig
	// Loops is how many active calls of loop() end the run.
	Loops int
	// Input and Output are Serial's.
	Input  io.Reader
	Output io.Writer
	// Debugger, unless nil, is from [ListenForDebugger]. The CPU then waits for gdb.
	Debugger *net.TCPListener
	// Debugging's BreakOn needs a Debugger.
	Debugging callstack.Options
	// Directory is an empty directory for the glue's build.
	Directory string
}

// An Ending is how a run ended.
type Ending struct {
	// Status is what the firmware gave to exit().
	Status int
	// Remarks describe what was not checked, but is not a mistake.
	Remarks []string
}

// ListenForDebugger opens a port on loopback. For 0, the system chooses one.
func ListenForDebugger(port uint16) (*net.TCPListener, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("--gdb needs Linux: elsewhere, simavr's debugger cannot be kept off the network")
	}
	return net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
}

// A machine is one run in progress. Its parts are in the files of their names.
type machine struct {
	*Run
	*shared
	part  *Part
	flash code
	cycle uint64

	onWrite map[uint16]func(value byte)
	onRead  map[uint16]func(pc int)
	onTrap  map[int]func()
	alarms  [alarmKinds]pendingAlarm

	pins     pins
	twi      twi
	serial   serial
	crashes  crashes
	progress progress
	stacks   stacks

	isRunning bool
	over      bool
	ending    Ending
}

// Run runs the image until it ends or ctx does. Of the signals that may end ctx, only Ctrl-C is a normal end.
func (r *Run) Run(ctx context.Context) (Ending, error) {
	ctrlC := make(chan os.Signal, 1)
	signal.Notify(ctrlC, os.Interrupt)
	defer signal.Stop(ctrlC)
	glue, err := buildGlue(ctx, r.Directory)
	if ctx.Err() != nil {
		return Ending{}, errors.New("the build was interrupted")
	}
	if err != nil {
		return Ending{}, err
	}
	p, err := newProcess(r.Directory)
	if err != nil {
		return Ending{}, err
	}
	defer p.close()
	m, err := newMachine(ctx, r, p.shared)
	if err != nil {
		return Ending{}, err
	}
	var debugger *os.File
	if r.Debugger != nil {
		debugger, err = r.Debugger.File()
		if err != nil {
			return Ending{}, err
		}
		defer debugger.Close() //nolint:errcheck // Nothing is written to it.
	}
	if err := p.start(ctx, glue, m.part, debugger); err != nil {
		return Ending{}, err
	}
	err = m.serve(p)
	switch {
	case err == nil || ctx.Err() == nil:
	case len(ctrlC) > 0:
		m.progress.Interrupted()
		err = nil
	default:
		r.Rig.IO.Stop()
		m.remark("a signal ended the run at %v", m.now())
		m.ending.Status, err = 128+int(syscall.SIGTERM), nil
	}
	m.ending.Remarks = slices.Concat(m.progress.Remarks(), m.ending.Remarks)
	if unwritten := m.serial.output.Flush(); unwritten != nil {
		err = fmt.Errorf("cannot write to standard output: %w", unwritten)
	}
	return m.ending, err
}

func newMachine(ctx context.Context, r *Run, s *shared) (*machine, error) {
	m := &machine{
		Run: r, shared: s, part: r.Image.Part, flash: r.Image.flash,
		onWrite: map[uint16]func(byte){}, onRead: map[uint16]func(int){}, onTrap: map[int]func(){},
	}
	copy(s.flash[:], bytes.Repeat([]byte{erased}, m.part.flashSize))
	copy(s.flash[:], m.flash)
	copy(s.eeprom[:], bytes.Repeat([]byte{erased}, m.part.eepromSize))
	copy(s.eeprom[:], r.Image.eeprom)
	r.Rig.Clock.Set(0)
	m.connectStacks()
	m.connectCrashes()
	m.connectProgress()
	m.connectSerial(newKeyboard(ctx, r.Input), bufio.NewWriter(r.Output))
	m.connectTWI()
	m.connectEEPROM()
	m.connectSleep()
	return m, m.connectPins()
}

func (m *machine) serve(p *process) error {
	m.isRunning = true
	defer func() { m.isRunning, m.stacks.isLive = false, false }()
	for {
		events, err := p.awaitTurn()
		if err != nil {
			return err
		}
		for i := range events {
			m.take(&events[i])
			if m.over {
				return nil
			}
		}
		m.updateForecast()
		p.endTurn()
	}
}

func (m *machine) take(e *event) {
	m.cycle = e.cycle
	if m.progress.draining {
		m.drain(e)
		return
	}
	m.Rig.Clock.Set(frequency.Seconds(e.cycle))
	m.stacks.isLive = e.kind != spiByte && (e.kind != written || m.watches[e.address]&awaitWrites != 0)
	switch e.kind {
	case transferBegan:
		m.stacks.transfer = m.transferStacks[e.address]
	case written:
		m.onWrite[e.address](e.value)
	case read:
		m.onRead[e.address](int(e.pc))
	case trapped:
		m.takeTrap(int(e.pc))
	case alarm:
		m.ringAlarms()
	case spiByte:
		m.transfer(byte(e.address>>8), byte(e.address), e.value)
	case serialByte:
		m.print(e.value)
	case conversion:
		m.convert()
	case stackCrossed:
		m.checkStack(int(e.address))
	case reset:
		m.watchdogReset()
	case complaint:
		m.takeComplaint(int(m.previousPC))
	case halted:
		m.halt()
	case paused:
		m.flush()
	}
}

func (m *machine) watchWrites(address uint16, how watchFlags, handle func(value byte)) {
	m.watches[address] |= how
	m.onWrite[address] = handle
}

func (m *machine) watchNextRead(address uint16, handle func(pc int)) {
	m.watches[address] |= awaitNextRead
	m.onRead[address] = handle
}

func (m *machine) trap(pc int, how trapFlags, handle func()) {
	if pc >= 0 && pc < m.part.flashSize {
		m.traps[pc/2] |= how
		m.onTrap[pc] = handle
	}
}

func (m *machine) takeTrap(pc int) {
	probed := m.takeProbe(pc)
	if handle := m.onTrap[pc]; handle != nil {
		handle()
	} else if !probed && m.flash.at(pc) == erasedWord {
		m.crash("it jumped from %s to 0x%04X, where there is no code", m.lastPlace(), pc)
	}
}

func (m *machine) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(m.ending.Remarks, text) {
		m.ending.Remarks = append(m.ending.Remarks, text)
	}
}

// Each kind of alarm has at most one pending.
type alarmKind int

const (
	stimulusAlarm alarmKind = iota
	twiAlarm
	eepromAlarm
	heapAlarm
	tickAlarm
	alarmKinds
)

type pendingAlarm struct {
	cycle uint64
	ring  func()
}

// cyclesIn rounds up, so that an alarm never rings early.
func cyclesIn(d time.Duration) uint64 {
	return registers.GHz.Convert(uint64(max(d, 1))-1, frequency) + 1
}

// setAlarm has ring called at a cycle. A nil ring cancels the alarm.
func (m *machine) setAlarm(kind alarmKind, cycle uint64, ring func()) {
	m.alarms[kind], m.alarm = pendingAlarm{cycle, ring}, math.MaxInt64
	for _, a := range m.alarms {
		if a.ring != nil {
			m.alarm = min(m.alarm, max(a.cycle, m.cycle+1))
		}
	}
}

func (m *machine) ringAlarms() {
	for kind := range alarmKinds {
		if a := m.alarms[kind]; a.ring != nil && a.cycle <= m.cycle && !m.over {
			m.setAlarm(kind, 0, nil)
			a.ring()
		}
	}
}
