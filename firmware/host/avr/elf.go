package avr

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/callstack"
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
	return nil
}

// symbols are what an ELF file says of its addresses. A HEX file has none.
type symbols struct {
	table  []elf.Symbol
	binary *callstack.Binary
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
func (m *Image) place(pc int) string {
	site, _ := m.siteAt(pc)
	switch call := site.Calls()[0]; {
	case call.Line > 0:
		return fmt.Sprintf("0x%04X (%s:%d)", pc, path.Base(call.File), call.Line)
	case call.Function != "":
		return fmt.Sprintf("0x%04X (in %s)", pc, call.Function)
	}
	return fmt.Sprintf("0x%04X", pc)
}
