package avr

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/nmsim/nmsim/firmware/host/callstack"
)

// An Image is what a programmer would write to a microcontroller.
type Image struct {
	Part *Part
	// Unrelaxed, unless nil, gives the same program linked without --relax, or nil. It is called only for a finding.
	Unrelaxed func() *Image

	isELF   bool
	flash   code
	eeprom  []byte
	device  string // if the file names it
	startup startup
	symbols symbols
}

// The GNU tools put the other memories at these addresses.
const (
	ramSpace    = 0x800000
	eepromSpace = 0x810000
	fuseSpace   = 0x820000
)

const erased = 0xFF

// ReadImage reads an ELF or Intel HEX file. part may be nil, if the image is to say which it is for. The name is used in messages.
func ReadImage(name string, r io.Reader, part *Part) (*Image, error) {
	const largest = 64 << 20
	file, err := io.ReadAll(io.LimitReader(r, largest+1))
	if err != nil {
		return nil, err
	}
	image := &Image{isELF: bytes.HasPrefix(file, []byte(elf.ELFMAG)), symbols: symbols{binary: callstack.NewBinary(name, bytes.NewReader(file))}}
	switch {
	case len(file) > largest:
		err = errors.New("it is over 64 MiB, and no AVR image is")
	case image.isELF:
		err = image.readELF(file)
	default:
		err = image.readHex(file)
	}
	if err == nil {
		err = image.fit(part)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return image, nil
}

// store puts bytes at a load address. Fuses, lock bits and the signature are dropped.
func (m *Image) store(address int64, data []byte) error {
	memory := (*[]byte)(&m.flash)
	switch {
	case len(data) == 0, address >= fuseSpace && address < fuseSpace+0x40000:
		return nil
	case address >= eepromSpace && address < fuseSpace:
		memory, address = &m.eeprom, address-eepromSpace
	case address >= ramSpace:
		return fmt.Errorf("it has bytes for the address 0x%X, so it is no AVR image", address)
	}
	if missing := int(address) + len(data) - len(*memory); missing > 0 {
		*memory = append(*memory, bytes.Repeat([]byte{erased}, missing)...)
	}
	copy((*memory)[address:], data)
	return nil
}

// fit chooses the part, and checks that the image can run on it.
func (m *Image) fit(given *Part) error {
	if _, jumps := m.flash.jumpAt(0); !jumps {
		return errors.New("it has no jump at address 0, where an AVR starts, so it is no AVR program")
	}
	m.startup = readStartup(m.flash)
	own := slices.IndexFunc(parts, func(p *Part) bool {
		return p.Device == m.device || m.device == "" && p.ramEnd == m.startup.stackTop
	})
	switch {
	case own >= 0 && given != nil && given != parts[own]:
		return fmt.Errorf("it was built for the %s (%s), and --mcu says %s", parts[own].Name, parts[own].Device, given.Name)
	case own >= 0:
		m.Part = parts[own]
	case m.device != "":
		return fmt.Errorf("it was built for the %s, and nmsim has only the uno (atmega328p) and the mega (atmega2560)", m.device)
	case given == nil:
		return errors.New("its start-up code is not that of an uno or a mega; if it is for one, name it with --mcu")
	default:
		m.Part = given
	}
	if end, known := m.symbols.variable("__heap_start"); known {
		m.startup.variablesEnd = end
	}
	for _, memory := range []struct {
		name       string
		needs, has int
	}{
		{"flash", len(m.flash), m.Part.flashSize},
		{"EEPROM", len(m.eeprom), m.Part.eepromSize},
		{"RAM for its variables", m.startup.variablesEnd - m.Part.ramStart, m.Part.ramEnd + 1 - m.Part.ramStart},
	} {
		if memory.needs > memory.has {
			return fmt.Errorf("it is too large: it needs %d bytes of %s, and the %s has %d", memory.needs, memory.name, m.Part.Name, memory.has)
		}
	}
	// Other parts have as much RAM, and fewer vectors.
	if _, jumps := m.flash.jumpAt(vectorSize * (m.Part.vectors - 1)); !jumps && m.device == "" && given == nil {
		return fmt.Errorf("its interrupt vectors are not those of the %s; if it is for one, say so with --mcu", m.Part.Name)
	}
	return nil
}
