//go:build unix

package arduino

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"syscall"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/host/ending"
	"github.com/nmsim/nmsim/firmware/host/socket"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// The core sends these events among its requests. core/host.h has the same letters and numbers.
const (
	// What the sketch did since its last request: flags (1), the kind (1) and number (1) of
	// what it last polled, bytes printed (2), and nanoseconds spent polling (8).
	news = 'n'
	// A delay: nanoseconds (8).
	sleep = 'z'
	// An input's kind (1) and number (1); gives its value (2), and how often the stimulus has changed it (4).
	input = 'i'
	// The sketch has gone on for long in a way that time cannot change: a kind of stall (1).
	stalled = 's'
	// A bus was used while it was off: S or W (1), whether it was ever begun (1), and whether a transaction has switched it on (1).
	notBegun = 'b'
	// Wire dropped something: an index into wireLosses (1), and the address (1).
	wireLoss = 'w'
	// A write on the host failed: the place and the reason, as text.
	writeFailure = 'f'
	// The call stack of the requests that follow: its slot (2). These two have the host's byte order.
	stack = 'k'
	// The same, for a stack that is not in its slot yet: the slot (4), and then each site's address (4).
	newStack = 'K'
	// The sketch has crashed: the signal (1). Its stack follows, if it can be found.
	crash = 'x'
	// The next I2C message follows the last with no stop between them.
	repeatedStart = 'r'
)

// The flags of news.
const (
	idleLoopReturned = 1 << iota
	lookedAtSerial
	tookInput
	moreInput
	didIO
	returned
	sawInput
)

// The kinds of input.
const (
	serialInput = iota + 1
	pinInput
	analogInput
)

// The kinds of stall.
const (
	inIdleLoops = iota
	inPolls
	inCode
)

const noTransmission = "bytes were written to Wire with no beginTransmission, and were dropped"

var wireLosses = []string{
	"a transmission had more than 32 bytes, and Wire dropped the rest",
	"bytes were written to Wire, and no endTransmission sent them",
	noTransmission,
	"requestFrom asked for more than 32 bytes, and got 32",
}

// events performs a sketch's requests, and keeps its watch informed.
type events struct {
	rig   *rig.Rig
	host  socket.Host
	watch *ending.Watch

	stacks       stacks
	hasEnded     bool
	breaks       bool // the sketch is to stop in the debugger
	crash        syscall.Signal
	polled       ending.Wait
	moreInput    bool
	over         bool
	remarks      []string
	writeFailure error
}

func (e *events) isOver() bool {
	e.stacks.isCurrent = false
	e.over = e.watch.Over()
	return e.over
}

func (e *events) perform(kind byte, body []byte) (status byte, reply []byte) {
	e.stacks.isCurrent = kind == wireLoss
	switch length := len(body); {
	case kind == crash && length == 1:
		e.crash, e.stacks.last = syscall.Signal(body[0]), nil
	case kind == stack && length == 2:
		e.stacks.last = e.stacks.slots[binary.NativeEndian.Uint16(body)%slotCount]
	case kind == newStack && length >= 4:
		e.stacks.add(body)
	case kind == writeFailure:
		e.writeFailure = cmp.Or(e.writeFailure, fmt.Errorf("cannot write to %s", body))
	case kind == wireLoss && length == 2 && int(body[0]) < len(wireLosses) && !e.rig.IO.Stopped():
		e.takeWireLoss(wireLosses[body[0]], body[1])
	case e.over, e.rig.IO.TimeIsUp() && e.isOver(): // The sketch had run ahead of its end.
	case kind == news && length == 13:
		e.takeNews(body)
	case kind == repeatedStart:
		e.rig.I2C.Join(i2c.RepeatedStart)
	case kind == sleep && length == 8:
		e.watch.Slept(e.host.Delay(binary.BigEndian.Uint64(body)))
	case kind == input && length == 2:
		return socket.OK, e.readInput(body[0], int(body[1]))
	case kind == stalled && length == 1:
		e.stacks.isCurrent = body[0] != inIdleLoops
		e.takeStall(body[0])
	case kind == notBegun && length == 3:
		e.stacks.isCurrent = true
		e.takeNotBegun(body[0], body[1] != 0, body[2] != 0)
	case kind == socket.SPIBytes, kind == socket.I2CTransfer, kind == socket.Load, kind == socket.Store:
		e.watch.Traffic()
		fallthrough
	default:
		e.stacks.isCurrent = true
		return e.host.Perform(kind, body)
	}
	return socket.OK, nil
}

