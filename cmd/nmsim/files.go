package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
)

// files keeps a command's outputs off its inputs and off each other, and leaves
// no half-written one behind.
type files struct {
	inputs []fs.FileInfo
	// directories hold pictures that are inputs. They are listed only if an output exists already.
	directories []string

	mu      sync.Mutex
	pending []*atomicfile.File
	signals chan os.Signal
	// onSignal, if set, is called before a signal ends the process.
	onSignal atomic.Pointer[func()]
}

// protect names inputs, which no output may then replace. Call it before create.
func (f *files) protect(paths ...string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && info.Mode().IsRegular() {
			f.inputs = append(f.inputs, info)
		}
	}
}

// open opens an input and protects it; "-" is standard input.
func (a *app) open(path string) (io.ReadCloser, error) {
	a.files.protect(path)
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory, not a file", path)
	}
	return os.Open(path)
}

// create begins an output whose extension chooses its format. It only appears at
// its Commit or Fill. Call it before long work, so that a bad path is refused early.
func (f *files) create(path string) (*atomicfile.File, error) { return f.createAs(path, kindOf(path)) }

// createAs is create for an output of any name. With no path it gives nil.
func (f *files) createAs(path string, k atomicfile.Kind) (*atomicfile.File, error) {
	if path == "" {
		return nil, nil
	}
	info, err := os.Stat(path)
	for ; err == nil && len(f.directories) > 0; f.directories = f.directories[1:] {
		f.protect(dataset.PicturesIn(f.directories[0])...)
	}
	if err == nil && slices.ContainsFunc(f.inputs, func(in fs.FileInfo) bool { return os.SameFile(in, info) }) {
		return nil, fmt.Errorf("%s is an input too; write to another file", path)
	}
	file, err := f.replace(path)
	if err != nil {
		return nil, err
	}
	if err := k.Admit(path); err != nil {
		file.Discard()
		return nil, err
	}
	return file, nil
}

// replace is create for a file that the user asked to have updated in place.
func (f *files) replace(path string) (*atomicfile.File, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = slices.DeleteFunc(f.pending, (*atomicfile.File).Ended)
	if slices.ContainsFunc(f.pending, file.SameTarget) {
		file.Discard()
		return nil, fmt.Errorf("%s is named for two outputs", path)
	}
	f.pending = append(f.pending, file)
	return file, nil
}

// discard abandons every output that was not committed.
func (f *files) discard() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, file := range f.pending {
		file.Discard()
	}
}

// stopSignals ask a command to end.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}

// discardOnSignal ends the process without litter on those signals, and on any others given.
func (f *files) discardOnSignal(others ...os.Signal) {
	signals := make(chan os.Signal, 1)
	f.signals = signals
	for _, s := range slices.Concat(stopSignals, others) {
		// Under nohup, or in a shell's background, some are meant to be ignored.
		if !signal.Ignored(s) {
			signal.Notify(f.signals, s)
		}
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		if last := f.onSignal.Load(); last != nil {
			(*last)()
		}
		f.discard()
		os.Exit(128 + int(number))
	}()
}

// leaveSignals is for a command that ends in good order on signals of its own.
// A closed pipe is then only a failed write. Ignoring its signal would pass to children.
func (f *files) leaveSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signal.Stop(f.signals)
}
