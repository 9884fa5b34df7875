package capture

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// SetupAndHold is how long the host's lines must be still on each side of a rising edge.
const SetupAndHold = registers.Seconds(5e-9)

// edges judges the times of changes: setup, hold and the clock's speed. Times are in ticks.
type edges struct {
	*Check
	margin, fastest float64 // setup and hold; the shortest period allowed
	samplePeriod    float64 // 0 unless the file gives it
	isSimulation    bool    // so its times are exact, but for rounding to a tick

	changedAt      [3]uint64 // by group; 0 for never
	rose, period   uint64    // the last rising edge, and the period that it ended
	hasRisen       bool
	periods, span  uint64 // their number and their sum
	shortest       uint64 // period
	wavers         bool
	holding        bus.Pins // the lines that the last rising edge sampled
	lead           float64  // how far the clock has run ahead of the fastest allowed
	grain, closest uint64   // the GCD and the least of the steps in time
	leastMargin    uint64   // between a rising edge and a change of a line that it samples

	// These are set when a time was too short, and only an analyser's sampling excused it.
	excusedPeriod, excusedMargin bool

	onEdges     uint64 // changes of such a line exactly on the edge
	firstOnEdge uint64
}

var groupNames = [...]string{"DS", "RW_ or REG", "DATA"}

var groups = [...]bus.Pins{bus.DS, bus.RWN | bus.REG, bus.DATA}

// simulators matches the $version of a VCD that an HDL simulator wrote.
var simulators = regexp.MustCompile(`(?i)icarus|verilat|modelsim|questa|\bvcs\b|xcelium|xmsim|ncsim|ghdl|\bnvc\b|xsim|riviera|active-hdl|simulator`)

// clockTolerance allows for testbenches that round a period, as 27 MHz to 37 ns.
const clockTolerance = 0.995

func newEdges(c *Check, h *vcd.Header) edges {
	limit := c.Model.Part().MaxClock(c.Model.Chips())
	return edges{
		Check: c, margin: float64(SetupAndHold/c.tick) - 1e-6, fastest: clockTolerance * float64(limit.Seconds(1)/c.tick),
		samplePeriod: float64(h.SamplePeriod / c.tick), isSimulation: simulators.MatchString(h.Version),
		closest: math.MaxUint64, shortest: math.MaxUint64, leastMargin: math.MaxUint64,
	}
}

// sampled gives the lines that count at a rising edge.
func sampled(lines bus.Pins) bus.Pins {
	switch {
	case lines&(bus.ResetN|bus.CSN) != bus.ResetN:
		return 0
	case !lines.High(bus.DS):
		return bus.DS
	case lines.High(bus.RWN):
		return bus.DS | bus.RWN | bus.REG
	}
	return bus.DS | bus.RWN | bus.REG | bus.DATA
}

func (e *edges) step(before, now state, rising bool) {
	if now.time == before.time {
		return
	}
	e.noteStep(now.time - before.time)
	if rising {
		e.rise(before, now.time)
	}
	changed := (before.lines ^ now.lines) | (before.unknown ^ now.unknown)
	for i, group := range groups {
		if changed.High(group) {
			e.changedAt[i] = now.time
		}
	}
	held := changed & e.holding
	if held == 0 {
		return
	}
	gap := now.time - e.rose
	e.leastMargin = min(e.leastMargin, gap)
	if rising {
		e.firstOnEdge = cmp.Or(e.firstOnEdge, now.time)
		e.onEdges++
	} else if e.tooClose(gap) {
		name := e.wiring.nameOf(held)
		e.Report.About(groupNames[slices.IndexFunc(groups[:], held.High)]).Reportf("hold", "%s changed %v after a rising edge; it must hold for %v", name, e.seconds(gap), SetupAndHold)
	}
}

func (e *edges) noteStep(step uint64) {
	e.closest = min(e.closest, step)
	for step != 0 && e.grain != 1 {
		e.grain, step = step, e.grain%step
	}
}

