package probe

import "github.com/nmsim/nmsim/registers"

var (
	// threeBytes shows where the index is: each byte is its own index plus 1.
	threeBytes = []neuron{{holds: "1 2 3", cat: 1}, {holds: "1 2 3", cat: 2}}
	// aGap has a neuron of category 0 between two others.
	aGap = []neuron{{holds: "10", cat: 1}, {holds: "20"}, {holds: "30", cat: 3}}
)

// saveRestore has the rules of SR mode, of the index, and of accesses in the wrong mode.
var saveRestore = []Experiment{
	{
		Assumption: registers.SRClearsStatus,
		given:      oneNeuron,
		script: `
			vector 12
			write NSR 0x10
			write NSR 0
			read NSR == 0 mask 0x0C
			read DIST == 0xFFFF`,
	},
	{
		Assumption: registers.NSRReadableInSR,
		script: `
			write NSR 0x10
			read NSR == 0x10 mask 0xFFF3`,
	},
	{
		Assumption: registers.NSRZeroesIndex,
		given:      []neuron{{holds: "1 2 3"}},
		script: `
			write INDEXCOMP 2
			write NSR 0 # the mode stays
			write COMP 9
			write INDEXCOMP 1
			write NSR 0x10 # the mode changes
			read COMP == 9`,
	},
	{
		Assumption: registers.ResetchainZeroesIndex,
		given:      threeBytes,
		script: `
			write NSR 0x10
			write INDEXCOMP 2
			write RESETCHAIN
			read COMP == 1`,
	},
	{
		Name: "sr-cat-zeroes-index", Rule: "In SR mode, reading or writing CAT sets the index to 0.",
		given: threeBytes,
		script: toFirstNeuron + `
			write INDEXCOMP 2
			read CAT == _
			read COMP == 1
			write RESETCHAIN
			write INDEXCOMP 2
			write CAT 1
			read COMP == 1`,
	},
	{
		Name: "sr-cat-keeps-flag", Rule: "In SR mode, Write CAT stores the degenerated flag too.",
		given: []neuron{{holds: "10", cat: 0x8005}},
		script: toFirstNeuron + `
			read CAT == 0x8005`,
	},
	{
		Name: "sr-cat-zero-drops-flag", Rule: "In SR mode, Write CAT stores 0 if the category is 0, whatever the flag.",
		given: []neuron{{holds: "10", cat: 0x8000}},
		script: toFirstNeuron + `
			read CAT == 0`,
	},
	{
		Name: "sr-cat-counts", Rule: "After a Write CAT in SR mode, the count is the number of committed neurons, wherever the pointer is.",
		given: threeBytes,
		script: toFirstNeuron + `
			write CAT 5
			write NSR 0
			read NCOUNT == 2`,
	},
	{
		Name: "ncount-in-sr-mode", Rule: "In SR mode, NCOUNT gives the identifier of the neuron at the pointer, less 1 if its category is 0.",
		given: threeBytes,
		script: toSecondNeuron + `
			read NCOUNT == 2
			read CAT == _
			read NCOUNT == 2
			read CAT == _
			read NCOUNT == 3`,
	},
	{
		Assumption: registers.IdleCAT,
		given:      aGap,
		script: toFirstNeuron + `
			read CAT == 1 0 3`,
	},
	{
		Name: "idle-neurons-are-silent", Rule: "The neurons after the first of category 0 take no part, whatever they hold.",
		given: aGap,
		script: `
			vector 28
			read DIST == 18`,
	},
	{
		Name: "forget-keeps-records", Rule: "FORGET leaves each neuron's NCR, AIF and MINIF as they are.",
		given: []neuron{{holds: "10", cat: 1, ncr: 5, aif: 77, minif: 9}, {holds: "20", cat: 2, ncr: 6, aif: 88, minif: 11}},
		script: `
			write FORGET` + toFirstNeuron + `
			read NCR == 5
			read AIF == 77
			read MINIF == 9
			read CAT == _
			read NCR == 6
			read AIF == 88
			read MINIF == 11`,
	},
	{
		Name: "powersave-in-sr-mode", Rule: "POWERSAVE changes nothing in SR mode.",
		given: threeBytes,
		script: toSecondNeuron + `
			write INDEXCOMP 1
			write POWERSAVE 1
			read NID == 2
			read COMP == 2`,
	},
	{
		Assumption: registers.TestcompInNormal,
		only:       func(t *Target) bool { return t.Board.Part.TestcompMode == registers.ModeSR },
		given:      threeBytes,
		script: `
			write TESTCOMP 9` + toFirstNeuron + `
			read COMP == 9
			read CAT == _
			write INDEXCOMP 0
			read COMP == 9`,
	},
	{
		Name: "testcomp-keeps-index", Rule: "In normal mode, TESTCOMP leaves the index where it is.", Needs: "testcomp-in-normal-mode",
		given: threeBytes,
		script: `
			write TESTCOMP 8 9` + toFirstNeuron + `
			read COMP == 9 2`,
	},
	{
		Assumption: registers.TestcompInSR,
		only:       isNotCM1K,
		given:      []neuron{{holds: "1", cat: 1}, {holds: "1"}, {holds: "1"}},
		script: toFirstNeuron + `
			write TESTCOMP 9
			write INDEXCOMP 0
			read COMP == 9 # committed
			read CAT == _
			write INDEXCOMP 0
			read COMP == 9 # ready to learn
			read CAT == _
			write INDEXCOMP 0
			read COMP == 9 # idle`,
	},
	{
		Assumption: registers.TestcompInSR, Needs: "testcomp-in-sr-mode",
		Name: "testcomp-advances-index", Rule: "In SR mode, TESTCOMP advances the index.",
		only:  isNotCM1K,
		given: threeBytes,
		script: toFirstNeuron + `
			write TESTCOMP 8 9
			write INDEXCOMP 0
			read COMP == 8 9`,
	},
	{
		Assumption: registers.TestcatDropsFlag,
		given:      oneNeuron,
		script: toFirstNeuron + `
			write TESTCAT 0x8005
			write RESETCHAIN
			read CAT == 5`,
	},
	{
		Assumption: registers.TestcatKeepsPointer,
		given:      threeBytes,
		script: toSecondNeuron + `
			write TESTCAT 5
			read NID == 2`,
	},
	{
		Name: "unlisted-read", Rule: "A read that the register table does not list gives 0xFFFF.",
		given: oneNeuron,
		script: `
			vector 12
			read COMP == 0xFFFF
			read LCOMP == 0xFFFF
			read AIF == 0xFFFF` + toFirstNeuron + `
			read DIST == 0xFFFF
			read MAXIF == 0xFFFF
			read GCR == 0xFFFF`,
	},
	{
		Name: "unlisted-write", Rule: "A write that the register table does not list changes nothing.",
		given: oneNeuron,
		script: `
			write NCR 5
			write AIF 77
			write TESTCAT 5` + toFirstNeuron + `
			write GCR 6
			write MAXIF 88
			write FORGET
			read NCR == 1
			read AIF == 100
			read CAT == 1
			write NSR 0
			read GCR == 1
			read MAXIF == 0x4000`,
	},
}

// isNotCM1K leaves out the part whose manual describes TESTCOMP in SR mode.
func isNotCM1K(t *Target) bool { return t.Board.Part.Name != registers.CM1K.Name }
