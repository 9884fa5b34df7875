package knowledgefile

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/nmsim/nmsim/registers"
)

// Validate returns an error if k is inconsistent, or if no chain could hold it. [Format.Read] returns only valid knowledge.
func (k *Knowledge) Validate() error {
	switch c := k.census(); {
	case k.Err() != nil:
		return k.Err()
	case c.neurons > registers.MaxNeurons:
		return errTooMany
	case c.uncategorized != 0:
		return fmt.Errorf("neuron %d has category 0, which would end the chain there", c.uncategorized)
	}
	if k.Part != "" {
		if _, err := registers.PartNamed(k.Part); err != nil {
			return err
		}
	}
	for i := range k.Contexts {
		c := &k.Contexts[i]
		err := c.validate()
		if k.Context(c.NCR) != c {
			err = errors.New("it is described twice")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", registers.DescribeContext(c.NCR), err)
		}
	}
	if err := validateProject(k.Project); err != nil {
		return err
	}
	return k.validateNames()
}

var errTooMany = fmt.Errorf("it has more than %d neurons, the longest chain", registers.MaxNeurons)

func (d *Description) validateNames() error {
	owners := make(map[string]uint16, len(d.Names))
	for _, category := range d.namedCategories() {
		name := d.Names[category]
		other, taken := owners[name]
		switch {
		case category > registers.CategoryMask:
			return fmt.Errorf("%q names category %d, and the last is %d", name, category, registers.CategoryMask)
		case name == "" || !utf8.ValidString(name):
			return fmt.Errorf("the name of category %d is empty or not UTF-8", category)
		case taken:
			return fmt.Errorf("categories %d and %d are both named %q", other, category, name)
		}
		owners[name] = category
	}
	return nil
}

func (c *Context) validate() error {
	switch {
	case c.Length < 1 || c.Length > registers.MaxLength:
		return fmt.Errorf("a length of %d is not from 1 to %d", c.Length, registers.MaxLength)
	case len(c.Features) != 0 && len(c.Features) != c.Length:
		return fmt.Errorf("it names %d features for a length of %d", len(c.Features), c.Length)
	case len(c.Scaling) != 0 && len(c.Scaling) != c.Length:
		return fmt.Errorf("it scales %d features for a length of %d", len(c.Scaling), c.Length)
	}
	for i, r := range c.Scaling {
		if !(r.Min <= r.Max) || math.IsInf(r.Min, 0) || math.IsInf(r.Max, 0) {
			return fmt.Errorf("feature %d is scaled from %v to %v, which is no range", i+1, r.Min, r.Max)
		}
	}
	return c.validateRecipe()
}
