package avr

import (
	"fmt"
	"strings"
	"testing"
)

func record(kind byte, address uint16, data ...byte) string {
	all := append([]byte{byte(len(data)), byte(address >> 8), byte(address), kind}, data...)
	var sum byte
	for _, b := range all {
		sum -= b
	}
	return fmt.Sprintf(":%X%02X\n", all, sum)
}

// program has an Uno's first and last vectors, and start-up code that sets the stack to 0x08FF.
var (
	program = record(dataRecord, 0, 0x0C, 0x94, 0x34, 0x00) + record(dataRecord, 0x64, 0x0C, 0x94, 0x34, 0x00) +
		record(dataRecord, 0x68, 0xCF, 0xEF, 0xD8, 0xE0, 0xDE, 0xBF, 0xCD, 0xBF)
	end = record(endRecord, 0)
)

func TestHexFile(t *testing.T) {
	text := program + record(segmentRecord, 0, 0x01, 0x00) + record(dataRecord, 2, 7) + record(linearRecord, 0, 0x00, 0x81) + record(dataRecord, 1, 42) + end
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(strings.ToLower(text), "\n", " \r\n\r\n")} {
		image, err := ReadImage("a.hex", strings.NewReader(saved), nil)
		if err != nil {
			t.Fatal(err)
		}
		if image.Part.Name != "uno" || string(image.flash[0x1001:]) != "\xFF\x07" || string(image.eeprom) != "\xFF*" {
			t.Errorf("got the %s, the flash's end % X, and the EEPROM % X", image.Part.Name, image.flash[0x1001:], image.eeprom)
		}
	}
}

func TestBadHexFile(t *testing.T) {
	for want, text := range map[string]string{
		"neither an ELF file nor Intel HEX":         "",
		"cut short":                                 program,
		"line 2: the checksum is wrong":             strings.Replace(program, ":04006400", ":04006500", 1) + end,
		"line 4: the record does not have":          program + ":1000000001\n" + end,
		"line 4: a record is a colon":               program + ":0G\n" + end,
		"line 5: there are records after":           program + end + program,
		"no record of type 9":                       program + record(9, 0) + end,
		"another byte for the address 0x1":          program + record(dataRecord, 1, 0) + end,
		"address 0x8000000, so it is no AVR":        record(linearRecord, 0, 8, 0) + program + end,
		"no jump at address 0":                      record(dataRecord, 0, 1, 2, 3, 4) + end,
		"name it with --mcu":                        record(dataRecord, 0, 0xFF, 0xCF) + end,
		"32769 bytes of flash, and the uno has 327": program + record(dataRecord, 0x8000, 0) + end,
		"1025 bytes of EEPROM":                      program + record(linearRecord, 0, 0, 0x81) + record(dataRecord, 0x400, 0) + end,
		// ldi r18, 0x0A; cpi r26, 0; cpc r27, r18
		"2304 bytes of RAM": program + record(dataRecord, 0x70, 0x2A, 0xE0, 0xA0, 0x30, 0xB2, 0x07) + end,
	} {
		if _, err := ReadImage("a.hex", strings.NewReader(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzImage(f *testing.F) {
	f.Add(program + end)
	f.Add("\x7FELF\x01\x01\x01")
	f.Fuzz(func(_ *testing.T, text string) {
		if image, err := ReadImage("a", strings.NewReader(text), nil); err == nil {
			image.findLoop()
		}
	})
}
