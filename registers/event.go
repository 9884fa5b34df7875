package registers

// An Op is what the host did.
type Op uint8

// Read and Write also serve as a register's access rights, where they combine as bits.
const (
	Read Op = 1 << iota
	Write
	Reset
)

func (op Op) String() string {
	switch op {
	case Read:
		return "read"
	case Write:
		return "write"
	}
	return "reset"
}

// Facts are details of a command that the chip knows, but that do not show on its bus.
type Facts uint32

// The facts.
const (
	// Ignored: the register has no such access in this mode.
	Ignored Facts = 1 << iota
	// PastEnd: the Save/Restore pointer was beyond the last neuron.
	PastEnd
	// Searched: the neurons found Event.Bus by a search, one bit per clock.
	Searched
	// Learned: Write CAT committed a neuron.
	Learned
	// Shrank: Write CAT changed a neuron's AIF or degenerated flag.
	Shrank
	// LostToFullChain: Write CAT would have committed a neuron.
	LostToFullChain
	// ChainFull: Read NCOUNT gave 0xFFFF because no neuron is ready to learn.
	ChainFull
	// MixedPending: Read CAT had no selection, and the pending neurons differed in category.
	MixedPending
	// SkippedSelection: Read DIST dropped a selection that no Read CAT had used.
	SkippedSelection
	// SharedNID: Read NID gave the AND of several identifiers.
	SharedNID
	// NoneInContext: the last vector met committed neurons, but none in its context.
	NoneInContext
	// NoVector: Write CAT had no vector to learn.
	NoVector
	// Overran: a component was the first to go past the end of a neuron, so the index wrapped.
	Overran
	// StaleByte: a distance, or a component that was read, depends on a byte left from before a FORGET.
	StaleByte
	// NotModelled: the real chip has the register, and the model lacks it. Ignored is set too.
	NotModelled
	// Busy: the co-processor had not finished its run.
	Busy
)

// Has reports whether any of those facts holds.
func (f Facts) Has(those Facts) bool { return f&those != 0 }

// An Event reports one command, or one burst of 1-clock commands on a register.
type Event struct {
	Op      Op
	Address Address
	Value   uint16 // written or read; in a burst, the last
	Burst   []byte // every value of a burst; nil for a single command
	Clock   uint64 // when it began
	Clocks  uint64 // how long it took in all
	Facts   Facts
	// Assumed holds the assumptions that decided the command's result, clocks or effect.
	Assumed Assumptions

	// The chip's state before the command.
	Mode       uint8 // ModeSR and ModeKNN
	Index      int   // of the next component
	Components int   // of a vector that awaits its Write LCOMP
	Pointer    int   // the neuron that SR mode reaches, from 0

	// The chip's state after the command.
	Status       Status
	GCR          uint8
	MINIF, MAXIF uint16
	Committed    int
	// StatusAssumed holds the assumptions that Status depends on.
	StatusAssumed Assumptions

	// Bus is what the neurons left on DATA: the result of a search, or the
	// category after a Write LCOMP that identifies.
	Bus uint16
	// FiredAND is the AND of the CAT words of the neurons that a Write LCOMP fired.
	FiredAND uint16
	// Nearest is the CAT word of the nearest pending neuron, with MixedPending.
	Nearest uint16
	// Contexts lists the NCRs of the committed neurons. It walks the chain.
	Contexts func() []uint8
	// LearnedLength gives the length of the vectors learned under an NCR, or 0 if it is not known.
	LearnedLength func(ncr uint8) int
}

// Is reports whether e is that access.
func (e *Event) Is(op Op, a Address) bool { return e.Op == op && e.Address == a }

// Commands is the number of bus commands in e.
func (e *Event) Commands() int {
	if e.Op == Reset {
		return 0
	}
	return max(1, len(e.Burst))
}

// Each calls visit for each command of a burst, or once for any other event.
func (e *Event) Each(visit func(clock, clocks uint64, value uint16)) {
	if e.Burst == nil {
		visit(e.Clock, e.Clocks, e.Value)
	}
	for i, b := range e.Burst {
		visit(e.Clock+uint64(i), 1, e.Value&0xFF00|uint16(b))
	}
}

// An Observer is called for each command as it completes. It must not send commands, or keep the event
// or its burst after it returns.
type Observer func(*Event)
