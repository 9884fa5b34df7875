package checker

import "github.com/nmsim/nmsim/registers"

// linkRules are found on SPI and I2C, and in the sketches, clients and testbenches that reach the chip.
var linkRules = []Rule{
	{
		Name: "spi-length", Level: registers.Warning,
		Cause:     "An SPI frame carried more or fewer words than its header announced. This bridge goes by chip select; another may not. It is only a note if it carried some, and the two agree modulo 256.",
		Cure:      "Put the number of 16-bit words in bytes 5-7, high byte first.",
		Otherwise: "the frame 01 81 00 00 01 00 00 01 00 0A 00 0B, which announces one word and carries two",
	},
	{
		Name: "spi-cut", Level: registers.Error,
		Cause:     "An SPI frame ended inside its header or a word, or a write ended before its first word. Half a write is lost; half a read has had its side effects.",
		Cure:      "Hold chip select low for the 8-byte header and every word after it.",
		Otherwise: "the frame 01 81 00 00 01 00 00 01 00, which ends after a high byte",
	},
	{
		Name: "spi-joined", Level: registers.Error,
		Cause:     "A frame's words were followed by another header, with chip select still low. The bridge goes by chip select, and takes all that follows as more words of the first frame.",
		Cure:      "Raise chip select after each frame.",
		Otherwise: "the bytes 01 81 00 00 06 00 00 01 00 05 01 01 00 00 06 00 00 01 00 00 as one frame",
	},
	{
		Name: "spi-write-bit", Level: registers.Error,
		Cause:     "An SPI frame carried data for a register that can only be written, but its write bit was clear, so the bridge took it as a read. For a register that can be read, such a frame looks like a correct read.",
		Cure:      "Set bit 7 of byte 1 in every frame that writes: 0x81 for the chip.",
		Otherwise: "the frame 01 01 00 00 02 00 00 01 00 0B, which was meant to write LCOMP",
	},
	{
		Name: "i2c-nack", Level: registers.Error,
		Cause:     "In a capture, the chip did not acknowledge its address or a byte that was written, so the command was lost. It is a warning before the chip's first acknowledge, as while it powers up, and if the host acknowledged the last byte of a read, which leaves the chip driving SDA.",
		Cure:      "Check the chip's supply, clock and pull-ups. Leave the last byte of each read unacknowledged.",
		Otherwise: "a capture in which SDA stays high for the ninth clock after address 0x4A",
	},
	{
		Name: "i2c-cut", Level: registers.Error,
		Cause:     "An I2C transfer ended inside a word, or named a register and then neither wrote nor read it. Half a write is lost; half a read has had its side effects.",
		Cure:      "Write or read two bytes a register, high byte first.",
		Otherwise: "nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w2@0x4a 0x06 0x05",
	},
	{
		Name: "spi-mode", Level: registers.Error,
		Cause:     "A byte was sent with the SPI port in another setting than mode 0 on four wires, with 8-bit words, the most significant bit first and chip select active low. A board would read other bytes than were sent.",
		Cure:      "Set mode 0, 8 bits a word, most significant bit first, and no other mode flag.",
		Otherwise: "spi.mode = 3 in Python, or SPISettings(2000000, MSBFIRST, SPI_MODE3) in a sketch",
	},
	{
		Name: "spi-unselected", Level: registers.Error,
		Cause:     "Bytes were sent while the board's chip select was high, so it ignored them. Where the host has pins, they count only if they begin as a frame for the chip and no other select frames them. It is a warning if a Linux program turns the port's chip select off and drives none that nmsim can see.",
		Cure:      "Drive the board's chip select low before each frame, and high after it.",
		Otherwise: "nmsim_spi_transfer with no nmsim_spi_select before it",
	},
	{
		Name: "spi-left-selected", Level: registers.Warning,
		Cause:     "The host ended with chip select low, inside a frame. A board would take the next program's first bytes as more words of it.",
		Cure:      "Raise chip select after the last frame too.",
		Otherwise: "a sketch whose last frame has no digitalWrite(7, HIGH) after it",
	},
	{
		Name: "link-too-fast", Level: registers.Warning,
		Cause:     "The link's clock was above the board's limit: 2 MHz on a NeuroShield, 4 MHz on a BrainCard, 400 kHz on I2C.",
		Cure:      "Lower the link's clock.",
		Otherwise: "spi.max_speed_hz = 8000000 in Python, or SPISettings(8000000, MSBFIRST, SPI_MODE0) in a sketch",
	},
	{
		Name: "unknown-module", Level: registers.Warning,
		Cause:     "A frame went to a module or register that the board does not have, or to I2C address 0x4A on a chip with no I2C slave. Writes are lost, and reads give 0xFFFF or no acknowledge.",
		Cure:      "Address module 1 in byte 1 of the frame, with bit 7 set for a write. For I2C, choose a board with a cm1k.",
		Otherwise: "the frame 01 00 00 00 06 00 00 01 00 00, which reads MINIF from module 0",
	},
	{
		Name: "unknown-input", Level: registers.Error,
		Cause:     "An input of neuromem.sv was x or z while the chip was listening to it, at or after the first strobe.",
		Cure:      "Drive every input, give DATA pull-ups, and reset the registers that drive the bus.",
		Otherwise: "a controller that leaves REG at x under a strobe, in a simulator with four states",
	},
	{
		Name: "wire-lost", Level: registers.Error,
		Cause:     "Arduino's Wire dropped bytes of a transfer: it holds 32, and sends them only at endTransmission.",
		Cure:      "Put at most 32 bytes between beginTransmission and endTransmission, and ask requestFrom for at most 32.",
		Otherwise: "a sketch that writes COMP and 16 words in one transmission",
	},
	{
		Name: "sketch-unfinished", Level: registers.Error,
		Cause:     "A sketch stopped short, so the rest of it was not checked: setup() or one call of loop() never returned. It is a warning if the first call of loop() used up the input, and a note if loop() polled for input that never came and sent the chip nothing.",
		Cure:      "Give the sketch what it waits for, on standard input or with --stimulus, or end an endless one with --for.",
		Otherwise: "while (!Serial.available()); in setup(), with no input",
	},
	{
		Name: "requests-lost", Level: registers.Error,
		Cause:     "Requests of a client of serve were not checked, since it was turned away or dropped. It is a warning if some may have been lost, since its connection was reset or it was still sending when the server ended.",
		Cure:      "Keep to the server's limits, and read every reply before closing, or add 0x80 to the letters to get none.",
		Otherwise: "a second client of nmsim serve --once",
	},
}
