package knowledgefile

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Context describes the vectors of the neurons that share an NCR.
type Context struct {
	NCR    uint8 `json:"ncr"`
	Length int   `json:"length"`
	// Label is the name of the column that held the labels.
	Label string `json:"label,omitempty"`
	// Features and Scaling are each empty, or have one entry a component.
	// With no Scaling, values are components as they are.
	Features []string `json:"features,omitempty"`
	Scaling  []Range  `json:"scaling,omitempty"`
	Recipe   Recipe   `json:"recipe,omitzero"`
}

// Context returns the description of the neurons with that NCR, or nil.
func (d *Description) Context(ncr uint8) *Context {
	for i := range d.Contexts {
		if d.Contexts[i].NCR == ncr {
			return &d.Contexts[i]
		}
	}
	return nil
}

// NCRs lists the contexts that have neurons, in rising order.
func (k *Knowledge) NCRs() []uint8 {
	var ncrs []uint8
	for ncr, context := range k.census().byNCR {
		if context.neurons > 0 {
			ncrs = append(ncrs, uint8(ncr))
		}
	}
	return ncrs
}

// InContext is [Knowledge.All] for the neurons with that NCR.
func (k *Knowledge) InContext(ncr uint8) iter.Seq2[int, *registers.Record] {
	return func(yield func(int, *registers.Record) bool) {
		for id, r := range k.All() {
			if r.NCR == ncr && !yield(id, r) {
				return
			}
		}
	}
}

// GCRFor returns the GCR that selects a context from 1 to 127, with the norm under which that
// context has neurons, or L1 if it has none. A context of 0 stands for the one in k.GCR.
func (k *Knowledge) GCRFor(context uint8) uint8 {
	context = cmp.Or(context, k.GCR&registers.ContextMask, registers.DefaultGCR)
	used := k.NCRs()
	for _, gcr := range []uint8{context | k.GCR&registers.NormLsup, context, context | registers.NormLsup} {
		if slices.Contains(used, gcr) {
			return gcr
		}
	}
	return context
}

// QueryGCR returns the GCR to classify in when the user names none: that of the only context
// that has neurons, or else GCRFor(0).
func (k *Knowledge) QueryGCR() uint8 {
	if used := k.NCRs(); len(used) == 1 {
		return used[0]
	}
	return k.GCRFor(0)
}

// CheckContext returns an error if no neuron has that NCR. The error calls the knowledge by name.
func (k *Knowledge) CheckContext(name string, ncr uint8) error {
	var others []string
	for _, used := range k.NCRs() {
		if used == ncr {
			return nil
		}
		others = append(others, registers.DescribeContext(used))
	}
	if others == nil {
		return fmt.Errorf("%s has no neurons", name)
	}
	return fmt.Errorf("%s has no neurons in %s; it has %s", name, registers.DescribeContext(ncr), strings.Join(others, " and "))
}

// VectorLength returns the length of a context's vectors. If k does not describe the context,
// it returns the shortest length that covers the data in its neurons.
func (k *Knowledge) VectorLength(ncr uint8) int {
	if context := k.Context(ncr); context != nil {
		return context.Length
	}
	return max(1, k.census().byNCR[ncr].width)
}

// FeatureName returns a feature's name, or else its number from 1.
func (c *Context) FeatureName(feature int) string {
	if len(c.Features) > 0 {
		return c.Features[feature]
	}
	return fmt.Sprintf("feature %d", feature+1)
}

// FindFeature returns the index of the feature that text gives by name, or by its number from 1.
func (c *Context) FindFeature(text string) (int, error) {
	if feature := slices.Index(c.Features, text); feature >= 0 {
		return feature, nil
	}
	if feature := slices.IndexFunc(c.Features, func(name string) bool { return strings.EqualFold(name, text) }); feature >= 0 {
		return feature, nil
	}
	number, err := strconv.Atoi(text)
	switch {
	case err != nil && len(c.Features) > 0:
		return 0, phrase.UnknownName("feature", text, c.Features)
	case err != nil || number < 1 || number > c.Length:
		return 0, fmt.Errorf("no such feature: %q is not a whole number from 1 to %d", text, c.Length)
	}
	return number - 1, nil
}
