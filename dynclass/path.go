package dynclass

import (
	"math"
	"slices"
)

// A path is a whole run. It has to be kept, because settling is judged against its
// end. Times are natural logarithms, in units of g/2K.
type path []segment

// A segment is one step of the integrator, or the final straight line. A place on
// it is given by θ, from 0 to 1.
type segment struct {
	from, to []float64
	logStart float64

	leaving, arriving []float64 // velocities
	h, logRate        float64
	elapsed, lastPace float64 // in units of 1/rate

	line *line // if set, it stands for the fields of a step
}

// A line is the motion under a single RBF: x = c + (from - c) e^-τ.
type line struct {
	logDepth    float64 // ln(|from - c|²/g)
	gainControl bool
}

// lineLength is the τ after which a line is at its end, to the last bit.
const lineLength = 40

// stateAt sets x to the state at θ.
func (s *segment) stateAt(x []float64, θ float64) {
	if s.line != nil {
		left := math.Exp(-θ * lineLength)
		for j := range x {
			x[j] = s.to[j] + (s.from[j]-s.to[j])*left
		}
		return
	}
	rise, leave, arrive := hermite(θ)
	for j := range x {
		x[j] = s.from[j] + rise*(s.to[j]-s.from[j]) + s.h*(leave*s.leaving[j]+arrive*s.arriving[j])
	}
}

// logTimeAt returns the time at θ.
func (s *segment) logTimeAt(θ float64) float64 {
	if s.line != nil {
		return logAdd(s.logStart, s.line.logTime(θ*lineLength))
	}
	rise, leave, arrive := hermite(θ)
	elapsed := rise*s.elapsed + s.h*(leave+arrive*s.lastPace)
	return logAdd(s.logStart, math.Log(min(max(elapsed, 0), s.elapsed))-s.logRate)
}

// hermite returns the weights of a cubic's rise and of its slopes at both ends.
func hermite(θ float64) (rise, leave, arrive float64) {
	return θ * θ * (3 - 2*θ), θ * (1 - θ) * (1 - θ), θ * θ * (θ - 1)
}

// logTime returns the time that the first τ of the line takes. Without gain
// control it is (Ei(z) - Ei(z e^-2τ))/2, for z = |from - c|²/g.
func (l *line) logTime(τ float64) float64 {
	if l.gainControl {
		return math.Log(τ)
	}
	z := math.Exp(l.logDepth)
	rest := scaledEi(l.logDepth) - math.Exp(z*math.Expm1(-2*τ))*scaledEi(l.logDepth-2*τ)
	return z + math.Log(max(rest, 0)/2)
}

// scaledEi returns e^-z Ei(z), where Ei is the exponential integral, given ln z.
func scaledEi(logZ float64) float64 {
	const eulerGamma = 0.57721566490153286
	z := math.Exp(logZ)
	if z > 40 { // the asymptotic series, whose terms shrink until the 40th
		sum, term := 1.0, 1.0
		for k := 1.0; k < 40; k++ {
			term *= k / z
			sum += term
		}
		return sum / z
	}
	sum, power := 0.0, 1.0
	for k := 1.0; power > 1e-17*sum; k++ {
		power *= z / k
		sum += power / k
	}
	return math.Exp(-z) * (eulerGamma + logZ + sum)
}

// settlingBand is the paper's: 2% of the way from the start to the end.
const settlingBand = 0.02

// logSettling returns the time after which the state stays within the band around its end.
func (p path) logSettling() float64 {
	if len(p) == 0 {
		return math.Inf(-1)
	}
	end := p[len(p)-1].to
	logTime, _ := p.logEntry(end, p.band(end), finestθ)
	return logTime
}

// band returns the squared radius of the band around an end.
func (p path) band(end []float64) float64 {
	return settlingBand * settlingBand * squaredDistance(p[0].from, end)
}

// logEntry returns two times, between which the path comes within a squared radius of a point for good.
// They are up to twice the precision apart in θ. A smaller radius never makes them earlier.
func (p path) logEntry(point []float64, radius, precision float64) (earliest, latest float64) {
	x := make([]float64, len(point))
	for i := len(p) - 1; i >= 0; i-- {
		if s := &p[i]; squaredDistance(s.from, point) > radius {
			θ := bisect(precision, func(θ float64) bool {
				s.stateAt(x, θ)
				return squaredDistance(x, point) > radius
			})
			return s.logTimeAt(θ), s.logTimeAt(min(θ+2*precision, 1))
		}
	}
	return math.Inf(-1), math.Inf(-1)
}

// stateAt sets x to the state at the given time. The path must not be empty.
func (p path) stateAt(x []float64, logTime float64) {
	s := &p[len(p)-1]
	if after := slices.IndexFunc(p, func(s segment) bool { return s.logStart > logTime }); after > 0 {
		s = &p[after-1]
	}
	s.stateAt(x, bisect(finestθ, func(θ float64) bool { return s.logTimeAt(θ) < logTime }))
}

const finestθ = 1e-10

// bisect returns the θ at which before turns false.
func bisect(precision float64, before func(θ float64) bool) (θ float64) {
	for step := 0.5; step > precision; step /= 2 {
		if before(θ + step) {
			θ += step
		}
	}
	return θ
}

// samples calls visit along the path, closely enough for a smooth drawing.
func (p path) samples(dim int, visit func(logTime float64, x []float64)) {
	for i := range p {
		s, count := &p[i], 4
		if s.line != nil {
			count = 4 * lineLength
		}
		for k := 1; k <= count; k++ {
			x, θ := make([]float64, dim), float64(k)/float64(count)
			s.stateAt(x, θ)
			visit(s.logTimeAt(θ), x)
		}
	}
}

func squaredDistance(a, b []float64) (sum float64) {
	for j, v := range a {
		sum += (v - b[j]) * (v - b[j])
	}
	return sum
}
