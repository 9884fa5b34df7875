// Package arduino builds an unmodified sketch with the host's C++ compiler,
// against a small Arduino core, and runs it against a rig. The core is thin
// glue: it holds no chip logic, and reaches the board as a client of package socket.
package arduino

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nmsim/nmsim/bus"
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
	// Messages receives the compiler's error messages.
	Messages io.Writer

	compiler, flags []string
	mu              sync.Mutex
	objects         []string
	included        map[string]bool // headers
}

// Program builds the sketch, and gives the path of the result.
func (b *Build) Program(ctx context.Context) (string, error) {
	tabs, own, err := readSketch(b.Sketch)
	if err != nil {
		return "", err
	}
	directory := filepath.Dir(tabs[0].path)
	libraries, err := findLibraries(b.Libraries, directory)
	if err != nil {
		return "", err
	}
	if err := b.prepare(directory, libraries); err != nil {
		return "", err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return b.compileCore(groupCtx) })
	group.Go(func() error { return b.compileSketch(groupCtx, tabs, own, libraries) })
	if err := group.Wait(); err != nil {
		return "", err
	}
	program := filepath.Join(b.Directory, "sketch")
	slices.Sort(b.objects)
	_, err = b.invoke(ctx, slices.Concat([]string{"-rdynamic", "-o", program}, b.objects, []string{b.coreLibrary()})...)
	return program, err
}

func (b *Build) prepare(sketchDirectory string, libraries []library) error {
	b.compiler = strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	if _, err := exec.LookPath(b.compiler[0]); err != nil {
		return fmt.Errorf("a sketch needs a C++ compiler, and %s was not found; install g++ or clang, or name one in CXX", b.compiler[0])
	}
	// Unoptimised, a function that lacks its return still returns, as it does on a board; and the build is quick.
	b.flags = []string{"-O0", "-w", "-DARDUINO=10819", "-DNMSIM=1", "-I", filepath.Join(b.Directory, "core"), "-iquote", sketchDirectory}
	for _, l := range libraries {
		b.flags = append(b.flags, "-I", l.include)
	}
	// Newer compilers turn a missing return into a trap unless told.
	for _, flag := range []string{"-fno-unreachable-traps", "-fno-strict-return"} {
		if exec.Command(b.compiler[0], slices.Concat(b.compiler[1:], []string{flag, "-E", "-x", "c++", os.DevNull})...).Run() == nil {
			b.flags = append(b.flags, flag)
		}
	}
	b.included = map[string]bool{}
	return os.CopyFS(b.Directory, core)
}

func (b *Build) coreLibrary() string { return canonical(filepath.Join(b.Directory, "core.so")) }

// compileCore compiles the core as one file, since parsing the standard headers is most of the work. It
// is a shared library, so that a sketch's globals cannot replace the C library functions that it calls.
func (b *Build) compileCore(ctx context.Context) error {
	var all strings.Builder
	for _, path := range filesIn(filepath.Join(b.Directory, "core"), isSource) {
		fmt.Fprintf(&all, "#include %q\n", "core/"+filepath.Base(path))
	}
	path := filepath.Join(b.Directory, "core.cpp")
	if err := os.WriteFile(path, []byte(all.String()), 0o600); err != nil {
		return err
	}
	args := []string{"-std=gnu++11", "-fno-exceptions", "-shared", "-fPIC", "-o", b.coreLibrary(), path}
	if runtime.GOOS == "darwin" {
		args = append(args, "-undefined", "dynamic_lookup")
	}
	_, err := b.invoke(ctx, args...)
	return err
}

func (b *Build) compileSketch(ctx context.Context, tabs []tab, sources []string, libraries []library) error {
	joined := filepath.Join(b.Directory, "sketch.cpp")
	if err := os.WriteFile(joined, []byte(join(tabs, nil)), 0o600); err != nil {
		return err
	}
	preprocessed, err := b.invoke(ctx, slices.Concat(b.flags, []string{"-std=gnu++11", "-E", joined})...)
	if err != nil {
		return err
	}
	var paths []string
	for _, tab := range tabs {
		paths = append(paths, tab.path)
	}
	if err := os.WriteFile(joined, []byte(join(tabs, prototypes(declarations(preprocessed, paths)))), 0o600); err != nil {
		return err
	}

	// Each round builds the libraries that the last one's files included.
	done := map[string]bool{}
	for round := append([]string{joined}, sources...); ; round = b.wanted(libraries, filepath.Dir(paths[0])) {
		before := len(done)
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, path := range round {
			if name := strconv.Itoa(len(done)); !done[canonical(path)] {
				done[canonical(path)] = true
				group.Go(func() error { return b.compile(ctx, path, name) })
			}
		}
		if err := group.Wait(); err != nil || len(done) == before {
			return err
		}
	}
}

func canonical(path string) string {
	absolute, _ := filepath.Abs(path)
	return absolute
}

// wanted lists the sources of each library whose header was included, and the sources in the sketch's
// directory that are named after an included header.
func (b *Build) wanted(libraries []library, sketchDirectory string) (sources []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for header := range b.included {
		for _, l := range libraries {
			if filepath.Dir(header) == canonical(l.include) {
				sources = append(sources, l.sources...)
			}
		}
		if stem := strings.TrimSuffix(filepath.Base(header), filepath.Ext(header)); filepath.Dir(header) == canonical(sketchDirectory) {
			sources = append(sources, filesIn(sketchDirectory, func(name string) bool { return isSource(name) && name == stem+filepath.Ext(name) })...)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// A dependency is a word of a make rule, in which a backslash guards a space.
var dependency = regexp.MustCompile(`(?:\\[ #]|[^\s\\])+`)

func (b *Build) compile(ctx context.Context, source, name string) error {
	object, rule := filepath.Join(b.Directory, name+".o"), filepath.Join(b.Directory, name+".d")
	language := []string{"-std=gnu++11", "-fpermissive", "-Wno-narrowing", "-fno-exceptions"}
	if filepath.Ext(source) == ".c" {
		language = []string{"-x", "c", "-std=gnu11"}
	}
	if _, err := b.invoke(ctx, slices.Concat(b.flags, language, []string{"-fvisibility=hidden", "-fPIC", "-MMD", "-MF", rule, "-c", "-o", object, canonical(source)})...); err != nil {
		return err
	}
	text, err := os.ReadFile(rule)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.objects = append(b.objects, object)
	for _, word := range dependency.FindAllString(string(text), -1) {
		if path := strings.NewReplacer(`\`, "", "$$", "$").Replace(word); isHeader(path) {
			b.included[canonical(path)] = true
		}
	}
	return err
}

var missingHeader = regexp.MustCompile(`fatal error: '?([^\s:']+)'?(?:: No such file| file not found)`)

func (b *Build) invoke(ctx context.Context, args ...string) (output string, err error) {
	command := exec.CommandContext(ctx, b.compiler[0], slices.Concat(b.compiler[1:], args)...)
	var messages bytes.Buffer
	// A compiler that is stopped leaves its temporary files, so they go with ours.
	command.Stderr, command.Env = &messages, append(os.Environ(), "LC_ALL=C", "TMPDIR="+b.Directory)
	text, err := command.Output()
	if err == nil || ctx.Err() != nil {
		return string(text), ctx.Err()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	fmt.Fprint(b.Messages, messages.String())
	if missing := missingHeader.FindSubmatch(messages.Bytes()); missing != nil {
		return "", fmt.Errorf("no library has %s; name its directory with --library DIR", missing[1])
	}
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return "", fmt.Errorf("%s does not build", b.Sketch)
	}
	return "", err
}
