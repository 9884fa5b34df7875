package toolchain

import (
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// unpack writes an archive's files to a new directory with a space in its name, and works there.
func unpack(t *testing.T, archive string) string {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "my files")
	if err := txtar.Write(txtar.Parse([]byte(archive)), directory); err != nil {
		t.Fatal(err)
	}
	t.Chdir(directory)
	return directory
}

func needTools(t *testing.T) {
	t.Helper()
	if _, err := findTool(t.Context()); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
}

func build(t *testing.T, b Build) (*elf.File, string, error) {
	t.Helper()
	var messages strings.Builder
	b.Directory, b.Messages = t.TempDir(), &messages
	path, err := b.Image(t.Context())
	if err != nil {
		return nil, messages.String(), err
	}
	image, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = image.Close() })
	return image, messages.String(), nil
}

func mustBuild(t *testing.T, b Build) *elf.File {
	t.Helper()
	image, messages, err := build(t, b)
	if err != nil {
		t.Fatal(err, "\n", messages)
	}
	return image
}

func sourceFiles(t *testing.T, image *elf.File) (paths []string) {
	t.Helper()
	data, err := image.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, _ := units.Next()
		if unit == nil {
			return paths
		}
		lines, _ := data.LineReader(unit)
		for line := new(dwarf.LineEntry); lines != nil && lines.Next(line) == nil; {
			if !slices.Contains(paths, line.File.Name) {
				paths = append(paths, line.File.Name)
			}
		}
	}
}

func TestMainCallsAnEmptySetupAndLoop(t *testing.T) {
	needTools(t)
	unpack(t, "-- Empty/Empty.ino --\nvoid setup() {}\nvoid loop() {}\n")
	for _, mcu := range []string{"uno", "mega"} {
		image := mustBuild(t, Build{Sketch: "Empty", MCU: mcu})
		symbols, _ := image.Symbols()
		functions := map[string]elf.Symbol{}
		for _, symbol := range symbols {
			if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
				functions[symbol.Name] = symbol
			}
		}
		text, _ := image.Section(".text").Data()
		called, main := map[uint64]bool{}, functions["main"]
		for at := main.Value; at+2 < main.Value+main.Size; at += 2 {
			switch word := binary.LittleEndian.Uint16(text[at:]); {
			case word == 0x940E: // call
				called[2*uint64(binary.LittleEndian.Uint16(text[at+2:]))] = true
			case word>>12 == 0xD: // rcall
				called[at+2+uint64(int16(word<<4)>>3)] = true
			}
		}
		for _, name := range []string{"setup", "loop"} {
			if functions[name].Size == 0 || !called[functions[name].Value] {
				t.Errorf("%s: main does not call %s", mcu, name)
			}
		}
		if functions["setup"].Value == functions["loop"].Value {
			t.Errorf("%s: setup and loop are one function", mcu)
		}
	}
}

func TestLayouts(t *testing.T) {
	needTools(t)
	directory := unpack(t, `
-- Own/examples/loose/First.ino --
#include "beside.h"
#include "deeper/deep.h"
#include <Own.h>
#include <Flat.h>
void setup() { beside(); own(); flat(); }
void loop() { PORTB = DEEP; }
-- Own/examples/loose/Second.ino --
#error This is another sketch.
-- Own/examples/loose/other.cpp --
#error Nothing includes other.h.
-- Own/examples/loose/beside.h --
void beside();
-- Own/examples/loose/deeper/deep.h --
#define DEEP 1
-- Own/examples/loose/beside.cpp --
#include <Arduino.h>
void beside() { PORTB = 2; }
-- Own/src/Own.h --
void own();
-- Own/src/inner/own.cpp --
#include <Arduino.h>
void own() { PORTB = 3; }
-- libraries/Flat/Flat.h --
void flat();
-- libraries/Flat/utility/flat.cpp --
#include <Arduino.h>
void flat() { PORTB = 4; }
-- libraries/Unused/Unused.h --
-- libraries/Unused/Unused.cpp --
#error Nothing includes Unused.h.
-- OwnMain/OwnMain.ino --
int main() { return tab(); }
-- OwnMain/tab.ino --
int tab() { return PINB; }
`)
	files := sourceFiles(t, mustBuild(t, Build{Sketch: "Own/examples/loose/First.ino", Libraries: []string{"libraries"}, MCU: "uno"}))
	for _, name := range []string{"Own/examples/loose/First.ino", "Own/examples/loose/beside.cpp", "Own/src/inner/own.cpp", "libraries/Flat/utility/flat.cpp"} {
		if !slices.Contains(files, filepath.Join(directory, name)) {
			t.Errorf("the DWARF lacks %s: %q", name, files)
		}
	}
	mustBuild(t, Build{Sketch: "OwnMain/OwnMain.ino", MCU: "uno"})
}

