package knowledgefile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/nmsim/nmsim/registers"
)

// Knowledge is the committed neurons of a chain, and what they mean.
type Knowledge struct {
	Description
	Records []registers.Record

	// WordSize is that of the .knf or .csp that was read, and otherwise 0.
	// Writing ignores it; see [WordSize].
	WordSize int
	// Doubts say, for the user, what the file that was read could not confirm.
	Doubts []string
}

// A Description is all of a knowledge but its neurons.
type Description struct {
	// Part names the chip that learned it, if that is known.
	Part  string `json:"part,omitempty"`
	GCR   uint8  `json:"gcr"`
	MINIF uint16 `json:"minif"`
	MAXIF uint16 `json:"maxif"`
	// Names holds the categories that go by more than their number. The name
	// of category 0 is the label of counter-examples.
	Names    map[uint16]string `json:"names,omitempty"`
	Contexts []Context         `json:"contexts,omitempty"`
	// Project holds the settings of a CogniSight project, in their order.
	Project []Setting `json:"project,omitempty"`
}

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

// New gives an empty knowledge, with a chip's settings after reset.
func New() *Knowledge {
	return &Knowledge{Description: Description{
		GCR: registers.DefaultGCR, MINIF: registers.DefaultMINIF, MAXIF: registers.DefaultMAXIF,
	}}
}

// Clone copies d, and shares nothing with it.
func (d Description) Clone() Description {
	d.Names, d.Contexts, d.Project = maps.Clone(d.Names), slices.Clone(d.Contexts), slices.Clone(d.Project)
	for i := range d.Contexts {
		c := &d.Contexts[i]
		c.Features, c.Scaling, c.Recipe = slices.Clone(c.Features), slices.Clone(c.Scaling), c.Recipe.clone()
	}
	return d
}

// Name gives a category's name, or else its number.
func (d *Description) Name(category uint16) string {
	if name, ok := d.Names[category]; ok {
		return name
	}
	return strconv.Itoa(int(category))
}

// Context gives the description of the neurons with that NCR, or nil.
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
	var used [256]bool
	for i := range k.Records {
		used[k.Records[i].NCR] = true
	}
	var ncrs []uint8
	for ncr, is := range used {
		if is {
			ncrs = append(ncrs, uint8(ncr))
		}
	}
	return ncrs
}

// Used gives r's memory without the zeros at its end.
func Used(r *registers.Record) []byte {
	const stride = 32
	var zeros [stride]byte
	memory := r.Memory[:]
	for len(memory) >= stride && [stride]byte(memory[len(memory)-stride:]) == zeros {
		memory = memory[:len(memory)-stride]
	}
	return bytes.TrimRight(memory, "\x00")
}

// Vector gives r's memory over its context's length, and any data beyond that.
func (d *Description) Vector(r *registers.Record) []byte {
	length := len(Used(r))
	if c := d.Context(r.NCR); c != nil {
		length = max(length, c.Length)
	}
	return r.Memory[:length]
}

// Chain gives the part that learned k, or else the default one, and its [Knowledge.Chips].
func (k *Knowledge) Chain() (part registers.Part, chips int) {
	part, err := registers.PartNamed(k.Part)
	if err != nil {
		part = registers.Parts()[0]
	}
	return part, k.Chips(part)
}

// Chips is the length of the shortest chain of a part that holds k, or else of the longest.
func (k *Knowledge) Chips(part registers.Part) int {
	return min(part.MaxChips(), max(1, chipsFor(len(k.Records), part)))
}

func chipsFor(neurons int, part registers.Part) int {
	return (neurons + part.Neurons - 1) / part.Neurons
}

// CheckLength says why k's answers would change in the shorter neurons of a part, if they would.
func (k *Knowledge) CheckLength(part registers.Part) error {
	for _, c := range k.Contexts {
		if c.Length > part.Length {
			return fmt.Errorf("the vectors of %s have %d components, and a %s neuron holds %d",
				registers.DescribeContext(c.NCR), c.Length, part.Name, part.Length)
		}
	}
	for i := range k.Records {
		if used := len(Used(&k.Records[i])); used > part.Length {
			return fmt.Errorf("neuron %d has data up to byte %d, and a %s neuron holds %d", i+1, used, part.Name, part.Length)
		}
	}
	return nil
}

// CheckChain says why k cannot go into a chain of that many chips, if it cannot.
func (k *Knowledge) CheckChain(part registers.Part, chips int) error {
	if size := chips * part.Neurons; len(k.Records) > size {
		return &CapacityError{Part: part, Size: size, Needed: len(k.Records)}
	}
	return k.CheckLength(part)
}

// A CapacityError reports more neurons than a chain holds.
type CapacityError struct {
	Part         registers.Part
	Size, Needed int // in neurons
}

// Chips is the length of the shortest chain that would do, or 0 if the part makes none so long.
func (e *CapacityError) Chips() int {
	if chips := chipsFor(e.Needed, e.Part); chips <= e.Part.MaxChips() {
		return chips
	}
	return 0
}

// Advice says what chain would do.
func (e *CapacityError) Advice() string {
	switch {
	case e.Chips() > 0:
		return fmt.Sprintf("%d %s chips would do", e.Chips(), e.Part.Name)
	case e.Part.MaxChips() == 1:
		return e.Part.Name + " cannot be chained, so it takes another part"
	}
	return "no chain is that long"
}

func (e *CapacityError) Error() string {
	return fmt.Sprintf("%d neurons do not fit a chain of %d: %s", e.Needed, e.Size, e.Advice())
}

// Validate says what is wrong with k, if anything. What Read gives is valid.
func (k *Knowledge) Validate() error {
	if len(k.Records) > registers.MaxNeurons {
		return errTooMany
	}
	for i := range k.Records {
		if k.Records[i].Category() == 0 {
			return fmt.Errorf("neuron %d has category 0, which would end the chain there", i+1)
		}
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
	for _, category := range d.named() {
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

// named lists the categories that have names, in rising order.
func (d *Description) named() []uint16 { return slices.Sorted(maps.Keys(d.Names)) }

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
	return c.Recipe.validate(c.Length)
}
