package dynclass

import (
	"math"
	"sync"

	"github.com/nmsim/nmsim/dynclass/internal/rows"
)

// The Dormand-Prince 5(4) pair. The last row gives the step's result, so its
// velocity is also the first of the next step.
var (
	stageWeights = [6][6]float64{
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	errorWeights = [7]float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// maxStep keeps the method stable: no mode of the velocity decays faster than at rate 1.
const maxStep = 2

// An integrator follows a circuit's velocity in a time τ of its own, and sums the
// true time, dτ/rate, beside it. That sum is kept as a logarithm, in units of g/2K.
type integrator struct {
	circuit   *circuit
	tolerance float64
	floor     float64 // a speed or an error that rounding alone can cause
	stepsLeft int
	forecast  *forecast // may be nil

	x, v     []float64
	logRate  float64
	logTime  float64
	h        float64 // the next step to try
	topSpeed float64 // so far: the scale against which errors are judged
	path     path

	k             [7][]float64
	errors, zeros []float64

	spare  []float64 // the rest of the last block
	blocks []*[]float64
	pool   *sync.Pool // of blocks, which would otherwise cost more to allocate than a run takes
}

func newIntegrator(c *circuit, start []float64, cfg Config, magnitude float64, pool *sync.Pool) *integrator {
	in := &integrator{
		circuit: c, pool: pool, tolerance: cfg.Tolerance, floor: 1e-14 * magnitude, stepsLeft: cfg.MaxSteps,
		x: start, logTime: math.Inf(-1), h: 0.125, path: make(path, 0, 48),
	}
	if c.multipliers != nil {
		in.floor = 1e-10 // an MLP's output is a small difference of large terms
	}
	for s := range in.k {
		in.k[s] = in.vector()
	}
	in.errors, in.zeros = in.vector(), in.vector()
	in.evaluate()
	if !c.gainControl {
		// Far from the prototypes, nearly all the time passes in the first instants of τ.
		in.h = min(in.h, max(c.layer.width/c.layer.nearest/4, 1e-16))
	}
	return in
}

// vector returns a zeroed vector that the path may keep.
func (in *integrator) vector() []float64 {
	n := len(in.x)
	if len(in.spare) < n {
		block, ok := in.pool.Get().(*[]float64)
		if !ok {
			block = new(make([]float64, 32*n))
		}
		in.blocks, in.spare = append(in.blocks, block), *block
	}
	v := in.spare[:n:n]
	in.spare = in.spare[n:]
	clear(v)
	return v
}

// release gives up every vector.
func (in *integrator) release() {
	for _, block := range in.blocks {
		in.pool.Put(block)
	}
}

// evaluate evaluates the circuit at the present state.
func (in *integrator) evaluate() {
	in.v = in.vector()
	in.logRate = in.circuit.velocity(in.v, in.x)
	in.topSpeed = max(in.topSpeed, largest(in.v))
}

// run integrates to the end, and reports false if the steps ran out first.
func (in *integrator) run() bool {
	if in.circuit.noise != nil {
		return in.runNoisy()
	}
	layer := in.circuit.layer
	for {
		speed := largest(in.v)
		in.topSpeed = max(in.topSpeed, speed)
		if in.circuit.ideal && layer.nearest > 0 && layer.alone() {
			in.finishInLine()
			return true
		}
		restingSpeed := max(in.tolerance/1000*min(in.topSpeed, math.Sqrt(layer.width)), in.floor)
		if speed <= restingSpeed || in.forecast != nil && in.forecast.ends(in, speed, restingSpeed) {
			return true
		}
		if _, ok := in.step(maxStep); !ok {
			return false
		}
	}
}

// logSettling returns the settling time of a run that has ended.
func (in *integrator) logSettling() float64 {
	if f := in.forecast; f != nil && f.ended {
		return f.logSettling
	}
	return in.path.logSettling()
}

func (in *integrator) runNoisy() bool {
	for range noiseHolds {
		for left := noiseHold; left > 0; {
			h, ok := in.step(left)
			if !ok {
				return false
			}
			left -= h
		}
		in.circuit.noise.redraw()
		in.evaluate()
	}
	return true
}

// finishInLine ends the path with the straight line to the only node that still matters.
func (in *integrator) finishInLine() {
	layer := in.circuit.layer
	end := layer.centre(layer.top)
	in.path = append(in.path, segment{
		from: in.x, to: end, logStart: in.logTime,
		line: &line{logDepth: math.Log(layer.nearest) - math.Log(layer.width), gainControl: in.circuit.gainControl},
	})
	in.x = end
}

// step takes one step of at most limit, retrying until its error is small enough.
func (in *integrator) step(limit float64) (h float64, ok bool) {
	next := in.vector()
	in.k[0], in.k[6] = in.v, in.vector()
	for grow := 5.0; in.stepsLeft > 0; grow = 1 {
		in.stepsLeft--
		h = min(in.h, limit)
		// pace is dt/dτ at each stage, relative to the step's start.
		pace := [7]float64{1}
		var logRate float64
		for s := range stageWeights {
			// Stages not yet computed have weight 0.
			rows.Step(next, in.x, h, &stageWeights[s], (*[6][]float64)(in.k[:]))
			logRate = in.circuit.velocity(in.k[s+1], next)
			pace[s+1] = math.Exp(min(in.logRate-logRate, rows.Saturated))
		}
		elapsed, timeError := in.timeStep(h, &pace)
		excess := max(h*in.stateError()/(in.tolerance*in.topSpeed+in.floor), timeError)
		if !(excess <= 1) {
			in.h = h * max(0.9*math.Pow(excess, -0.2), 0.1)
			continue
		}
		in.h = h * min(0.9*math.Pow(excess, -0.2), grow)
		in.path = append(in.path, segment{
			from: in.x, to: next, leaving: in.v, arriving: in.k[6], h: h,
			logStart: in.logTime, logRate: in.logRate, elapsed: elapsed, lastPace: pace[6],
		})
		in.logTime = logAdd(in.logTime, math.Log(elapsed)-in.logRate)
		in.x, in.v, in.logRate = next, in.k[6], logRate
		return h, true
	}
	return 0, false
}

// stateError estimates the largest error in the state, for each unit of step.
func (in *integrator) stateError() float64 {
	w, k := &errorWeights, &in.k
	rows.Step(in.errors, in.zeros, 1, &[6]float64{w[0], w[2], w[3], w[4], w[5], w[6]}, &[6][]float64{k[0], k[2], k[3], k[4], k[5], k[6]})
	return largest(in.errors)
}

// timeStep returns the true time of a step, times the rate at its start, and the
// error in it as a multiple of what is allowed.
func (in *integrator) timeStep(h float64, pace *[7]float64) (elapsed, excess float64) {
	var estimate float64
	for s, w := range stageWeights[5] {
		elapsed += h * w * pace[s]
	}
	for s, w := range errorWeights {
		estimate += h * w * pace[s]
	}
	elapsed = max(elapsed, h*1e-300)
	// A rate of exp(-1e12) is known only roughly, and no step could do better.
	allowed := 10*in.tolerance + 1e-14*math.Abs(in.logRate)
	return elapsed, math.Abs(estimate) / (allowed * (elapsed + math.Exp(min(in.logTime+in.logRate, rows.Saturated))))
}

func largest(v []float64) float64 {
	// Without their signs, numbers are in the order of their bits, which can be compared with no branch.
	var size uint64
	for _, e := range v {
		size = max(size, math.Float64bits(e)<<1)
	}
	return math.Float64frombits(size >> 1)
}

// logAdd returns ln(e^a + e^b).
func logAdd(a, b float64) float64 {
	a, b = max(a, b), min(a, b)
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}
