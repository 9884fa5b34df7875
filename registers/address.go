package registers

// An Address names a register within a module. The chip's own addresses are
// the datasheet's plain numbers; [At] makes the others.
type Address uint16

// The chip's registers. DIST and INDEXCOMP share an address, as do NCOUNT and
// FORGET: the first of each pair is read and the second written.
const (
	NCR        Address = 0x00
	COMP       Address = 0x01
	LCOMP      Address = 0x02
	DIST       Address = 0x03
	INDEXCOMP  Address = 0x03
	CAT        Address = 0x04
	AIF        Address = 0x05
	MINIF      Address = 0x06
	MAXIF      Address = 0x07
	TESTCOMP   Address = 0x08
	TESTCAT    Address = 0x09
	NID        Address = 0x0A
	GCR        Address = 0x0B
	RESETCHAIN Address = 0x0C
	NSR        Address = 0x0D
	POWERSAVE  Address = 0x0E
	NCOUNT     Address = 0x0F
	FORGET     Address = 0x0F
)

// A Module is a block of registers on a board, numbered as on its SPI bridge.
type Module uint8

// The modules of the makers' boards.
const (
	ModuleChip Module = 1
	ModuleFPGA Module = 2
	ModuleLEDs Module = 3
)

// At returns the address of a module's register.
func At(m Module, offset uint8) Address {
	// The XOR stores the chip's module as 0.
	return Address(m^ModuleChip)<<8 | Address(offset)
}

// Module returns the module that a belongs to.
func (a Address) Module() Module { return Module(a>>8) ^ ModuleChip }

// Offset returns a's number within its module.
func (a Address) Offset() uint8 { return uint8(a) }

// Fields of the registers, and their values after reset.
const (
	ContextMask = 0x7F // of GCR and NCR
	NormLsup    = 0x80 // of GCR and NCR; clear for L1

	CategoryMask = 0x7FFF // of a CAT word
	Degenerated  = 0x8000 // of a CAT word
	MaxCategory  = 0x7FFE // the last that stays readable once degenerated

	Undriven = 0xFFFF // what the open-collector bus reads when nothing answers

	DefaultGCR   = 1
	DefaultMINIF = 2
	DefaultMAXIF = 0x4000
)

// Status is the ID and UNC lines, placed as in NSR.
type Status uint8

// The three outcomes of a recognition.
const (
	Unknown    Status = 0
	Uncertain  Status = 0x04
	Identified Status = 0x08
)

// StatusOf extracts the status from a value of NSR.
func StatusOf(nsr uint16) Status { return Status(nsr) & (Uncertain | Identified) }

func (s Status) String() string {
	switch s {
	case Unknown:
		return "unknown"
	case Identified:
		return "identified"
	}
	return "uncertain"
}

// The mode bits of NSR.
const (
	ModeSR  = 0x10 // Save/Restore; clear for normal mode
	ModeKNN = 0x20 // every neuron in context fires; clear for RBF
)
