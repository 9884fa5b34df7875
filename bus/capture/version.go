package capture

import (
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

// Version is what a VCD of ours has for its $version, so that it names its hardware.
func Version(part registers.Part, chips int) string {
	return fmt.Sprintf("nmsim %s %d", part.Name, chips)
}

const programMark = " program"

// SerialVersion also names the board, and says whether the file holds the whole run of a program.
func SerialVersion(part registers.Part, chips int, board bus.Board, isProgram bool) string {
	version := Version(part, chips) + " " + board.Name
	if isProgram {
		version += programMark
	}
	return version
}

// Hardware gives what a VCD of ours names, and zeros for any other.
func Hardware(h *vcd.Header) (part registers.Part, chips int) {
	var name string
	if _, err := fmt.Sscanf(h.Version, "nmsim %s %d", &name, &chips); err != nil {
		return part, 0
	}
	part, err := registers.PartNamed(name)
	if err != nil {
		return part, 0
	}
	return part, chips
}

func isOurs(h *vcd.Header) bool {
	_, chips := Hardware(h)
	return chips > 0
}

func isProgram(h *vcd.Header) bool { return isOurs(h) && strings.HasSuffix(h.Version, programMark) }

// Board gives the board that a VCD of ours names. For any other capture it is a cm1k-i2c
// if the only bus is I2C, and otherwise a NeuroShield.
func Board(h *vcd.Header, mappings []Mapping) bus.Board {
	const boardField = 3
	if fields := strings.Fields(h.Version); isOurs(h) && len(fields) > boardField {
		if board, err := bus.BoardNamed(fields[boardField]); err == nil {
			return board
		}
	}
	splitPaths(h)
	var lines bus.Pins
	if isSerial(h, mappings) {
		matches, _, _ := serialMatches(h, mappings) // The check reports a mapping that fails.
		for _, m := range matches {
			lines |= m.lines
		}
	}
	return usualBoard(lines)
}
