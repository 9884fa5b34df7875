package toolchain

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A tool is one of Arduino's build programs.
type tool struct {
	// command builds into the stage's "build" directory, and keeps the compiled core in its "cache".
	command func(ctx context.Context, board string, s *stage) *exec.Cmd
	// files are those whose change makes a compiled core stale, besides the core's own sources, which the tool checks.
	files []string
}

// findTool prefers arduino-cli, if it has the AVR core.
func findTool(ctx context.Context) (tool, error) {
	missing := errors.New("building for an AVR needs arduino-cli, with `arduino-cli core install arduino:avr`; or on Debian: apt install arduino-builder arduino-core-avr")
	if program, err := exec.LookPath("arduino-cli"); err == nil {
		cores, _ := exec.CommandContext(ctx, program, "core", "list").Output()
		if bytes.Contains(cores, []byte("arduino:avr ")) {
			return arduinoCLI(program), nil
		}
		missing = errors.New("arduino-cli has no AVR core; install it with: arduino-cli core install arduino:avr")
	}
	if program, err := exec.LookPath("arduino-builder"); err == nil {
		return arduinoBuilder(program)
	}
	return tool{}, errors.Join(ctx.Err(), missing)
}

func arduinoCLI(program string) tool {
	return tool{files: []string{program}, command: func(ctx context.Context, board string, s *stage) *exec.Cmd {
		// With --build-path it would not cache the core.
		args := []string{"compile", "--no-color", "--warnings", "more", "--fqbn", board, "--output-dir", s.path("build")}
		for _, property := range s.properties() {
			args = append(args, "--build-property", property)
		}
		for _, library := range s.libraries {
			// The flag's value is a row of CSV.
			args = append(args, "--library", `"`+strings.ReplaceAll(library, `"`, `""`)+`"`)
		}
		command := exec.CommandContext(ctx, program, append(args, filepath.Dir(s.sketch))...)
		command.Env = append(os.Environ(), "ARDUINO_BUILD_CACHE_PATH="+s.path("cache"), "ARDUINO_LOCALE=en")
		return command
	}}
}

// arduinoBuilder finds the rest of an installation of the Arduino IDE 1.x, or of Debian's packages.
func arduinoBuilder(program string) (tool, error) {
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return tool{}, err
	}
	const platform = "hardware/arduino/avr/platform.txt"
	root := filepath.Dir(program)
	places := [][2]string{{"-tools", "tools-builder"}, {"-tools", "hardware/tools/avr"}}
	if !exists(filepath.Join(root, platform)) {
		root = filepath.Join(root, "../share/arduino")
		places = [][2]string{{"-hardware", "../arduino-builder"}, {"-tools", "hardware"}}
	}
	if !exists(filepath.Join(root, platform)) {
		return tool{}, errors.New("arduino-builder has no AVR core; on Debian: apt install arduino-core-avr")
	}
	common := []string{"-compile", "-warnings", "more", "-core-api-version", "10819"}
	for _, place := range append(places, [2]string{"-hardware", "hardware"}, [2]string{"-built-in-libraries", "libraries"}) {
		if path := filepath.Join(root, place[1]); exists(path) {
			common = append(common, place[0], path)
		}
	}
	compiler, _ := exec.LookPath("avr-gcc")
	return tool{files: []string{program, compiler, filepath.Join(root, platform)}, command: func(ctx context.Context, board string, s *stage) *exec.Cmd {
		args := append([]string{"-fqbn", board, "-build-path", s.path("build"), "-build-cache", s.path("cache")}, common...)
		for _, property := range s.properties() {
			args = append(args, "-prefs", property)
		}
		for _, library := range s.libraries {
			args = append(args, "-libraries", filepath.Dir(library))
		}
		return exec.CommandContext(ctx, program, append(args, s.sketch)...)
	}}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
