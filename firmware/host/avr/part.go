package avr

import (
	"strings"

	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// frequency is that of both boards' crystals.
const frequency = 16 * registers.MHz

// A Part is an Arduino board and its microcontroller.
type Part struct {
	Name   string
	Device string // as avr-gcc and simavr name it

	flashSize, eepromSize int
	ramStart, ramEnd      int
	// pins has the port and bit of each Arduino pin, in order.
	pins                     []string
	ss, mosi, sck            int // Arduino pins
	vectors                  int
	timer0Overflow, twiReady int // vectors
	analogInputs             int
}

var parts = []*Part{
	{
		Name: "uno", Device: "atmega328p", flashSize: 32 << 10, eepromSize: 1 << 10, ramStart: 0x100, ramEnd: 0x8FF,
		pins: strings.Fields("D0 D1 D2 D3 D4 D5 D6 D7 B0 B1 B2 B3 B4 B5 C0 C1 C2 C3 C4 C5"),
		ss:   10, mosi: 11, sck: 13, vectors: 26, timer0Overflow: 16, twiReady: 24, analogInputs: 8,
	},
	{
		Name: "mega", Device: "atmega2560", flashSize: 256 << 10, eepromSize: 4 << 10, ramStart: 0x200, ramEnd: 0x21FF,
		pins: strings.Fields(`E0 E1 E4 E5 G5 E3 H3 H4 H5 H6 B4 B5 B6 B7 J1 J0 H1 H0 D3 D2 D1 D0 A0 A1 A2 A3 A4 A5 A6 A7
			C7 C6 C5 C4 C3 C2 C1 C0 D7 G2 G1 G0 L7 L6 L5 L4 L3 L2 L1 L0 B3 B2 B1 B0 F0 F1 F2 F3 F4 F5 F6 F7 K0 K1 K2 K3 K4 K5 K6 K7`),
		ss: 53, mosi: 51, sck: 52, vectors: 57, timer0Overflow: 23, twiReady: 39, analogInputs: 16,
	},
}

// Parts lists the boards that an image can run on.
func Parts() []*Part { return parts }

// PartNamed finds one by name, in any letter case.
func PartNamed(name string) (*Part, error) {
	return phrase.Choose("microcontroller board", name, parts, func(p *Part) string { return p.Name })
}

// The addresses and bits of the registers that nmsim reads. Both datasheets agree on them.
const (
	eecr, eerie, eempe, eepe  = 0x3F, 0x08, 0x04, 0x02
	spdr                      = 0x4E
	spl                       = 0x5D
	wdtcsr, wdie, wde         = 0x60, 0x40, 0x08
	timsk0, toie              = 0x6E, 0x01 // TIMSK1 to TIMSK5 follow.
	adcsra, adie              = 0x7A, 0x08
	adcsrb, mux5              = 0x7B, 0x08
	admux, adlar              = 0x7C, 0x20
	twbr, twsr, twdr, twcr    = 0xB8, 0xB9, 0xBB, 0xBC
	ucsr0a, udre              = 0xC0, 0x20
	ucsr0b, udrie, rxen, txen = 0xC1, 0x20, 0x10, 0x08
	ubrr0l, udr0              = 0xC4, 0xC6
)
