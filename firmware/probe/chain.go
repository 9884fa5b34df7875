package probe

import "github.com/nmsim/nmsim/registers"

// fillChain commits every neuron as category 1, and leaves the pointer past the end.
const fillChain = toFirstNeuron + `
	write CAT 1*$NEURONS`

// wholeChain has the rules that concern every neuron, or the end of the chain.
var wholeChain = []Experiment{
	{
		Assumption: registers.FullChainNCR,
		only:       func(t *Target) bool { return !t.Board.Part.NCRInSROnly },
		script: fillChain + `
			write NSR 0
			read NCR == 0xFFFF`,
	},
	{
		Name: "full-chain-keeps-fields", Rule: "Write CAT on a full chain shrinks no neuron.",
		given: oneNeuron,
		script: fillChain + `
			write NSR 0
			write INDEXCOMP 0
			vector 20
			write CAT 2` + toFirstNeuron + `
			read AIF == 100`,
	},
	{
		Name: "past-end-reads", Rule: "Past the end of the chain, a neuron's registers, NID and NCOUNT read 0xFFFF.",
		script: fillChain + `
			read NCR == 0xFFFF
			read COMP == 0xFFFF
			read AIF == 0xFFFF
			read MINIF == 0xFFFF
			read NID == 0xFFFF
			read NCOUNT == 0xFFFF`,
	},
	{
		Name: "past-end-writes", Rule: "Past the end of the chain, writes to a neuron are lost.",
		given: oneNeuron,
		script: fillChain + `
			write AIF 77
			write CAT 2
			write RESETCHAIN
			read AIF == 100
			read CAT == 1*$NEURONS`,
	},
	{
		Name: "past-end-moves-index", Rule: "Past the end of the chain, COMP still moves the index.", Needs: "testcomp-in-sr-mode",
		given: threeBytes,
		script: fillChain + `
			write INDEXCOMP 0
			write COMP 7
			write TESTCOMP 9
			write RESETCHAIN
			write INDEXCOMP 0
			read COMP == 1 9`,
	},
	{
		Name: "testcat-reaches-all", Rule: "Every neuron takes TESTCAT, committed or not.",
		given: oneNeuron,
		script: toFirstNeuron + `
			write TESTCAT 5
			write RESETCHAIN
			read CAT == 5*$NEURONS`,
	},
	{
		Assumption: registers.ResetClearsMemory,
		resets:     true,
		given:      threeBytes,
		script: `
			reset` + toFirstNeuron + `
			read COMP == 0 0 0
			read CAT == _
			write INDEXCOMP 0
			read COMP == 0 0 0`,
	},
}
