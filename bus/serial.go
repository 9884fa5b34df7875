package bus

// The lines of the serial links. No waveform has both these and the parallel bus, so they take the bits of DATA.
// G_RESET_ is ResetN in either.
const (
	CS Pins = 2 << iota // active low
	SCK
	MOSI
	MISO
	// OtherCS is low while another device on the SPI bus is selected.
	OtherCS
	SCL
	SDA

	SPILines = CS | SCK | MOSI | MISO
	I2CLines = SCL | SDA
	// SerialIdle is the links with no traffic.
	SerialIdle = CS | OtherCS | I2CLines | ResetN
)

// SerialSignals lists those lines in the order of a timing diagram.
func SerialSignals() []Signal {
	return []Signal{{"CS", CS}, {"SCK", SCK}, {"MOSI", MOSI}, {"MISO", MISO}, {"OTHER_CS", OtherCS}, {"SCL", SCL}, {"SDA", SDA}, {"G_RESET_", ResetN}}
}

// Levels are the lines from one time on. Those in Unknown hold x, or z with no pull-up.
type Levels struct {
	Time           uint64 // in a capture's ticks
	Lines, Unknown Pins
}

// A ByteTime holds the times of the clock edges that sampled a byte's first and eighth bits.
type ByteTime struct{ First, Last uint64 }
