package rig

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// An Interface is how [Rig.Port] reaches the chip.
type Interface uint8

// The interfaces.
const (
	Direct Interface = iota
	Pins
	SPI
	I2C
)

func (i Interface) String() string { return [...]string{"direct", "pins", "spi", "i2c"}[i&3] }

// Interfaces lists every interface, the default first.
func Interfaces() []Interface { return []Interface{Direct, Pins, SPI, I2C} }

// InterfaceNamed finds an interface by name, in any letter case.
func InterfaceNamed(name string) (Interface, error) {
	return phrase.Choose("interface", name, Interfaces(), Interface.String)
}

// LinkOf returns the interface by which a board's host reaches its chip.
func LinkOf(b bus.Board) Interface {
	switch {
	case b.SPISpeed != 0:
		return SPI
	case b.Part.I2C:
		return I2C
	}
	return Direct
}

// A Config describes a rig. The zero value is a NeuroShield: one NM500, with the checker on.
type Config struct {
	// Board sets the serial links, and the defaults for Part and Chips.
	Board     bus.Board
	Part      registers.Part
	Chips     int
	Frequency registers.Frequency // the chip's clock; by default the datasheet's fastest
	Kernel    *neuron.Kernel      // by default the fastest
	Via       Interface           // by default Direct
	// LinkSpeed is the clock of the serial link that Via names. By default it is the board's
	// fastest on SPI, and 100 kHz on I2C. It stays 0 if Via is not a serial link.
	LinkSpeed registers.Frequency

	// Knowledge is restored into the chip before clock 0.
	Knowledge *knowledgefile.Knowledge
	Faults    Faults
	// Stimulus drives the board's inputs. Limit, unless 0, is the simulated time at which the host is to be stopped.
	Stimulus *board.Stimulus
	Limit    time.Duration

	// Unchecked turns the checker off, for a caller that only uses package firmware's driver.
	Unchecked bool
	Allow     []string                // rules that the checker ignores
	OnFinding func(registers.Finding) // called as the checker reports findings
	// Place returns the current position in the input, for findings. By default it is the link's frame number.
	Place func() registers.Place

	// Observers are called for each command from clock 0 on, before the checker sees it.
	Observers []registers.Observer
	// Record receives the traffic as a script that replays it. The caller must check the writer for errors.
	Record io.Writer
}

// complete fills in the defaults.
func (c *Config) complete() error {
	if c.Board.Name == "" {
		c.Board = bus.NeuroShield
		if c.Via == I2C {
			c.Board = bus.CM1KI2C
		}
	}
	c.Part = cmp.Or(c.Part, c.Board.Part)
	c.Chips = cmp.Or(c.Chips, min(c.Board.Chips, c.Part.MaxChips()))
	switch {
	case c.Via > I2C:
		return fmt.Errorf("there is no interface numbered %d", c.Via)
	case c.Via == I2C && !c.Part.I2C:
		return fmt.Errorf("%s has no I2C slave; only cm1k does", c.Part.Name)
	case c.Via == SPI && c.Board.SPISpeed == 0:
		return fmt.Errorf("the %s board has no SPI bridge", c.Board.Name)
	case c.Via == SPI:
		c.LinkSpeed = cmp.Or(c.LinkSpeed, c.Board.SPISpeed)
	case c.Via == I2C:
		c.LinkSpeed = cmp.Or(c.LinkSpeed, i2c.StandardSpeed)
	case c.LinkSpeed != 0:
		return fmt.Errorf("a link speed is for spi or i2c, and the interface is %v", c.Via)
	}
	return c.Part.CheckChain(c.Chips)
}

func (c *Config) chipOptions() []chip.Option {
	// A chain that a fault has shortened still runs at the clock of the whole chain.
	options := []chip.Option{chip.WithFrequency(cmp.Or(c.Frequency, c.Part.MaxClock(c.Chips)))}
	if c.Kernel != nil {
		options = append(options, chip.WithKernel(*c.Kernel))
	}
	return options
}
