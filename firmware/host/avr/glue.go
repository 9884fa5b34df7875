package avr

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/turns"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

// simavr is under the GPL, so nmsim ships only these sources, and links them with it on the user's machine.
//
//go:embed glue
var glueSources embed.FS

const installHint = "on Debian or Ubuntu: apt install gcc libsimavr-dev; on macOS: brew install osx-cross/avr/simavr"

// buildGlue returns the path of the glue, from the user's cache if it is there. directory is for the build's files.
func buildGlue(ctx context.Context, directory string) (string, error) {
	compiler := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	if _, err := exec.LookPath(compiler[0]); err != nil {
		return "", fmt.Errorf("simavr needs a C compiler, and %s was not found; %s", compiler[0], installHint)
	}
	prefix, header := findSimavr()
	if header == nil {
		return "", fmt.Errorf("simavr's headers were not found, and SIMAVR_PREFIX names no place that has them; %s", installHint)
	}
	libraries := filepath.Join(prefix, "lib")
	args := slices.Concat(compiler[1:], []string{"-std=gnu11", "-O2", "-I", filepath.Join(prefix, "include", "simavr"), "-o", "program"})
	key := sha256.New()
	key.Write(turns.Header)
	sources, _ := fs.Glob(glueSources, "glue/*")
	for _, name := range sources {
		text, _ := glueSources.ReadFile(name)
		key.Write(text)
		if filepath.Ext(name) == ".c" {
			args = append(args, name)
		}
	}
	args = append(args, "-L", libraries, "-Wl,-rpath,"+libraries, "-lsimavr")
	fmt.Fprint(key, runtime.GOOS, runtime.GOARCH, compiler, args, header.Size(), header.ModTime().UnixNano())

	cache, noCache := os.UserCacheDir()
	cached := filepath.Join(cache, "nmsim", fmt.Sprintf("simavr-%.12x", key.Sum(nil)))
	if _, err := exec.LookPath(cached); err == nil && noCache == nil {
		return cached, nil
	}
	if err := cmp.Or(os.CopyFS(directory, glueSources), os.WriteFile(filepath.Join(directory, "glue", "turns.h"), turns.Header, 0o600)); err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, compiler[0], args...)
	build.Dir = directory
	if messages, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build against the simavr in %s (%w); %s\n%s", prefix, err, installHint, messages)
	}
	program := filepath.Join(directory, "program")
	if noCache == nil {
		_ = keep(program, cached) // Without a cache, each run builds the glue again.
	}
	return program, nil
}

// findSimavr returns where simavr is installed, and its main header, which is nil if there is none.
func findSimavr() (string, fs.FileInfo) {
	prefixes := []string{"/usr/local", "/opt/homebrew", "/usr"}
	if given := os.Getenv("SIMAVR_PREFIX"); given != "" {
		given, _ = filepath.Abs(given)
		prefixes = []string{given}
	}
	for _, prefix := range prefixes {
		if header, err := os.Stat(filepath.Join(prefix, "include", "simavr", "sim_avr.h")); err == nil {
			return prefix, header
		}
	}
	return "", nil
}

// keep copies a program to the cache. Until the copy is whole and executable, another run does not find it.
func keep(program, path string) error {
	code, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { _, err := w.Write(code); return err }
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), atomicfile.Write(path, write), os.Chmod(path, 0o700))
}
