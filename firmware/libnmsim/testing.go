package main

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
)

// This file has what a test does to a chip from the outside: scripts, faults and recording.

func (h *handle) run(c call) (int64, error) {
	if c.in.bytes == nil {
		return 0, errors.New("the statements are NULL, or above 64 MiB")
	}
	result, err := h.Prepare(c.in.text(), &h.mark)
	if err == nil && result.Err() != nil {
		err = codedError{result.Err(), C.NMSIM_FAILED}
	}
	// A test, and above all a testbench, rarely looks at each call's result.
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		registers.Reporter(h.Checker.Report).Reportf("script-failed", "%s", first)
	}
	return 0, err
}

func (h *handle) fault(c call) (int64, error) { return 0, h.AddFault(c.in.text(), uint64(c.first)) }

func (h *handle) record(c call) (int64, error) {
	// A slip in the name must not replace a file of another kind.
	if !strings.EqualFold(filepath.Ext(c.in.text()), ".nms") {
		return 0, fmt.Errorf("a recording is a script, so %q should end in .nms", c.in.text())
	}
	// The program may change its directory before the file is written.
	path, _ := filepath.Abs(c.in.text())
	file, err := atomicfile.Create(path)
	if err != nil {
		return 0, codedError{err, C.NMSIM_BAD_FILE}
	}
	if err := h.Record(file); err != nil {
		file.Discard()
		return 0, err
	}
	h.recording = file
	return 0, nil
}

// endRecording keeps an earlier file if there is nothing to put in its place.
func (h *handle) endRecording() {
	file := h.recording
	if file == nil {
		return
	}
	h.recording = nil
	defer file.Discard()
	if h.Chip.Commands() == 0 {
		return
	}
	if err := file.Commit(); err != nil {
		fmt.Fprintln(h.process.stderr, "nmsim:", err)
		h.process.lostRecording.Store(true)
	}
}
