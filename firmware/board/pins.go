package board

import (
	"fmt"
	"strconv"
	"strings"
)

// A Pin is an Arduino's digital pin, by its number, or one that [GPIO] returns.
type Pin int

const firstGPIO, lastNumber = 1000, 255

// GPIO gives a Raspberry Pi's pin by its BCM number.
func GPIO(number int) Pin { return Pin(firstGPIO + number) }

// ParsePin reads 7, D7 or GPIO25, in any letter case.
func ParsePin(text string) (Pin, error) {
	digits, isGPIO := strings.CutPrefix(strings.ToUpper(text), "GPIO")
	if !isGPIO {
		digits = strings.TrimPrefix(digits, "D")
	}
	number, err := strconv.ParseUint(digits, 10, 8)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q is not a pin from 0 to %d, such as 7, D7 or GPIO25", text, lastNumber)
	case isGPIO:
		return GPIO(int(number)), nil
	}
	return Pin(number), nil
}

func (p Pin) String() string {
	if p >= firstGPIO {
		return fmt.Sprint("GPIO", int(p-firstGPIO))
	}
	return fmt.Sprint("pin ", int(p))
}

// A Drive is what the host does with a pin.
type Drive uint8

// The drives. A pin starts as an input.
const (
	Input Drive = iota
	PulledUp
	Low
	High
)

type pin struct {
	drive Drive
	// wasHigh is set once it has been high, as a chip select is before its first use.
	wasHigh bool
	selectState
}

func (io *IO) pin(p Pin) *pin {
	if io.pins[p] == nil {
		io.pins[p] = new(pin)
	}
	return io.pins[p]
}

// SetPin is for each change in how the host drives a pin.
func (io *IO) SetPin(p Pin, drive Drive) {
	state := io.pin(p)
	wasLow := state.drive == Low
	if wasLow != (drive == Low) {
		io.endStray(p)
	}
	state.drive, state.wasHigh = drive, state.wasHigh || drive == High || drive == PulledUp
	switch {
	case drive == Low && !wasLow:
		io.pinFell(p)
	case drive != Low && wasLow:
		io.pinRose(p)
	}
}

// Drive returns what the host does with a pin.
func (io *IO) Drive(p Pin) Drive { return io.pin(p).drive }

func (io *IO) isLow(p Pin) bool { return io.pin(p).drive == Low }

// Level is that of a pin: what the host drives, or else what the stimulus does, or else its pull-up's.
func (io *IO) Level(p Pin) (high bool) {
	drive := io.pin(p).drive
	if level, driven := io.Driven(p); driven && drive < Low {
		return level
	}
	return drive == High || drive == PulledUp
}

// Driven gives the level that the stimulus now puts on a pin, if it drives it.
func (io *IO) Driven(p Pin) (high, driven bool) {
	value, driven := io.stimulus.at(input{digital, int(p)}, io.clock.Elapsed())
	return value != 0, driven
}

// Changes counts the times that the stimulus has changed a pin so far, so that a host can tell that it missed a pulse.
func (io *IO) Changes(p Pin) int {
	c := io.stimulus.find(input{digital, int(p)})
	if c == nil {
		return 0
	}
	return c.changesBy(io.clock.Elapsed())
}

// DrivenPins lists the pins that the stimulus has a column for.
func (io *IO) DrivenPins() (pins []Pin) {
	for _, c := range io.stimulus.columns {
		if c.kind == digital {
			pins = append(pins, Pin(c.number))
		}
	}
	return pins
}

// Analog is the reading of an analog input, from 0 to 1023. One that the stimulus does not drive reads 0.
func (io *IO) Analog(channel int) int {
	value, _ := io.stimulus.at(input{analog, channel}, io.clock.Elapsed())
	return int(value)
}
