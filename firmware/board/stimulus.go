package board

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/nmsim/nmsim/knowledgefile/dataset"
)

// A Stimulus gives the board's inputs as functions of time. The zero value drives nothing.
type Stimulus struct {
	columns []*column
}

// Motion is what an inertial sensor measures, along x, y and z.
type Motion struct {
	Acceleration [3]float64 // in g
	Rotation     [3]float64 // in degrees a second
}

type inputKind uint8

const (
	digital inputKind = iota
	analog
	acceleration
	rotation
)

type input struct {
	kind   inputKind
	number int // a pin, a channel or an axis
}

// A column holds an input's changes, in order of time.
type column struct {
	input
	changes []change
}

type change struct {
	at    time.Duration
	value float64
}

// The limits are a year, and 160 MB of changes.
const (
	latestSeconds = 365 * 24 * 3600
	mostChanges   = 10_000_000
	highestAnalog = 1023
)

// ReadStimulus reads a CSV table. Its first column is the time in seconds, and the others are named
// D4, A0, GPIO17, ax, ay, az, gx, gy or gz. A value holds until the next row that has one in its
// column. The name is used in messages.
func ReadStimulus(name string, r io.Reader) (*Stimulus, error) {
	reader := &stimulusReader{Stimulus: new(Stimulus)}
	if err := dataset.ReadNumbers(name, r, reader.columnNamed); err != nil {
		return nil, err
	}
	if len(reader.columns) == 0 {
		return nil, fmt.Errorf("%s: it needs a column of times, and another for an input such as D4", name)
	}
	for i, c := range reader.columns {
		if len(c.changes) == 0 {
			return nil, fmt.Errorf("%s: column %d has no values", name, i+2)
		}
	}
	return reader.Stimulus, nil
}

type stimulusReader struct {
	*Stimulus
	hasTimes bool
	now      time.Duration
	changes  int
}

func (r *stimulusReader) columnNamed(name string) (dataset.Column, error) {
	in, isInput := inputNamed(name)
	_, notNumber := strconv.ParseFloat(name, 64)
	switch {
	case r.hasTimes && !isInput:
		return nil, fmt.Errorf("%.40q is no input; name it like D4, A0 or GPIO17, or ax, ay, az, gx, gy or gz", name)
	case r.hasTimes && r.find(in) != nil:
		return nil, fmt.Errorf("%s has an earlier column too", name)
	case r.hasTimes:
		c := &column{input: in}
		r.columns = append(r.columns, c)
		return func(value float64) error { return r.take(c, value) }, nil
	case notNumber == nil:
		return nil, errors.New("the first row must name the columns, as in time,D4")
	case isInput || inOtherUnit(name):
		return nil, fmt.Errorf("the first column must be the time in seconds, not %.40q", name)
	}
	r.hasTimes = true
	return r.takeTime, nil
}

// inOtherUnit reports whether a heading such as "time (ms)" names a unit smaller than seconds.
func inOtherUnit(heading string) bool {
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return strings.ContainsRune(" _-/()[]", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"ms", "msec", "us", "usec", "µs", "μs", "ns"}, word) || strings.HasPrefix(word, "milli") || strings.HasPrefix(word, "micro")
	})
}

func inputNamed(name string) (input, bool) {
	name = strings.ToUpper(name)
	if axis := slices.Index([]string{"AX", "AY", "AZ", "GX", "GY", "GZ"}, name); axis >= 0 {
		return input{acceleration + inputKind(axis/3), axis % 3}, true
	}
	if digits, isAnalog := strings.CutPrefix(name, "A"); isAnalog {
		channel, err := strconv.ParseUint(digits, 10, 4)
		return input{analog, int(channel)}, err == nil
	}
	pin, err := ParsePin(name)
	return input{digital, int(pin)}, err == nil && (name[0] == 'D' || name[0] == 'G')
}

func (r *stimulusReader) takeTime(seconds float64) error {
	now := time.Duration(math.Round(seconds * float64(time.Second)))
	switch {
	case math.IsNaN(seconds):
		return errors.New("the row has no time")
	case seconds < 0 || seconds > latestSeconds:
		return fmt.Errorf("a time is from 0 to %d seconds, not %v", latestSeconds, seconds)
	case now < r.now:
		return fmt.Errorf("the time goes back from %v to %v seconds", r.now.Seconds(), seconds)
	}
	r.now = now
	return nil
}

func (r *stimulusReader) take(c *column, value float64) error {
	switch {
	case math.IsNaN(value), len(c.changes) > 0 && c.changes[len(c.changes)-1].value == value:
		return nil
	case c.kind == digital && value != 0 && value != 1:
		return fmt.Errorf("a pin's level is 0 or 1, not %v", value)
	case c.kind == analog && (value < 0 || value > highestAnalog || value != math.Trunc(value)):
		return fmt.Errorf("an analog reading is a whole number from 0 to %d, not %v", highestAnalog, value)
	case r.changes == mostChanges:
		return fmt.Errorf("the inputs change more than the limit of %d times", mostChanges)
	}
	r.changes++
	c.changes = append(c.changes, change{r.now, value})
	return nil
}

func (s *Stimulus) find(in input) *column {
	for _, c := range s.columns {
		if c.input == in {
			return c
		}
	}
	return nil
}

// changesBy counts the changes that have happened by a time.
func (c *column) changesBy(now time.Duration) int {
	return sort.Search(len(c.changes), func(i int) bool { return c.changes[i].at > now })
}

// at returns an input's value. It is not driven before its first one.
func (s *Stimulus) at(in input, now time.Duration) (value float64, driven bool) {
	c := s.find(in)
	if c == nil {
		return 0, false
	}
	if count := c.changesBy(now); count > 0 {
		return c.changes[count-1].value, true
	}
	return 0, false
}

// motionAt takes a board that is not driven to lie flat and still.
func (s *Stimulus) motionAt(now time.Duration) Motion {
	m := Motion{Acceleration: [3]float64{0, 0, 1}}
	for axis := range 3 {
		if g, driven := s.at(input{acceleration, axis}, now); driven {
			m.Acceleration[axis] = g
		}
		m.Rotation[axis], _ = s.at(input{rotation, axis}, now)
	}
	return m
}

func (s *Stimulus) changeAfter(now time.Duration) (next time.Duration, changes bool) {
	for _, c := range s.columns {
		if count := c.changesBy(now); count < len(c.changes) && (!changes || c.changes[count].at < next) {
			next, changes = c.changes[count].at, true
		}
	}
	return next, changes
}
