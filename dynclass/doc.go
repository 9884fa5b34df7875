// Package dynclass is a nearest-neighbour classifier that is a dynamical system,
// after a paper on RBF-based neurodynamic nearest neighbor classification
// (© 2005 Pattern Recognition Society, published by Elsevier).
//
// Each prototype c_i is the centre of a radial basis function (RBF) of width g.
// The state x starts at the query and climbs their sum, the energy:
//
//	r_i = exp(-|x-c_i|²/g)      E(x) = Σ r_i      dx/dt = -(2K/g) (x Σ r_i - Σ r_i c_i)
//
// Where it comes to rest is the recalled pattern. [Network.Run] integrates the
// paper's block diagram (its Fig. 5):
//
//	┌──────────────────────────────────────────────────────────┐
//	│               ┌─ Σ r_i c_i ───────────────(+)            │
//	x ── RBF layer ─┤                            Σ ── 2K/g ── ∫┘
//	│               └─ Σ r_i ── n multipliers ──(-)
//	└───────────────────────────┘
//
// The paper's multiplier has an offset that ruins its accuracy. Either of two
// additions restores that, and each can be switched off. Gain control divides every
// r_i by the largest, which leaves the path alone and also settles in a few time
// constants g/2K instead of up to 1e900 seconds. Offset nulling subtracts what a
// multiplier gives for a zero input.
//
// The package knows nothing of the chip; chip/coprocessor gives it registers.
// Package cases reads problems from JSON, and package paper reruns the paper's experiments.
package dynclass