func TestErrors(t *testing.T) {
	needTools(t)
	directory := unpack(t, `
-- Typo.ino --
void setup() { nonsense(); }
-- 5" disk/S.ino --
-- Header.ino --
#include <Absent.h>
-- Flash.ino --
const char table[32000] PROGMEM = {1};
void setup() { PORTB = pgm_read_byte(table + PINB); }
void loop() {}
-- Ram.ino --
volatile char table[3000];
void setup() { table[0] = 1; }
void loop() {}
`)
	for _, c := range []struct{ sketch, mcu, library, err, message string }{
		{"Typo.ino", "uno", "", "Typo.ino does not build", filepath.Join(directory, "Typo.ino") + ":1:"},
		{`5" disk/S.ino`, "uno", "", "quotation mark", ""},
		{"Header.ino", "uno", "", "no library has Absent.h", ""},
		{"Flash.ino", "uno", "", "bytes of flash, and there are 32256", ""},
		{"Ram.ino", "uno", "", "too large for the Uno", ""},
		{"Ram.ino", "due", "", "choose uno or mega", ""},
		{"Ram.ino", "uno", ".", ". is no library", ""},
		{"Absent.ino", "uno", "", "Absent.ino: no such file", ""},
	} {
		_, messages, err := build(t, Build{Sketch: c.sketch, MCU: c.mcu, Libraries: strings.Fields(c.library)})
		if err == nil || !strings.Contains(err.Error(), c.err) || !strings.Contains(messages, c.message) {
			t.Errorf("%v: got %v, and %s", c, err, messages)
		}
	}
}

func TestNoTool(t *testing.T) {
	unpack(t, "-- S.ino --\n")
	t.Setenv("PATH", "")
	if _, _, err := build(t, Build{Sketch: "S.ino", MCU: "uno"}); err == nil || !strings.Contains(err.Error(), "apt install arduino-builder") {
		t.Error(err)
	}
}

func TestConcurrentBuildsShareOneCore(t *testing.T) {
	needTools(t)
	unpack(t, "-- S.ino --\nvoid setup() {}\nvoid loop() {}\n")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	compiledCore := func() bool {
		b := Build{Sketch: "S.ino", MCU: "uno", Directory: t.TempDir()}
		if _, err := b.Image(t.Context()); err != nil {
			t.Error(err)
		}
		inBuilder, _ := filepath.Glob(filepath.Join(b.Directory, "build/core/*.o"))
		inCLI, _ := filepath.Glob(filepath.Join(b.Directory, "cache/sketches/*/core/*.o"))
		return len(inBuilder)+len(inCLI) > 0
	}
	results := make(chan bool)
	for range 2 {
		go func() { results <- compiledCore() }()
	}
	if first, second := <-results, <-results; !first && !second {
		t.Skip("the cache is not under XDG_CACHE_HOME on this system")
	}
	if compiledCore() {
		t.Error("a later build compiled the core again")
	}
}

func TestTabsMayHaveAByteOrderMark(t *testing.T) {
	needTools(t)
	const mark = "\uFEFF"
	unpack(t, "-- S/S.ino --\n"+mark+"#include \"own.h\"\nvoid setup() { other(); own(); }\n"+
		"-- S/Other.ino --\n"+mark+"void other() {}\nvoid loop() {}\n-- S/own.h --\nvoid own();\n-- S/own.cpp --\nvoid own() {}\n"+
		"-- Loose.ino --\n"+mark+"void setup() {}\nvoid loop() {}\n")
	mustBuild(t, Build{Sketch: "S", MCU: "uno"})
	mustBuild(t, Build{Sketch: "Loose.ino", MCU: "uno"})
}
