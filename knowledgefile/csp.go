package knowledgefile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// A Setting is a register's value in a CogniSight project.
type Setting struct {
	Module   uint8  `json:"module"`
	Register uint8  `json:"register"`
	Value    uint16 `json:"value"`
}

// Settings, as module<<8 | register.
const (
	settingMINIF        = 0x0106
	settingMAXIF        = 0x0107
	settingFeatureMINIF = 0x1085
	settingFeatureMAXIF = 0x1086
	settingEnd          = 0xFFFF

	maxSettings = 1024 // General Vision writes 8
)

func (s Setting) key() uint16 { return uint16(s.Module)<<8 | uint16(s.Register) }

// Name says what the setting is.
func (s Setting) Name() string {
	names := []string{"width", "height", "feature", "normalise", "MINIF", "MAXIF", "block width", "block height"}
	if i := int(s.key()) - 0x1081; i >= 0 && i < len(names) {
		return names[i]
	}
	return fmt.Sprintf("module 0x%02X register 0x%02X", s.Module, s.Register)
}

// field returns the field of d that a MINIF or MAXIF setting stands for, or nil for any other setting.
func (s Setting) field(d *Description) *uint16 {
	switch s.key() {
	case settingMINIF, settingFeatureMINIF:
		return &d.MINIF
	case settingMAXIF, settingFeatureMAXIF:
		return &d.MAXIF
	}
	return nil
}

func validateProject(project []Setting) error {
	if len(project) > maxSettings {
		return fmt.Errorf("it has more than %d project settings", maxSettings)
	}
	if slices.ContainsFunc(project, func(s Setting) bool { return s.key() == settingEnd }) {
		return fmt.Errorf("a project setting has the address %#X, which ends them", settingEnd)
	}
	return nil
}

func readCSP(s *source, k *Knowledge) error {
	for count := 0; ; count++ {
		var raw [4]byte
		if err := s.fill(raw[:], "its settings", 0); err != nil {
			return err
		}
		setting := Setting{raw[0], raw[1], binary.BigEndian.Uint16(raw[2:])}
		if setting.key() == settingEnd {
			break
		}
		// No module is numbered 0, and any other kind of file soon has such a byte.
		if setting.Module == 0 || count == maxSettings+2 {
			return fmt.Errorf("it is not a .csp file: % X at byte %d is no setting", raw, count*len(raw))
		}
		if field := setting.field(&k.Description); field != nil {
			*field = setting.Value
		}
		if key := setting.key(); key != settingMINIF && key != settingMAXIF {
			k.Project = append(k.Project, setting)
		}
	}
	// Where a record of 2-byte words has its category, which is never 0, one of
	// 4-byte words has the high half of a component, which always is.
	size, short := words(2), words(2).recordSize(registers.MaxLength)
	if first, _ := s.Peek(short); len(first) == short && littleEndian.Uint16(first[short-2:]) == 0 {
		size = 4
	}
	k.WordSize = int(size)
	recordSize := size.recordSize(registers.MaxLength)
	s.reserve(k, int(s.size)/recordSize, recordSize)
	slots, err := s.slots(k, recordSize, size.decode)
	s.doubtIfUnterminated(k, slots, "a .csp does not count its neurons")
	return err
}

func writeCSP(w *bufio.Writer, k *Knowledge, o options) error {
	put := func(key, value uint16) {
		w.Write(binary.BigEndian.AppendUint32(nil, uint32(key)<<16|uint32(value)))
	}
	for _, setting := range k.Project {
		if field := setting.field(&k.Description); field != nil {
			setting.Value = *field
		}
		put(setting.key(), setting.Value)
	}
	put(settingMINIF, k.MINIF)
	put(settingMAXIF, k.MAXIF)
	put(settingEnd, k.MAXIF)
	words(o.wordSize).writeRecords(w, k)
	return nil
}
