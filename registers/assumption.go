package registers

import (
	"math/bits"
	"strings"
)

// Assumptions is a set of the model's rules that no source confirms. The register table grades them A.
type Assumptions uint64

// Each constant is a set that holds one assumption. [Assumptions.List] describes them.
const (
	FullChainNCR Assumptions = 1 << iota
	DistanceWraps
	DistanceCarriesOver
	CompDropsAnswers
	IndexWraps
	FlagIgnoredInStatus
	SkippedTies
	FlagOrdersAnswers
	CatRetiresWithoutDist
	DegenerateAtMINIF
	AIFFloor
	OwnCategoryLimitsAIF
	BornDegenerated
	SettingsAtCat
	CatDropsAnswers
	CatKeepsStatus
	LearnsWhatItHolds
	IdleCAT
	TestcompInNormal
	TestcompInSR
	TestcatDropsFlag
	TestcatKeepsPointer
	ResetchainZeroesIndex
	NSRZeroesIndex
	SRClearsStatus
	NSRReadableInSR
	ForgetClearsStatus
	ResetClearsMemory
	BrainCardVersion
	I2CWordsRepeat
	MISOLow

	LcompLatency
	EmptyDistLatency
	ResetLength
	RDYLowInReset
	BusyStrobeIgnored
	StrobeFreesData
	UNCLowUntilRDY
	SearchOnData
	CurieClock
	CurieREGLines

	endOfAssumptions

	// TimingAssumptions decide only clock counts and what the pins show inside a command.
	TimingAssumptions = endOfAssumptions - LcompLatency
)

// An Assumption describes one of the [Assumptions].
type Assumption struct {
	Is         Assumptions
	Name, Text string
}

var assumptions = []Assumption{
	{FullChainNCR, "full-chain-ncr", "In normal mode, NCR reads 0xFFFF on a full chain."},
	{DistanceWraps, "distance-wraps", "An L1 distance wraps at 65536."},
	{DistanceCarriesOver, "distance-carries-over", "A vector that does not start at index 0 adds to the distances of the one before."},
	{CompDropsAnswers, "comp-drops-answers", "Write COMP drops the answers to the vector before."},
	{IndexWraps, "index-wraps", "The index wraps to 0 at the neuron's length."},
	{FlagIgnoredInStatus, "flag-ignored-in-status", "The degenerated flag plays no part in ID and UNC."},
	{SkippedTies, "skipped-ties", "A second Read DIST drops all the neurons at the first distance, whatever their categories."},
	{FlagOrdersAnswers, "flag-orders-answers", "Among candidates for Read CAT, the degenerated ones answer last."},
	{CatRetiresWithoutDist, "cat-retires-without-dist", "Read CAT without a Read DIST retires every neuron with that word, at any distance."},
	{DegenerateAtMINIF, "degenerate-at-minif", "A neuron that shrinks to exactly its MINIF becomes degenerated."},
	{AIFFloor, "aif-floor", "A new neuron's AIF is at least MINIF."},
	{OwnCategoryLimitsAIF, "own-category-limits-aif", "A neuron of its own category limits a new neuron's AIF, as any other does."},
	{BornDegenerated, "born-degenerated", "A new neuron within MINIF of another is degenerated from the start."},
	{SettingsAtCat, "settings-at-cat", "A new neuron takes GCR, MINIF and MAXIF as they stand at Write CAT, not at its vector."},
	{CatDropsAnswers, "cat-drops-answers", "Write CAT drops the answers to its vector."},
	{CatKeepsStatus, "cat-keeps-status", "Write CAT leaves ID and UNC as its vector set them."},
	{LearnsWhatItHolds, "learns-what-it-holds", "Write CAT with no vector before it commits whatever the ready-to-learn neuron holds, and leaves the index."},
	{IdleCAT, "idle-cat", "In SR mode, an idle neuron's CAT reads what it holds."},
	{TestcompInNormal, "testcomp-in-normal-mode", "TESTCOMP works in normal mode on `cm1k` and `curie`, as it does on `nm500`."},
	{TestcompInSR, "testcomp-in-sr-mode", "TESTCOMP works in SR mode on `nm500`, as it does on `cm1k`."},
	{TestcatDropsFlag, "testcat-drops-flag", "TESTCAT drops bit 15."},
	{TestcatKeepsPointer, "testcat-keeps-pointer", "TESTCAT leaves the pointer where it is."},
	{ResetchainZeroesIndex, "resetchain-zeroes-index", "RESETCHAIN sets the index to 0."},
	{NSRZeroesIndex, "nsr-zeroes-index", "Every Write NSR sets the index to 0."},
	{SRClearsStatus, "sr-clears-status", "Entering SR mode clears ID and UNC, and drops the answers."},
	{NSRReadableInSR, "nsr-readable-in-sr-mode", "NSR can be read in SR mode."},
	{ForgetClearsStatus, "forget-clears-status", "FORGET clears ID and UNC, zeroes the distances, and drops the answers."},
	{ResetClearsMemory, "reset-clears-memory", "A byte of a neuron's memory is 0 until it is first written after a reset."},
	{BrainCardVersion, "braincard-version", "A BrainCard's version register reads 3."},
	{I2CWordsRepeat, "i2c-words-repeat", "On I2C, each further word of a message repeats the command."},
	{MISOLow, "miso-low", "MISO is 0 during a frame's header, and during a write."},

	{LcompLatency, "lcomp-latency", "Write LCOMP takes 1 clock when no neuron is committed, and otherwise 3, even if none fires."},
	{EmptyDistLatency, "empty-dist-latency", "Read DIST takes its 18 clocks even when no answer is pending."},
	{ResetLength, "reset-length", "After a reset pulse, `nm500` and `curie` need 255 clocks, as `cm1k` does."},
	{RDYLowInReset, "rdy-low-in-reset", "RDY is low until a reset is complete."},
	{BusyStrobeIgnored, "busy-strobe-ignored", "A strobe while RDY is low is ignored."},
	{StrobeFreesData, "strobe-frees-data", "The chip lets go of DATA as DS rises."},
	{UNCLowUntilRDY, "unc-low-until-rdy", "In a Write CAT that commits, UNC_ is low from the strobe until RDY rises."},
	{SearchOnData, "search-on-data", "A search takes a command's last 16 clocks, and DATA shows the settled bits with ones below them."},
	{CurieClock, "curie-clock", "A Curie's neurons run at 32 MHz."},
	{CurieREGLines, "curie-reg-lines", "A Curie has 4 REG lines."},
}

// AllAssumptions lists every assumption.
func AllAssumptions() []Assumption { return (endOfAssumptions - 1).List() }

// List describes each assumption in the set.
func (set Assumptions) List() []Assumption {
	var list []Assumption
	for ; set != 0; set &= set - 1 {
		list = append(list, assumptions[bits.TrailingZeros64(uint64(set))])
	}
	return list
}

// Names lists the names of the assumptions in the set.
func (set Assumptions) Names() []string {
	var names []string
	for _, a := range set.List() {
		names = append(names, a.Name)
	}
	return names
}

// Has reports whether any of those assumptions is in the set.
func (set Assumptions) Has(those Assumptions) bool { return set&those != 0 }

func (set Assumptions) String() string { return strings.Join(set.Names(), ", ") }
