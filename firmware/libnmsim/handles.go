package main

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A process is the one that loaded the library, or one of its forked children.
type process struct {
	stderr   io.Writer
	setError func(string)

	handles sync.Map // of *handle, by its number
	latest  atomic.Pointer[handle]
	// inherited holds the chips that were open at the fork, until the child first uses each.
	inherited map[int32]journal
	// failed is set by an error that the program never asked for.
	failed                     atomic.Bool
	lostTraffic, lostRecording atomic.Bool
	exited                     bool
}

var (
	thisProcess = &process{stderr: os.Stderr, setError: setThreadError}
	lastNumber  atomic.Int64
)

func silentProcess() *process { return &process{stderr: io.Discard, setError: func(string) {}} }

// A handle is an open chip.
type handle struct {
	sync.Mutex
	*rig.Rig
	number  int32
	process *process
	journal journal
	queue   *queue // nil until it is first needed
	closed  bool

	mark         uint64 // of nmsim_run
	recording    *atomicfile.File
	scratch      []byte
	seen         int  // how many of the findings the program has asked for
	errorsSeen   int  // how many of them it has asked about, counting only the errors
	wasReset     bool // on the pins
	isTestbench  bool // an HDL simulator drives the pins
	lastLevels   bus.Pins
	busInUse     bool // there has been a strobe on the pins
	hasTimeScale bool // the pins' clock has had a believable period
}

func newHandle(config rig.Config, p *process) (*handle, error) {
	r, err := rig.New(config)
	return &handle{Rig: r, process: p, journal: journal{config: config}}, err
}

func (p *process) fail(err error) int64 {
	p.setError(err.Error())
	return errorCode(err)
}

func (p *process) perform(c *call) int64 {
	switch c.function {
	case C.DO_OPEN:
		return p.open(c.in.text(), int(c.first))
	case C.DO_EXIT:
		return p.exit()
	}
	h := p.latest.Load()
	if h == nil || h.number != c.chip {
		var err error
		h, err = p.find(c.chip)
		if err != nil {
			p.warnOfLostTraffic(c, err)
			return p.fail(codedError{err, C.NMSIM_BAD_HANDLE})
		}
		p.latest.Store(h)
	}
	return h.perform(c)
}

// warnOfLostTraffic prints the first bus call that had no open chip, and so no checker to report it.
func (p *process) warnOfLostTraffic(c *call, err error) {
	if f := &functions[c.function]; f.effect == carriesTraffic && !p.lostTraffic.Swap(true) {
		fmt.Fprintf(p.stderr, "nmsim: %s sent nothing: %v\n", f.name, err)
	}
}

func notOpen(chip int32) error { return fmt.Errorf("%d is not an open chip", chip) }

func (p *process) find(chip int32) (*handle, error) {
	if found, ok := p.handles.Load(chip); ok {
		return found.(*handle), nil
	}
	journal, ok := p.inherited[chip]
	if !ok {
		return nil, notOpen(chip)
	}
	delete(p.inherited, chip)
	h, err := journal.replay()
	if err != nil {
		err = fmt.Errorf("this forked process cannot use chip %d, since %w", chip, err)
		fmt.Fprintln(p.stderr, "nmsim:", err)
		p.failed.Store(true)
		return nil, err
	}
	h.number, h.process = chip, p
	p.handles.Store(chip, h)
	return h, nil
}

// each visits every open chip, with its lock held.
func (p *process) each(visit func(*handle)) {
	for _, found := range p.handles.Range {
		h := found.(*handle)
		h.Lock()
		h.catchUp()
		visit(h)
		h.Unlock()
	}
}

// journals returns what a child that is forked now inherits.
func (p *process) journals() map[int32]journal {
	journals := map[int32]journal{}
	p.each(func(h *handle) { journals[h.number] = h.journal })
	return journals
}

func (p *process) open(hardware string, chips int) int64 {
	var names []string
	for _, part := range registers.Parts() {
		names = append(names, part.Name)
	}
	for _, board := range bus.Boards() {
		names = append(names, board.Name)
	}
	config := rig.Config{Chips: chips}
	config.Part, _ = registers.PartNamed(hardware)
	config.Board, _ = bus.BoardNamed(hardware)
	if config.Part.Name == "" && config.Board.Name == "" {
		return p.fail(phrase.UnknownName("part or board", hardware, names))
	}
	h, err := newHandle(config, p)
	if err != nil {
		return p.fail(err)
	}
	number := lastNumber.Add(1)
	if number > math.MaxInt32 {
		return p.fail(errors.New("the handles have run out"))
	}
	h.number = int32(number)
	p.handles.Store(h.number, h)
	return number
}

// exit returns the exit status that the checker asks for.
func (p *process) exit() int64 {
	if p == thisProcess {
		awaitChildren()
	}
	p.exited = true
	p.each((*handle).end)
	switch {
	case !p.failed.Load() && p.lostRecording.Load():
		return 1
	case !p.failed.Load():
		return 0
	}
	fmt.Fprintln(p.stderr, "nmsim: the exit status is 1, since the program never asked for these errors; end each test with nmsim_finish")
	return 1
}

// end is for a chip that is closed, or whose process has ended.
func (h *handle) end() {
	h.reportUnseen()
	h.endRecording()
}

func (h *handle) close(call) (int64, error) {
	h.end()
	h.closed = true
	h.releaseQueue()
	h.process.handles.Delete(h.number)
	h.process.latest.CompareAndSwap(h, nil)
	return 0, nil
}

// perform runs one call, after any that C has gathered.
func (h *handle) perform(c *call) int64 {
	h.Lock()
	h.catchUp()
	result := h.performLocked(c)
	h.Unlock()
	return result
}

// performLocked lets no panic unwind into C.
func (h *handle) performLocked(c *call) (result int64) {
	f := &functions[c.function]
	defer func() {
		if cause := recover(); cause != nil {
			result = h.refuse(f, codedError{fmt.Errorf("internal error: %v", cause), C.NMSIM_INTERNAL})
		}
	}()
	if h.closed {
		return h.process.fail(codedError{notOpen(h.number), C.NMSIM_BAD_HANDLE})
	}
	if f.effect != readsOnly && h.journal.isKept() {
		h.journal.add(*c)
	}
	result, err := f.do(h, *c)
	if err != nil {
		return h.refuse(f, err)
	}
	return result
}

// refuse fails a call. Lost traffic is also a finding, since a driver's test shim rarely checks the result.
func (h *handle) refuse(f *function, err error) int64 {
	if f.effect == carriesTraffic && !errors.Is(err, i2c.ErrNoAcknowledge) {
		registers.Reporter(h.Checker.Report).About(f.name).Reportf("bad-transfer", "%s sent nothing: %v", f.name, err)
	}
	return h.process.fail(err)
}