// tooClose allows for a change that the analyser saw up to a sample late.
func (e *edges) tooClose(gap uint64) bool {
	excused := float64(gap) < e.margin && float64(gap)+e.sample() >= e.margin
	e.excusedMargin = e.excusedMargin || excused
	return float64(gap) < e.margin && !excused
}

// sample is the analyser's period: as declared, or as a clock whose period wavers by one step betrays it.
func (e *edges) sample() float64 {
	if e.wavers && !e.isSimulation {
		return max(e.samplePeriod, float64(e.grain))
	}
	return e.samplePeriod
}

func (e *edges) seconds(ticks uint64) registers.Seconds { return registers.Seconds(ticks) * e.tick }

func (e *edges) rise(before state, time uint64) {
	e.holding = sampled(before.lines)
	for i, group := range groups {
		if !e.holding.High(group) || e.changedAt[i] == 0 {
			continue
		}
		gap := time - e.changedAt[i]
		e.leastMargin = min(e.leastMargin, gap)
		if e.tooClose(gap) {
			e.Report.About(groupNames[i]).Reportf("setup", "%s changed %v before a rising edge; it needs %v", groupNames[i], e.seconds(gap), SetupAndHold)
		}
	}
	if e.hasRisen {
		e.takePeriod(time - e.rose)
	}
	e.rose, e.hasRisen = time, true
}

func (e *edges) takePeriod(period uint64) {
	// A sampled period may be short by a sample, but a run of them cannot gain more than that.
	e.lead = max(0, e.lead+e.fastest-float64(period))
	allowance := 1.0
	if e.lead > allowance && !e.isSimulation {
		allowance = max(e.samplePeriod, float64(e.grain), min(float64(e.closest), e.fastest/4))
		e.excusedPeriod = e.excusedPeriod || e.lead <= allowance
	}
	if e.lead > allowance {
		part, chips := e.Model.Part(), e.Model.Chips()
		e.Report.Reportf("clock-too-fast", "G_CLK had a period of %v (%.1f MHz); the limit for %s is %v",
			e.seconds(period), 1e-6/e.seconds(period), part.Describe(chips), part.MaxClock(chips))
		e.lead = 0
	}
	e.wavers = e.wavers || e.periods > 0 && max(period, e.period)-min(period, e.period) == e.grain
	e.period, e.shortest, e.periods, e.span = period, min(e.shortest, period), e.periods+1, e.span+period
}

func (e *edges) frequency() registers.Frequency {
	if e.periods == 0 {
		return 0
	}
	return roundHertz(float64(e.periods)/float64(e.seconds(e.span)), 4)
}

// finish reports what only the whole capture can tell: whether its times are fine enough, and changes on an edge.
func (e *edges) finish() {
	// Steps of just half a period come from a simulation that has nothing between the edges.
	grain, halfPeriod := max(e.samplePeriod, float64(e.grain)), float64(e.shortest)/2
	sampled := e.sample() > 0 || e.tick >= SetupAndHold || math.Abs(grain-halfPeriod) > 0.01*halfPeriod
	if e.excusedPeriod {
		e.remark("G_CLK's shortest period, %v, is below the limit; that was taken for an effect of sampling, since the clock is slow enough on average", e.seconds(e.shortest))
	}
	switch {
	case sampled && grain >= e.margin && float64(e.leastMargin) < grain+e.margin:
		e.remark("setup and hold were not judged: times come in steps of %v, too coarse to show %v", registers.Seconds(grain)*e.tick, SetupAndHold)
	case e.excusedMargin:
		e.remark("a line changed %v from a rising edge, which was not judged: samples %v apart cannot show %v", e.seconds(e.leastMargin), registers.Seconds(grain)*e.tick, SetupAndHold)
	case e.onEdges > 0:
		e.at = e.firstOnEdge
		e.Report.ReportAs(registers.Note, "hold", "the host's lines changed exactly on a rising edge %s, as in a zero-delay simulation; on a board they must hold for %v",
			phrase.Plural(e.onEdges, "time"), SetupAndHold)
	}
}
