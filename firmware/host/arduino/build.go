// Package arduino builds an unmodified sketch with the host's C++ compiler,
// against a small Arduino core, and runs it against a rig. The core is thin
// glue: it holds no chip logic, and reaches the board as a client of package socket.
package arduino

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/host/sketchfiles"
	"github.com/nmsim/nmsim/firmware/host/turns"
	"golang.org/x/sync/errgroup"
)

//go:embed core
var core embed.FS

// A Build turns a sketch into a program.
type Build struct {
	// Board is the one that the sketch will run on.
	Board bus.Board
	// Sketch is a .ino file, or a directory that holds one of the same name.
	Sketch    string
	Libraries []string
	// Directory is an empty directory for the build's files.
	Directory string
	// Messages receives the compiler's errors, and its warnings about the sketch's own files.
	Messages io.Writer
	// Sanitize builds with AddressSanitizer and UndefinedBehaviorSanitizer, which end the run at their first report.
	Sanitize bool

	compiler, flags []string
	messagesMu      sync.Mutex
	warnings        string
}

// Program builds the sketch, and gives the path of the result.
func (b *Build) Program(ctx context.Context) (string, error) {
	tabs, own, err := readSketch(b.Sketch)
	if err != nil {
		return "", err
	}
	libraries, err := findLibraries(b.Libraries, filepath.Dir(tabs[0].path))
	if err != nil {
		return "", err
	}
	if err := b.prepare(); err != nil {
		return "", err
	}
	var objects []string
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return b.compileCore(groupCtx) })
	group.Go(func() (err error) {
		objects, err = b.compileSketch(groupCtx, tabs, own, libraries)
		return err
	})
	if err := group.Wait(); err != nil {
		return "", err
	}
	// As with the Arduino tools, a function that nothing calls may refer to one that does not exist.
	// The core sends call stacks as offsets, which in a position-independent program are its addresses.
	linking := []string{"-Wl,--gc-sections", "-pie"}
	if runtime.GOOS == "darwin" {
		linking = []string{"-Wl,-dead_strip"}
	}
	fmt.Fprint(b.Messages, sketchfiles.OwnWarnings(b.warnings, b.Sketch))
	program := filepath.Join(b.Directory, "sketch")
	return program, b.run(ctx, slices.Concat(b.sanitizers(sketchSanitizers), linking, []string{"-rdynamic", "-o", program}, objects, []string{b.coreLibrary()})...)
}

func (b *Build) prepare() error {
	b.compiler = strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	if _, err := exec.LookPath(b.compiler[0]); err != nil {
		return fmt.Errorf("a sketch needs a C++ compiler, and %s was not found; install g++ or clang, or name one in CXX", b.compiler[0])
	}
	// Unoptimised, a function that lacks its return still returns, as it does on a board; and the build is quick.
	b.flags = slices.Concat(b.boardFlags(), b.sanitizers(sketchSanitizers),
		[]string{"-O0", "-g", "-fno-omit-frame-pointer", "-Wall", "-DARDUINO=10819", "-DNMSIM=1", "-I", filepath.Join(b.Directory, "core")})
	// Newer compilers turn a missing return into a trap unless told.
	for _, flag := range []string{"-fno-unreachable-traps", "-fno-strict-return"} {
		if exec.Command(b.compiler[0], slices.Concat(b.compiler[1:], []string{flag, "-E", "-x", "c++", os.DevNull})...).Run() == nil {
			b.flags = append(b.flags, flag)
		}
	}
	return cmp.Or(os.CopyFS(b.Directory, core), os.WriteFile(filepath.Join(b.Directory, "core", "turns.h"), turns.Header, 0o600))
}

// GCC leaves a float that overflows an integer out of "undefined", and that is how a reading is scaled to a component.
const sketchSanitizers = "address,undefined,float-cast-overflow"

func (b *Build) sanitizers(names string) []string {
	if !b.Sanitize {
		return nil
	}
	return []string{"-fsanitize=" + names, "-fno-sanitize-recover=all"}
}

// boardFlags are what the board's own tools pass. A char is signed on an AVR and on a Curie, though not on every host.
func (b *Build) boardFlags() []string {
	if b.Board.Part.MemoryMapped {
		return []string{"-fsigned-char", "-DF_CPU=32000000L", "-D__ARDUINO_ARC__", "-DARDUINO_ARCH_ARC32", "-DARDUINO_ARC32_TOOLS"}
	}
	return []string{"-fsigned-char", "-DF_CPU=16000000L"}
}

