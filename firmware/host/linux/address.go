package linux

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/firmware/board"
)

// An SPIAddress is the B.C of /dev/spidevB.C: a bus, and a chip select on it.
type SPIAddress struct{ Bus, Select uint32 }

// ParseSPIAddress reads B.C, alone or as a node's path.
func ParseSPIAddress(text string) (SPIAddress, error) {
	busText, selectText, _ := strings.Cut(strings.TrimPrefix(text, "/dev/spidev"), ".")
	bus, busErr := strconv.ParseUint(busText, 10, 16)
	chipSelect, selectErr := strconv.ParseUint(selectText, 10, 8)
	if busErr != nil || selectErr != nil {
		return SPIAddress{}, fmt.Errorf("%q is not a bus and a chip select, such as 0.1", text)
	}
	return SPIAddress{uint32(bus), uint32(chipSelect)}, nil
}

func (a SPIAddress) String() string { return fmt.Sprintf("%d.%d", a.Bus, a.Select) }

func (a SPIAddress) path() string { return "/dev/spidev" + a.String() }

// SelectPin returns the pin that a Raspberry Pi's kernel drives for the node. A node
// that needs an overlay to say which gets a number that no program can drive.
func (a SPIAddress) SelectPin() board.Pin {
	const unknown = 255
	number, known := map[SPIAddress]int{{0, 0}: 8, {0, 1}: 7, {1, 0}: 18, {1, 1}: 17, {1, 2}: 16}[a]
	if !known {
		number = unknown
	}
	return board.GPIO(number)
}
