// Package linux runs an unmodified program against a rig. The program and its
// children open /dev/spidev* or /dev/i2c-*, and find the chip there.
//
// A seccomp filter hands this process the system calls that may concern the
// devices: calls on paths, the two drivers' ioctls, and I/O on a reserved range
// of descriptor numbers, where open devices are put. The supervisor serves them
// as the kernel's spidev and i2c-dev drivers would, or lets the kernel carry
// them out. That works for static programs too, and needs no privilege. It is a
// stand-in for hardware, and no sandbox.
//
// The filter alone has two gaps, and ptrace closes them for the processes that
// need it. A signal can interrupt a trapped call before the supervisor has
// received it (restart.go), and a program can move a device to a descriptor
// that the filter does not trap (watch.go, passing.go). A debugger takes precedence
// (tracer.go), and the side effects of tracing are undone (ignored.go, throttle.go).
//
// wiring.go puts the spidev nodes and the pins on the board, and gpio.go serves
// Python's RPi.GPIO. In a run with a stimulus or a limit, the program's sleeps move
// simulated time (timeline.go).
//
// stacks.go gives findings their call stacks, from a stopped thread (native.go) or from
// the interpreter (python.go), and pytest.go serves the fixture for pytest.
package linux

import (
	"syscall"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
)

// otherInterfaces is appended to the errors that say why a program cannot run on this system.
const otherInterfaces = "other interfaces are nmsim serve (a socket), nmsim sketch (Arduino), libnmsim (C) and package nmtest (Go)"

// A Program is a command line to run against a rig.
type Program struct {
	Rig  *rig.Rig
	Args []string
	// Address is the chip's spidev node. The rig's board must have a GPIO as its select: by default Address.SelectPin().
	Address SPIAddress
	// FindSelect lets another pin take that one's place, if the program uses it as the select.
	FindSelect bool
	Debugging  callstack.Options
	// Knowledge is in the chip at the start of each pytest test, and Strict makes a warning fail one.
	Knowledge *knowledgefile.Knowledge
	Strict    bool
	// Outputs are the files that the caller will write, which may name inherited descriptors, as /dev/stdout does.
	Outputs []string
	// OnWait is told what the run is waiting for, when that may never come.
	OnWait func(reason string)
}

// An Ending tells how a program's run ended.
type Ending struct {
	// Status is the program's own, or 128 plus Signal.
	Status int
	// Signal ended the program, or the wait for its children. It is 0 if none did.
	Signal syscall.Signal
	// Remarks are for the report.
	Remarks []string
}