func (e *events) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.remarks, text) {
		e.remarks = append(e.remarks, text)
	}
}

func waitFor(kind byte, number int) ending.Wait {
	switch {
	case kind == pinInput:
		return ending.Pin(board.Pin(number))
	case kind == analogInput:
		return ending.Analog(number)
	case number > 0:
		return ending.Serial + ending.Wait(fmt.Sprint(number))
	}
	return ending.Serial
}

func (e *events) takeNews(body []byte) {
	flags, w := body[0], e.watch
	e.host.Delay(binary.BigEndian.Uint64(body[5:]))
	if flags&lookedAtSerial != 0 {
		w.Polled(ending.Serial)
	}
	if body[1] != 0 {
		e.polled = waitFor(body[1], int(body[2]))
		w.Polled(e.polled)
	}
	if flags&sawInput != 0 {
		w.SawInput()
	}
	if flags&tookInput != 0 {
		w.TookInput()
	}
	e.moreInput = flags&moreInput != 0
	w.InputPending = e.moreInput && w.AsksForInput()
	if flags&idleLoopReturned != 0 {
		w.Returned()
	}
	if printed := int(binary.BigEndian.Uint16(body[3:])); printed > 0 || flags&didIO != 0 {
		w.Output(max(printed, 1), true)
	}
	if flags&returned != 0 {
		w.Returned()
	}
	if flags&(returned|idleLoopReturned) != 0 {
		e.isOver()
	}
}

func (e *events) readInput(kind byte, number int) []byte {
	value, changes := e.rig.IO.Analog(number), 0
	if pin := board.Pin(number); kind == pinInput {
		value, changes = int(flag(e.rig.IO.Level(pin))), e.rig.IO.Changes(pin)
	}
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(nil, uint16(value)), uint32(changes))
}

func (e *events) takeStall(kind byte) {
	switch {
	case kind == inIdleLoops:
		e.watch.Settled()
	case kind == inCode:
		e.remark("the sketch used its --watchdog of processor time with no traffic or output; raise it for a long computation")
		e.watch.Hangs()
	case !e.watch.InputPending:
		e.watch.Stuck(e.polled)
	}
}

func (e *events) takeNotBegun(bus byte, everBegun, switchedOn bool) {
	name := map[byte]string{'S': "SPI", 'W': "Wire"}[bus]
	report := e.rig.IO.Report.About(name + ".end")
	switch {
	case !everBegun:
		e.rig.IO.NotBegun(name)
	case switchedOn:
		report.ReportAs(registers.Warning, "bus-not-begun", "SPI was used after SPI.end(); beginTransaction switches an AVR's port on again, and other boards need SPI.begin()")
	default:
		report.Missed("%s was used after %[1]s.end()", name)
		report.Reportf("bus-not-begun", "%s was used after %[1]s.end(), so on a board the transfer hangs or reaches nobody", name)
	}
}

func (e *events) takeWireLoss(what string, address byte) {
	e.rig.I2C.Report.Missed("%s", what)
	// With no transmission begun, the address is left over from an earlier one, or is still 0.
	if address == i2c.Address || what == noTransmission {
		e.rig.I2C.Report.About(what).Reportf("wire-lost", "%s", what)
	} else {
		e.remark("at I2C address 0x%02X, %s", address, what)
	}
}

func (e *events) reportCrash() {
	cause := map[syscall.Signal]string{
		syscall.SIGSEGV: "it used a bad pointer or index, or overflowed its stack",
		syscall.SIGABRT: "a sanitizer, an assertion or the C library stopped it",
	}[e.crash]
	e.rig.IO.Report.Reportf("cpu-crash", "the sketch crashed with %s: %s", unix.SignalName(e.crash), cmp.Or(cause, e.crash.String()))
	e.rig.IO.Stop()
}
