package chip

import "github.com/nmsim/nmsim/neuron"

// Chain lets tests steer pruning, which no register shows.
func (c *Chip) Chain() *neuron.Chain { return c.chain }
