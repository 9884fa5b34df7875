package fit

import "github.com/nmsim/nmsim/registers/cores"

// inParts divides the range from 0 to n among the cores. cost is the work for one item, in bytes
// compared; work too small to repay waking a core stays on the caller's.
func inParts(n int, cost float64, work func(from, to int)) {
	const worthACore = 8 << 20
	parts := max(1, int(min(float64(min(cores.Count(), n)), float64(n)*cost/worthACore)))
	cores.Each(parts, parts, func(part int) { work(n*part/parts, n*(part+1)/parts) })
}

// A meter turns work done into calls of [Options].Progress.
type meter struct {
	report        func(done, total int)
	done, planned float64
	reported      int
}

const meterSteps = 1000

func (m *meter) add(work float64) {
	m.done += work
	if step := min(meterSteps-1, int(m.done/m.planned*meterSteps)); step > m.reported && m.report != nil {
		m.reported = step
		m.report(step, meterSteps)
	}
}

func (m *meter) finish() {
	if m.report != nil {
		m.report(meterSteps, meterSteps)
	}
}
