package bus

import (
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Board says what is wired where, between a host and its chip.
type Board struct {
	Name      string
	Part      registers.Part
	Chips     int
	SelectPin int                 // the host's pin for its chip select, as package board numbers them
	SPISpeed  registers.Frequency // the fastest; 0 if it has no SPI bridge
	// NoFPGA is set if the bridge lacks module 2. It then cannot reset the chip, and has its version register in module 1.
	NoFPGA bool
	// ResetPin, unless 0, resets the chip when it and SelectPin are low together.
	ResetPin int
	// CardPin, unless 0, is the chip select of the board's SD card.
	CardPin int
	// HasMPU6050 is set if that inertial sensor is on the board's I2C bus.
	HasMPU6050 bool
}

// The boards.
var (
	NeuroShield = Board{Name: "neuroshield", Part: registers.NM500, Chips: 1, SelectPin: 7, SPISpeed: 2 * registers.MHz, CardPin: 6, HasMPU6050: true}
	NeuroStamp  = Board{Name: "neurostamp", Part: registers.NM500, Chips: 7, SelectPin: 10, SPISpeed: 2 * registers.MHz}
	BrainCard   = Board{Name: "braincard", Part: registers.CM1K, Chips: 1, SelectPin: 10, SPISpeed: 4 * registers.MHz, NoFPGA: true, ResetPin: 8, CardPin: 9}
	CM1KI2C     = Board{Name: "cm1k-i2c", Part: registers.CM1K, Chips: 1, SelectPin: -1}
	// Arduino101 has its neurons inside the processor, at memory addresses.
	Arduino101 = Board{Name: "arduino101", Part: registers.Curie, Chips: 1, SelectPin: -1}
)

// Boards lists every board, the default first.
func Boards() []Board { return []Board{NeuroShield, NeuroStamp, BrainCard, CM1KI2C, Arduino101} }

// BoardNamed finds a board by name, in any letter case.
func BoardNamed(name string) (Board, error) {
	return phrase.Choose("board", name, Boards(), func(b Board) string { return b.Name })
}
