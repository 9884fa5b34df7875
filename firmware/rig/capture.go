package rig

import (
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/capture/samples"
)

// Check holds a capture of any bus against the rig's chip and board, and then finishes the rig.
func (r *Rig) Check(check *capture.Check, source samples.Source) (capture.Result, error) {
	r.Attach(check)
	check.Board, check.Coprocessor, check.OnOther = r.Config.Board, r.Coprocessor, r.IO.CountOther
	result, err := check.Run(source)
	if err != nil {
		return result, err
	}
	if result.Commands > 0 || result.FoundByScan {
		r.Checker.MarkChecked()
	}
	if result.EndsProgram {
		r.FinishProgram()
	} else {
		r.Finish()
	}
	return result, nil
}
