package main

// #include "glue.h"
import "C"

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
)

// maxJournal is the most bytes that a chip's journal may take.
const maxJournal = 4 << 20

var errNoJournal = errors.New("it had too much traffic before the fork to be copied; open it in the child")

// A journal holds the calls that have changed a chip. The model is deterministic, so
// repeating them gives a forked child its own copy of the chip, checker and all.
type journal struct {
	config rig.Config
	calls  []call
	size   int // above maxJournal once the calls have been dropped
}

func (j *journal) isKept() bool { return j.size <= maxJournal }

func (j *journal) grow(bytes int) {
	j.size += bytes
	if !j.isKept() {
		j.calls = nil
	}
}

// add comes before the call, whose output may overwrite its input.
func (j *journal) add(c call) {
	j.grow(int(unsafe.Sizeof(c)) + len(c.in.bytes) + len(c.out.bytes))
	if j.isKept() {
		c.in.bytes, c.out.bytes = slices.Clone(c.in.bytes), slices.Clone(c.out.bytes)
		j.calls = append(j.calls, c)
	}
}

// keepLoaded adds what the last call has read from its file, which may be gone by the time of a replay.
func (j *journal) keepLoaded(k *knowledgefile.Knowledge) {
	if k != nil {
		j.grow(len(k.Records) * int(unsafe.Sizeof(k.Records[0])))
	}
	if j.isKept() {
		j.calls[len(j.calls)-1].loaded = &loadedFile{k}
	}
}

// replay makes a copy of the chip.
func (j journal) replay() (*handle, error) {
	if !j.isKept() {
		return nil, errNoJournal
	}
	h, err := newHandle(j.config, silentProcess())
	if err != nil {
		return nil, err
	}
	for _, c := range j.calls {
		// Other children replay the same calls, perhaps at the same time.
		c.out.bytes = slices.Clone(c.out.bytes)
		h.perform(&c)
	}
	return h, nil
}
