package probe

import "fmt"

// linkControl drives each data line both ways, and restores, recognises, learns and saves as the
// experiments do. It expects only what a maker states or silicon has shown, so a board that fails it is faulty.
var linkControl = Experiment{
	given: []neuron{{holds: "10 0xF5", cat: 0x2AAA, aif: 0x5555}},
	script: `
		write MINIF 0x5555
		write MAXIF 0xAAAA
		read MINIF == 0x5555
		read MAXIF == 0xAAAA
		write MINIF 0x00FF
		write MAXIF 0xFF00
		read MINIF == 0x00FF
		read MAXIF == 0xFF00
		write MINIF 2
		read GCR == 1 mask 0xFF
		vector 20 0xF0
		read NSR == 0x08 mask 0x0C
		read DIST == 15
		read CAT == 0x2AAA
		vector 20 0xF0
		write CAT 0x5555` + toFirstNeuron + `
		read NCR == 1 mask 0xFF
		read COMP == 10 0xF5
		read AIF == 15
		read CAT == 0x2AAA 0x5555 0`,
}

// chainControl finds the end of the chain where the target says that it is.
var chainControl = Experiment{
	script: fillChain + `
		write RESETCHAIN
		read CAT == 1*$NEURONS 0xFFFF`,
}

// check runs a control, and words its failure. when says at which point of the run it came.
func (t *Target) check(control *Experiment, when, advice string) error {
	seen, err := t.try(control)
	if err != nil {
		return err
	}
	for _, r := range seen.readings {
		if r.Differs() {
			return fmt.Errorf("%s, %s read %s where a working %s gives %s; %s. No rule was judged",
				when, r.Of, r.Board, t.Board.Part.Describe(t.Board.Chips), r.Assumed, advice)
		}
	}
	return nil
}

func (t *Target) checkLink(when string) error {
	return t.check(&linkControl, when, "the link or the board is faulty, so check the wiring and the power, or lower the link's speed")
}

func (t *Target) checkBoard(when string) error {
	if err := t.checkLink(when); err != nil {
		return err
	}
	return t.check(&chainControl, when, "the chain is broken, or has another length")
}
