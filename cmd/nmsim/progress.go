package main

import (
	"fmt"
	"io"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/schollz/progressbar/v3"
)

const (
	progressSteps = 256
	// progressStride is the number of rows between updates of a progress bar, because an update takes longer than a row.
	progressStride = 256
)

// A progress is a bar on standard error, which shows until finish.
type progress struct {
	bar  *progressbar.ProgressBar
	what string
}

func (a *app) startProgress(what string) progress { return newProgress(a.stderr, what) }

func newProgress(display io.Writer, what string) progress {
	return progress{console.Progress(display, what, progressSteps), what}
}

// show takes the share that is done. A bar that is full clears itself, so only finish fills it.
func (p progress) show(share float64) {
	_ = p.bar.Set(min(progressSteps-1, int(share*progressSteps)))
}

func (p progress) showRow(row, rows int) {
	if row%progressStride == 0 {
		p.show(float64(row) / float64(rows))
	}
}

func (p progress) showStep(step firmware.Step, examples int) {
	if step.Example == 0 {
		p.bar.Describe(fmt.Sprintf("%s, pass %d", p.what, step.Pass))
	}
	p.showRow(step.Example, examples)
}

func (p progress) finish() { _ = p.bar.Finish() }
