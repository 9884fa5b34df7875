package registers

// A Record is what a neuron has learned: what is saved and restored.
type Record struct {
	NCR    uint8
	Memory [MaxLength]byte // zero beyond the part's length
	AIF    uint16
	MINIF  uint16
	CAT    uint16 // the category and the degenerated flag
}

// Category is the CAT word without its flag.
func (r *Record) Category() uint16 { return r.CAT & CategoryMask }

// Degenerated reports whether another category came within the neuron's MINIF.
func (r *Record) Degenerated() bool { return r.CAT&Degenerated != 0 }

// InContext reports whether a committed neuron with that NCR responds to vectors under that GCR.
func InContext(ncr, gcr uint8) bool { return ncr == gcr || gcr&ContextMask == 0 }

// State is a neuron's place in the chain.
type State uint8

// The chain is committed neurons, then one that is ready to learn, then idle ones.
const (
	Idle State = iota
	ReadyToLearn
	Committed
)

func (s State) String() string {
	switch s {
	case ReadyToLearn:
		return "ready"
	case Committed:
		return "committed"
	}
	return "idle"
}

// A Neuron is a snapshot of one neuron. Fires, ID and UNC are valid from a Write LCOMP until the status is cleared.
type Neuron struct {
	Record
	State    State
	Distance uint16
	Fires    bool
	ID, UNC  bool // whether this neuron pulls each line
}
