package probe

import "github.com/nmsim/nmsim/registers"

const toSecondNeuron = toFirstNeuron + `
	read CAT == _`

// learning has the rules of Write CAT in normal mode.
var learning = []Experiment{
	{
		Name: "known-though-uncertain", Rule: "A vector is known if a neuron of its category fired, even beside one of another.",
		given: []neuron{{holds: "10", cat: 1}, {holds: "30", cat: 2}},
		script: `
			vector 20
			write CAT 1` + toFirstNeuron + `
			read CAT == 1 2 0`,
	},
	{
		Name: "known-after-answering", Rule: "A vector is still known after its answers have been read.",
		given: oneNeuron,
		script: `
			vector 20
			read DIST == 10
			read CAT == 1
			write CAT 1` + toFirstNeuron + `
			read CAT == 1 0`,
	},
	{
		Name: "shrinks-to-own-minif", Rule: "A neuron shrinks no further than its own MINIF, whatever the global one is.",
		given: []neuron{{holds: "10", cat: 1, minif: 20}},
		script: `
			vector 20
			write CAT 0` + toFirstNeuron + `
			read AIF == 20`,
	},
	{
		Assumption: registers.DegenerateAtMINIF,
		given:      []neuron{{holds: "10", cat: 1, minif: 20}},
		script: `
			write MINIF 20
			vector 30
			write CAT 0` + toFirstNeuron + `
			read CAT == 0x8001`,
	},
	{
		Name: "maxif-caps-aif", Rule: "A new neuron's AIF is at most MAXIF, even if the nearest neuron is further away.",
		given: []neuron{{holds: "10", cat: 1, aif: 5}},
		script: `
			write MAXIF 30
			vector 110
			write CAT 2` + toSecondNeuron + `
			read AIF == 30`,
	},
	{
		Assumption: registers.AIFFloor,
		given:      []neuron{{holds: "10", cat: 1, aif: 3}},
		script: `
			write MINIF 20
			vector 15
			write CAT 2` + toSecondNeuron + `
			read AIF == 20`,
	},
	{
		Assumption: registers.OwnCategoryLimitsAIF,
		given:      []neuron{{holds: "10", cat: 1, aif: 5}},
		script: `
			vector 50
			write CAT 1` + toSecondNeuron + `
			read AIF == 40`,
	},
	{
		Assumption: registers.BornDegenerated,
		given:      []neuron{{holds: "10", cat: 1, aif: 3}},
		script: `
			write MINIF 20
			vector 15
			write CAT 2` + toSecondNeuron + `
			read CAT == 0x8002`,
	},
	{
		Assumption: registers.SettingsAtCat,
		script: `
			vector 10
			write GCR 3
			write MINIF 7
			write MAXIF 99
			write CAT 1` + toFirstNeuron + `
			read NCR == 3
			read MINIF == 7
			read AIF == 99`,
	},
	{
		Assumption: registers.CatDropsAnswers,
		given:      oneNeuron,
		script: `
			vector 12
			write CAT 1
			read DIST == 0xFFFF`,
	},
	{
		Assumption: registers.CatKeepsStatus,
		given:      oneNeuron,
		script: `
			vector 20
			write CAT 1 # known
			read NSR == 0x08 mask 0x0C
			vector 20
			write CAT 2 # new
			read NSR == 0x08 mask 0x0C`,
	},
	{
		Assumption: registers.LearnsWhatItHolds,
		Rule:       "Write CAT with no vector before it commits whatever the ready-to-learn neuron holds.",
		given:      []neuron{{holds: "7 8"}},
		script: `
			write CAT 1` + toFirstNeuron + `
			read COMP == 7 8
			read CAT == 1`,
	},
	{
		Assumption: registers.LearnsWhatItHolds, Needs: "learns-what-it-holds",
		Name: "cat-keeps-index", Rule: "Write CAT in normal mode leaves the index where it is.",
		given: []neuron{{holds: "1 2"}, {holds: "1 2"}},
		script: `
			write COMP 7
			write CAT 1
			write COMP 9` + toSecondNeuron + `
			write INDEXCOMP 0
			read COMP == 1 9`,
	},
}