func (b *Build) coreLibrary() string { return canonical(filepath.Join(b.Directory, "core.so")) }

// compileCore compiles the core as one file, since parsing the standard headers is most of the work. It
// is a shared library, so that a sketch's globals cannot replace the C library functions that it calls.
func (b *Build) compileCore(ctx context.Context) error {
	var all strings.Builder
	for _, path := range sketchfiles.In(filepath.Join(b.Directory, "core"), sketchfiles.IsSource) {
		fmt.Fprintf(&all, "#include %q\n", "core/"+filepath.Base(path))
	}
	path := filepath.Join(b.Directory, "core.cpp")
	if err := os.WriteFile(path, []byte(all.String()), 0o600); err != nil {
		return err
	}
	args := append(b.boardFlags(), "-std=gnu++11", "-fno-exceptions", "-funwind-tables", "-fno-omit-frame-pointer", "-shared", "-fPIC", "-o", b.coreLibrary(), path)
	// The core fills the sketch's buffers, so it must check their bounds too.
	args = append(args, b.sanitizers("address")...)
	args = append(args, fmt.Sprint("-DNMSIM_CHIP_PIN=", b.Board.SelectPin), fmt.Sprint("-DNMSIM_CARD_PIN=", b.Board.CardPin))
	if runtime.GOOS == "darwin" {
		args = append(args, "-undefined", "dynamic_lookup")
	}
	return b.run(ctx, args...)
}

func (b *Build) compileSketch(ctx context.Context, tabs []tab, own []string, libraries []library) (objects []string, err error) {
	joined := filepath.Join(b.Directory, "sketch.cpp")
	if err := os.WriteFile(joined, []byte(join(tabs, nil)), 0o600); err != nil {
		return nil, err
	}
	found := &discovery{build: b, sketchDirectory: filepath.Dir(tabs[0].path), unused: libraries}
	found.addOwn(append([]string{joined}, own...))
	preprocessed, err := found.follow(ctx)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, tab := range tabs {
		paths = append(paths, tab.path)
	}
	if err := os.WriteFile(joined, []byte(join(tabs, prototypes(declarations(preprocessed, paths)))), 0o600); err != nil {
		return nil, err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range found.sources {
		object := filepath.Join(b.Directory, strconv.Itoa(i)+".o")
		objects = append(objects, object)
		group.Go(func() error {
			return b.run(ctx, found.arguments(source, "-fvisibility=hidden", "-fPIC", "-ffunction-sections", "-fdata-sections", "-c", "-o", object)...)
		})
	}
	return objects, group.Wait()
}

func canonical(path string) string {
	absolute, _ := filepath.Abs(path)
	return absolute
}

// run invokes the compiler, and shows its messages if it fails.
func (b *Build) run(ctx context.Context, args ...string) error {
	_, messages, err := b.invoke(ctx, args...)
	if err == nil {
		b.messagesMu.Lock()
		defer b.messagesMu.Unlock()
		b.warnings += messages
	}
	return b.explain(messages, err)
}

func (b *Build) invoke(ctx context.Context, args ...string) (output, messages string, err error) {
	command := exec.CommandContext(ctx, b.compiler[0], slices.Concat(b.compiler[1:], args)...)
	var stderr strings.Builder
	// A compiler that is stopped leaves its temporary files, so they go with ours.
	command.Stderr, command.Env = &stderr, append(os.Environ(), "LC_ALL=C", "TMPDIR="+b.Directory)
	text, err := command.Output()
	return string(text), stderr.String(), cmp.Or(ctx.Err(), err)
}

// explain shows the messages of a compiler that failed, and words its error.
func (b *Build) explain(messages string, err error) error {
	if _, failed := errors.AsType[*exec.ExitError](err); !failed {
		return err
	}
	b.messagesMu.Lock()
	defer b.messagesMu.Unlock()
	fmt.Fprint(b.Messages, messages)
	switch header := missingHeader(messages); {
	case strings.HasPrefix(header, "avr/") || strings.HasPrefix(header, "util/"):
		return fmt.Errorf("%s is part of an AVR's C library, which the host's compiler does not have", header)
	case header != "":
		return fmt.Errorf("no library has %s; name its directory with --library DIR", header)
	}
	return fmt.Errorf("%s does not build", b.Sketch)
}
