package avr

import "github.com/nmsim/nmsim/firmware/host/turns"

// shared is the memory that nmsim and the glue take turns to use. glue/glue.h has the same layout and constants.
type shared struct {
	turns.State

	eventCount, commandCount uint32
	// These describe the CPU at the last event. previousPC is the instruction that ran last.
	previousPC, inInterrupt, interruptsOn uint32

	selectPort, selectMask uint32 // the chip's select
	marker                 uint32 // A change of the byte at this address counts as an event for trapIfBusy.
	stackFloor             uint32 // the first address past the variables, or 0
	heapEnd                uint32 // the address of the pointer to the heap's end, or 0
	analog                 uint32 // what ADCH and ADCL read
	// followsCalls asks for call stacks, and inLockstep for a turn at each event.
	followsCalls, inLockstep uint32
	// forecast lets SPI bytes pass with no turn for nmsim. A fall of the chip's select sets it to opening.
	forecast, opening forecast
	alarm             uint64 // the cycle of the next alarm

	events [4096]event
	// liveStack is the CPU's at the last event.
	liveStack      stack
	transferStacks [4096]stack
	commands       [256]command
	complaint      [256]byte
	watches        [0x200]watchFlags  // by I/O address
	traps          [1 << 17]trapFlags // by word of flash
	eeprom         [1 << 12]byte
	data           [1 << 16]byte // the registers, I/O and RAM
	flash          [1 << 24]byte
}

type forecast struct{ bytes, miso uint32 }

// A stack holds the instruction that ran last, and then each call or interrupt that it lies in.
type stack struct {
	depth uint32
	sites [31]uint32
}

// An event is something that the CPU did. The glue waits for nmsim after any but a noted write, a
// byte on Serial and an SPI byte that was forecast, so memory is current only for the others.
type event struct {
	cycle   uint64
	pc      uint32
	address uint16
	kind    eventKind
	value   byte
}

type eventKind byte

const (
	written       eventKind = iota // value, to a watched address
	read                           // of a watched address, before it happens
	trapped                        // before the instruction at pc
	alarm                          // The cycle in shared.alarm has come.
	spiByte                        // value; address holds SPCR and SPSR
	serialByte                     // value
	conversion                     // The ADC starts one.
	stackCrossed                   // address holds the stack pointer before
	reset                          // by the watchdog
	complaint                      // from simavr's log
	halted                         // The CPU sleeps with interrupts off.
	paused                         // in the debugger
	transferBegan                  // address is its stack's index in transferStacks
)

type command struct {
	kind                commandKind
	target, mask, value byte
}

type commandKind byte

const (
	raiseInterrupt commandKind = iota // target is the vector
	clearInterrupt
	drivePins // target is the port's letter
	serialInput
	pause
)

// watchFlags say what to do at an I/O address. Only those that have some at the start can get others.
type watchFlags byte

const (
	noteWrites watchFlags = 1 << iota
	awaitWrites
	awaitNextRead
	replaced // nmsim alone changes the register.
)

type trapFlags byte

const (
	trapNext trapFlags = 1 << iota
	trapAlways
	trapIfBusy // only after another event, so that an idle loop() costs no turns
)

func (s *shared) send(c command) {
	s.commands[s.commandCount] = c
	s.commandCount++
}

func (s *shared) word(address int) int { return int(s.data[address]) | int(s.data[address+1])<<8 }
