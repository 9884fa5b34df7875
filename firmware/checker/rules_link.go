package checker

import "github.com/nmsim/nmsim/registers"

// linkRules are found on SPI and I2C.
var linkRules = []Rule{
	{
		Name: "spi-length", Level: registers.Warning,
		Cause:     "An SPI frame carried more or fewer words than its header announced. This bridge goes by chip select; another may not. It is only a note if the two agree modulo 256.",
		Cure:      "Put the number of 16-bit words in bytes 5-7, high byte first.",
		Otherwise: "the frame 01 81 00 00 01 00 00 01 00 0A 00 0B, which announces one word and carries two",
	},
	{
		Name: "spi-cut", Level: registers.Error,
		Cause:     "An SPI frame ended inside its header or a word. Half a write is lost; half a read has had its side effects.",
		Cure:      "Hold chip select low for the 8-byte header and every word after it.",
		Otherwise: "the frame 01 81 00 00 01 00 00 01 00, which ends after a high byte",
	},
	{
		Name: "i2c-cut", Level: registers.Error,
		Cause:     "An I2C transfer ended inside a word. Half a write is lost; half a read has had its side effects.",
		Cure:      "Write or read two bytes a register, high byte first.",
		Otherwise: "nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w2@0x4a 0x06 0x05",
	},
	{
		Name: "spi-mode", Level: registers.Error,
		Cause:     "The SPI port was not in mode 0 with 8-bit words, most significant bit first. A board would read other bytes than were sent.",
		Cure:      "Set mode 0, 8 bits a word, most significant bit first.",
		Otherwise: "spi.mode = 3 in Python, or SPISettings(2000000, MSBFIRST, SPI_MODE3) in a sketch",
	},
	{
		Name: "link-too-fast", Level: registers.Warning,
		Cause:     "The link's clock was above the board's limit: 2 MHz on a NeuroShield, 4 MHz on a BrainCard, 400 kHz on I2C.",
		Cure:      "Lower the link's clock.",
		Otherwise: "spi.max_speed_hz = 8000000 in Python, or SPISettings(8000000, MSBFIRST, SPI_MODE0) in a sketch",
	},
	{
		Name: "unknown-module", Level: registers.Warning,
		Cause:     "A frame went to a module or register that the board does not have, or to another I2C address than 0x4A. Writes are lost, and reads give 0xFFFF or no acknowledge.",
		Cure:      "Address module 1 in byte 1 of the frame, with bit 7 set for a write; on I2C, use address 0x4A.",
		Otherwise: "the frame 01 00 00 00 06 00 00 01 00 00, which reads MINIF from module 0",
	},
}
