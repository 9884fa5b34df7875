package dynclass

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Energy returns E(x), the sum of the RBFs of the given width (Eq. 5).
// Far from every prototype it underflows to 0; [Network.LogEnergy] does not.
func (n *Network) Energy(x []float64, width float64) (float64, error) {
	logEnergy, err := n.LogEnergy(x, width)
	if err != nil {
		return 0, err
	}
	return math.Exp(logEnergy), nil
}

// LogEnergy returns the natural logarithm of E(x).
func (n *Network) LogEnergy(x []float64, width float64) (float64, error) {
	exponents, err := n.exponents(x, width)
	if err != nil {
		return 0, err
	}
	return floats.LogSumExp(exponents), nil
}

// Gradient returns the gradient of E at x (Eq. 4). K times it is dx/dt.
func (n *Network) Gradient(x []float64, width float64) ([]float64, error) {
	exponents, err := n.exponents(x, width)
	if err != nil {
		return nil, err
	}
	gradient := make([]float64, n.dim)
	for k, exponent := range exponents {
		pull := 2 / width * math.Exp(exponent)
		for j, c := range n.centre(int32(k))[:n.dim] {
			gradient[j] += pull * (c - x[j])
		}
	}
	return gradient, nil
}

// exponents returns ln r_i for every node.
func (n *Network) exponents(x []float64, width float64) ([]float64, error) {
	if err := n.checkPoint("the point", x, width); err != nil {
		return nil, err
	}
	exponents := make([]float64, len(n.all))
	n.centres.Distances(exponents, n.padded(x), n.all)
	floats.Scale(-1/width, exponents)
	return exponents, nil
}

func (n *Network) checkPoint(name string, x []float64, width float64) error {
	if len(n.all) == 0 {
		return ErrNoPrototypes
	}
	if err := n.check(x); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return checkPositive("the width", width)
}

func checkPositive(name string, v float64) error {
	switch {
	case !(v > 0):
		return fmt.Errorf("%s must be positive, not %g", name, v)
	case v < 1/maxMagnitude || v > maxMagnitude:
		return fmt.Errorf("%s must be between %g and %g, not %g", name, 1/maxMagnitude, maxMagnitude, v)
	}
	return nil
}
