package checker

import "github.com/nmsim/nmsim/registers"

// boardRules are about the host itself, and how it sets up its buses and its chip selects.
var boardRules = []Rule{
	{
		Name: "bus-not-begun", Level: registers.Error,
		Cause:     "A sketch used SPI or Wire before it had switched that bus on. An Uno then waits for ever, or talks to nobody.",
		Cure:      "Call SPI.begin() or Wire.begin() in setup().",
		Otherwise: "SPI.transfer with no SPI.begin() before it",
	},
	{
		Name: "cpu-crash", Level: registers.Error,
		Cause:     "An AVR left its code or its RAM, overflowed its stack, took an interrupt that has no handler, or kept restarting; one or two restarts are a warning. Or a sketch on the host crashed, or a sanitizer stopped it.",
		Cure:      "Look at the line that the finding names, or stop there with --break-on cpu-crash. For a stack that is too deep, use fewer or smaller variables.",
		Otherwise: "a call through a null pointer, under nmsim avr",
	},
	{
		Name: "select-not-output", Level: registers.Error,
		Cause:     "A frame for the chip was sent while its select pin was an input. Writing to an input only switches its pull-up, so the chip was not selected.",
		Cure:      "Make the pin an output first, as with pinMode(7, OUTPUT).",
		Otherwise: "digitalWrite(7, LOW) and a frame, with no pinMode(7, OUTPUT)",
	},
	{
		Name: "two-selects", Level: registers.Error,
		Cause:     "Bytes were sent while the chip's select and another device's were both low, so both took them and both drove MISO. A pin counts as a select once it has framed a transfer of its own.",
		Cure:      "Raise one select before lowering the other, and start each of them high.",
		Otherwise: "a frame for the chip while the SD card's select is low",
	},
}
