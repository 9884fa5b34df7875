// Package toolchain builds a sketch for an AVR board with the user's own Arduino tools.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/nmsim/nmsim/firmware/host/sketchfiles"
)

// A Build turns a sketch into the image that would be flashed.
type Build struct {
	// Sketch is a .ino file, or a directory that holds one of the same name.
	Sketch string
	// Libraries are directories that are libraries, or that hold them.
	Libraries []string
	// MCU is "uno" or "mega".
	MCU string
	// Directory is an empty directory for the build's files.
	Directory string
	// Messages receives the tools' output if the build fails, and otherwise the warnings about the sketch's own files. It may be nil.
	Messages io.Writer
	// Unrelaxed keeps the linker from shortening calls, as it otherwise does for a Mega.
	Unrelaxed bool
}

var boardNames = map[string]string{"uno": "arduino:avr:uno", "mega": "arduino:avr:mega:cpu=atmega2560"}

// Image builds the sketch, and returns the path of an ELF file. That has DWARF, which names the
// user's own files, and its main calls setup and loop as functions.
func (b *Build) Image(ctx context.Context) (elfPath string, err error) {
	board, known := boardNames[b.MCU]
	if !known {
		return "", fmt.Errorf("there is no MCU %q; choose uno or mega", b.MCU)
	}
	s, err := stageBuild(b)
	if err != nil {
		return "", err
	}
	if b.Unrelaxed {
		s.linkerFlags = " -Wl,--no-relax"
	}
	tool, err := findTool(ctx)
	if err != nil {
		return "", err
	}
	cache := openCache(board, tool, s.path("cache"))
	command := tool.command(ctx, board, s)
	// A compiler that is stopped leaves its temporary files, so they go with ours.
	command.Env = append(command.Environ(), "LC_ALL=C", "TMPDIR="+s.path("tmp"))
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return "", b.explain(s.withUsersPaths(output))
	}
	if err != nil {
		return "", err
	}
	cache.save()
	if b.Messages != nil {
		fmt.Fprint(b.Messages, sketchfiles.OwnWarnings(string(s.withUsersPaths(output)), b.Sketch))
	}
	elfPath = s.path("build", filepath.Base(s.sketch)+".elf")
	_, err = os.Stat(elfPath)
	return elfPath, err
}

// Arduino's recipes ask for -g, which means stabs to Debian's avr-gcc. That compiler also lacks
// DECIMAL_DIG in C++, which the core needs; a float.h that has it replaces this one.
const compilerFlags = "-gdwarf-2 -DDECIMAL_DIG=9"

// mainSource is the core's own main.cpp, which gives way to a sketch's as it does in the core's archive.
const mainSource = `#include <Arduino.h>
int main() __attribute__((weak));
#include <main.cpp>
`

// properties are the changes to the platform's recipes. Link-time optimisation would dissolve setup
// and loop into main, and drop an empty one even if it were marked noinline. So main.cpp alone is
// compiled without it.
func (s *stage) properties() []string {
	flags := compilerFlags
	for _, flag := range s.flags {
		flags += ` "` + flag + `"`
	}
	mainObject := ` "` + s.path("main.o") + `"`
	return []string{
		"compiler.c.extra_flags=" + flags,
		"compiler.cpp.extra_flags=" + flags,
		"compiler.c.elf.extra_flags=" + flags + mainObject + s.linkerFlags,
		`recipe.hooks.linking.prelink.99.pattern="{compiler.path}{compiler.cpp.cmd}" {compiler.cpp.flags} -fno-lto -mmcu={build.mcu} -DF_CPU={build.f_cpu} ` +
			compilerFlags + ` "-I{build.core.path}" "-I{build.variant.path}" "` + s.path("core_main.cpp") + `" -o` + mainObject,
	}
}

var (
	missingHeader = regexp.MustCompile(`fatal error: ([^\s:]+): No such file`)
	flashUse      = regexp.MustCompile(`Sketch uses (\d+) bytes.* Maximum is (\d+) bytes`)
	ramUse        = regexp.MustCompile(`Global variables use (\d+) bytes.* Maximum is (\d+) bytes`)
	// The linker gives up before the sizes are printed, if a section does not fit the address space.
	linkerOverflow = regexp.MustCompile("(?:will not fit in|is not within) region `(text|data)'")
)

// explain passes on the output of a failed build, and names the cause.
func (b *Build) explain(output []byte) error {
	if b.Messages != nil {
		_, _ = io.Copy(b.Messages, bytes.NewReader(output))
	}
	if missing := missingHeader.FindSubmatch(output); missing != nil {
		return fmt.Errorf("no library has %s; name its directory with --library DIR", missing[1])
	}
	overflow := linkerOverflow.FindSubmatch(output)
	for _, memory := range []struct {
		name, region string
		use          *regexp.Regexp
	}{{"flash", "text", flashUse}, {"RAM", "data", ramUse}} {
		var used, size int
		if match := memory.use.FindSubmatch(output); match != nil {
			_, _ = fmt.Sscan(string(match[1])+" "+string(match[2]), &used, &size)
		}
		switch {
		case used > size:
			return fmt.Errorf("%s is too large for the %s: it needs %d bytes of %s, and there are %d", b.Sketch, b.boardTitle(), used, memory.name, size)
		case overflow != nil && string(overflow[1]) == memory.region:
			return fmt.Errorf("%s is too large for the %s's %s", b.Sketch, b.boardTitle(), memory.name)
		}
	}
	return fmt.Errorf("%s does not build", b.Sketch)
}

func (b *Build) boardTitle() string { return strings.ToUpper(b.MCU[:1]) + b.MCU[1:] }
