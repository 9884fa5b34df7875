package avr

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
)

// deviceName finds the part in avr-libc's note, which ends with it.
var deviceName = regexp.MustCompile(`\x00((?:at|avr)[0-9a-z]+)\x00+$`)

func (m *Image) readELF(contents []byte) error {
	file, err := elf.NewFile(bytes.NewReader(contents))
	switch {
	case err != nil:
		return fmt.Errorf("the ELF file is damaged or cut short: %w", err)
	case file.Machine != elf.EM_AVR:
		return fmt.Errorf("it is a program for %s, and no AVR image", strings.TrimPrefix(file.Machine.String(), "EM_"))
	case file.Type != elf.ET_EXEC:
		return errors.New("it is an object file; link it first")
	}
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD {
			continue
		}
		data, err := io.ReadAll(segment.Open())
		if err != nil || uint64(len(data)) != segment.Filesz {
			return errors.New("the ELF file is cut short")
		}
		if err := m.store(int64(segment.Paddr), data); err != nil {
			return err
		}
	}
	// An image runs without any of the following.
	if section := file.Section(".note.gnu.avr.deviceinfo"); section != nil {
		note, _ := section.Data()
		if name := deviceName.FindSubmatch(note); name != nil {
			m.device = string(name[1])
		}
	}
	m.symbols.table, _ = file.Symbols()
	m.symbols.file = file
	return nil
}

// symbols are what an ELF file says of its addresses. The zero value knows nothing.
type symbols struct {
	table []elf.Symbol
	file  *elf.File
}

func (s symbols) find(name string, from, to uint64) (int, bool) {
	for _, symbol := range s.table {
		if symbol.Name == name && symbol.Section != elf.SHN_UNDEF && symbol.Value >= from && symbol.Value < to {
			return int(symbol.Value - from), true
		}
	}
	return 0, false
}

func (s symbols) function(name string) (int, bool) { return s.find(name, 0, ramSpace) }
func (s symbols) variable(name string) (int, bool) { return s.find(name, ramSpace, eepromSpace) }

// place words an address in flash for a message, with its source line or else its function.
func (s symbols) place(pc int) string {
	if line, known := s.line(uint64(pc)); known {
		return fmt.Sprintf("0x%04X (%s:%d)", pc, path.Base(line.File.Name), line.Line)
	}
	for _, symbol := range s.table {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && uint64(pc)-symbol.Value < symbol.Size {
			return fmt.Sprintf("0x%04X (in %s)", pc, symbol.Name)
		}
	}
	return fmt.Sprintf("0x%04X", pc)
}

func (s symbols) line(pc uint64) (found dwarf.LineEntry, known bool) {
	if s.file == nil {
		return found, false
	}
	data, err := s.file.DWARF()
	if err != nil {
		return found, false
	}
	// The rows are searched one by one, since the sequences of a linked image are not in order.
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil || err != nil {
			return found, false
		}
		rows, _ := data.LineReader(unit)
		found.EndSequence = true
		for row := (dwarf.LineEntry{}); rows != nil && rows.Next(&row) == nil; found = row {
			if !found.EndSequence && found.File != nil && found.Address <= pc && pc < row.Address {
				return found, true
			}
		}
	}
}
