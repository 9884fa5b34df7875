package probe

import "github.com/nmsim/nmsim/registers"

// toFirstNeuron enters SR mode at the first byte of neuron 1, without leaning on a rule that zeroes the index.
const toFirstNeuron = `
	write NSR 0x10
	write RESETCHAIN
	write INDEXCOMP 0`

// degenerateFirst degenerates the first of two neurons, at 10 and 40, and fires both at a distance of 15.
// The first has a MINIF of 20, and the second an AIF of 25.
const degenerateFirst = `
	write MINIF 20
	vector 10
	write CAT 0 # a counter-example degenerates neuron 1
	vector 25`

// stillAnswers holds if the vector 12 has fired a neuron of category 1 at 10, and nothing has been read since.
const stillAnswers = `
	read NSR == 0x08 mask 0x0C
	read DIST == 2
	read CAT == 1`

var oneNeuron = []neuron{{holds: "10", cat: 1}}

// recognition has the rules of vectors, the status and the answers.
var recognition = []Experiment{
	{
		Assumption: registers.DistanceCarriesOver,
		given:      []neuron{{holds: "10 10", cat: 1}},
		script: `
			vector 13 10
			write INDEXCOMP 1
			write LCOMP 15
			read DIST == 8`,
	},
	{
		Assumption: registers.DistanceWraps,
		given:      []neuron{{holds: "0 0", cat: 1, aif: 1000}},
		script: `
			write COMP 0
			repeat 258 # 258 x 255 is 65536 + 254
			write INDEXCOMP 1
			write COMP 255
			end
			write INDEXCOMP 1
			write LCOMP 0
			read DIST == 254`,
	},
	{
		Assumption: registers.IndexWraps,
		script: `
			write COMP 1
			write INDEXCOMP $LAST
			write COMP 7 9` + toFirstNeuron + `
			read COMP == 9`,
	},
	{
		Name: "comp-clears-id", Rule: "Write COMP clears ID.",
		given: oneNeuron,
		script: `
			vector 12
			write COMP 12
			read NSR == 0 mask 0x0C`,
	},
	{
		Assumption: registers.CompDropsAnswers,
		given:      oneNeuron,
		script: `
			vector 12
			write COMP 12
			read DIST == 0xFFFF`,
	},
	{
		Name: "unc-without-id", Rule: "When the firing categories differ, no neuron pulls ID_, not even one whose category is the AND of them all.",
		given: []neuron{{holds: "10", cat: 1}, {holds: "14", cat: 3}},
		script: `
			vector 12
			read NSR == 0x04 mask 0x0C`,
	},
	{
		Assumption: registers.FlagIgnoredInStatus,
		given:      []neuron{{holds: "10", cat: 5, minif: 20}, {holds: "40", cat: 5, aif: 25}},
		script: degenerateFirst + `
			read NSR == 0x08 mask 0x0C`,
	},
	{
		Assumption: registers.FlagOrdersAnswers,
		given:      []neuron{{holds: "10", cat: 3, minif: 20}, {holds: "40", cat: 5, aif: 25}},
		script: degenerateFirst + `
			read DIST == 15
			read CAT == 5`,
	},
	{
		Assumption: registers.SkippedTies,
		given:      []neuron{{holds: "10", cat: 1}, {holds: "14", cat: 2}, {holds: "17", cat: 3}},
		script: `
			vector 12
			read DIST == 2 5`,
	},
	{
		Assumption: registers.CatRetiresWithoutDist,
		given:      []neuron{{holds: "10", cat: 1}, {holds: "17", cat: 1}, {holds: "19", cat: 2}},
		script: `
			vector 12
			read CAT == 1
			read DIST == 7`,
	},
	{
		Name: "answers-keep-status", Rule: "Reading the answers leaves ID and UNC as they are.",
		given: oneNeuron,
		script: `
			vector 12
			read DIST == 2
			read CAT == 1
			read DIST == 0xFFFF
			read NSR == 0x08 mask 0x0C`,
	},
	{
		Name: "minif-keeps-answers", Rule: "Write MINIF leaves the status and the answers as they are.",
		given: oneNeuron,
		script: `
			vector 12
			write MINIF 7` + stillAnswers,
	},
	{
		Name: "maxif-keeps-answers", Rule: "Write MAXIF leaves the status and the answers as they are.",
		given: oneNeuron,
		script: `
			vector 12
			write MAXIF 99` + stillAnswers,
	},
	{
		Name: "gcr-keeps-answers", Rule: "Write GCR leaves the status and the answers as they are, even if it changes the context.",
		given: oneNeuron,
		script: `
			vector 12
			write GCR 2` + stillAnswers,
	},
	{
		Name: "gcr-keeps-8-bits", Rule: "Write GCR keeps 8 bits.",
		script: `
			write GCR 0x1283
			read GCR == 0x83`,
	},
	{
		Name: "norm-is-part-of-context", Rule: "A neuron is out of context if its norm bit differs from GCR's.",
		given: []neuron{{holds: "10", cat: 1}, {holds: "17", cat: 2, ncr: 0x81}},
		script: `
			write GCR 0x81
			vector 12
			read DIST == 5
			write GCR 1
			vector 16
			read DIST == 6`,
	},
	{
		Assumption: registers.ForgetClearsStatus,
		Rule:       "FORGET clears ID and UNC, and drops the answers.",
		given:      oneNeuron,
		script: `
			vector 12
			write FORGET
			read NSR == 0 mask 0x0C
			read DIST == 0xFFFF`,
	},
	{
		Assumption: registers.ForgetClearsStatus, Needs: "distance-carries-over",
		Name: "forget-zeroes-distances", Rule: "FORGET zeroes the distances.",
		given: []neuron{{holds: "10 10", cat: 1}},
		script: `
			vector 13 10
			write FORGET` + toFirstNeuron + `
			write NCR 1
			write AIF 100
			write CAT 1
			write NSR 0
			write INDEXCOMP 1
			write LCOMP 15
			read DIST == 5`,
	},
	{
		Name: "forget-keeps-mode", Rule: "FORGET leaves NSR's KNN bit as it is.",
		script: `
			write NSR 0x20
			write FORGET
			read NSR == 0x20 mask 0x30`,
	},
}
