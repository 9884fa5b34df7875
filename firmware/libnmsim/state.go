package main

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

func (h *handle) reset(call) (int64, error) {
	h.Timeline.Reset()
	return 0, nil
}

func (h *handle) idle(c call) (int64, error) {
	h.Timeline.Idle(uint64(c.first))
	return 0, nil
}

func (h *handle) delay(c call) (int64, error) {
	if c.first < 0 {
		return 0, errors.New("a delay cannot be negative")
	}
	h.Clock.Delay(time.Duration(c.first))
	return 0, nil
}

func (h *handle) clocks(call) (int64, error)      { return int64(h.Chip.Clock()), nil }
func (h *handle) cycles(call) (int64, error)      { return int64(h.Pins.Cycles()), nil }
func (h *handle) nanoseconds(call) (int64, error) { return int64(h.Clock.Elapsed()), nil }

func (h *handle) readKnowledge(c call) (*knowledgefile.Knowledge, error) {
	switch {
	case c.loaded == nil:
		return knowledgefile.Load(c.in.text())
	case c.loaded.knowledge == nil:
		return nil, errors.New("the file could not be read before the fork")
	}
	return c.loaded.knowledge, nil
}

func (h *handle) load(c call) (int64, error) {
	k, err := h.readKnowledge(c)
	h.journal.keepLoaded(k)
	if err == nil {
		err = h.Load(k)
	}
	if err != nil {
		return 0, codedError{err, C.NMSIM_BAD_FILE}
	}
	return int64(len(k.Records)), nil
}

func (h *handle) save(c call) (int64, error) {
	k, err := h.Knowledge()
	if err != nil {
		return 0, err
	}
	path := c.in.text()
	if err := knowledgefile.KindOf(path).Admit(path); err != nil {
		return 0, codedError{err, C.NMSIM_BAD_FILE}
	}
	dropped, err := knowledgefile.Save(path, k)
	if err != nil {
		return 0, codedError{err, C.NMSIM_BAD_FILE}
	}
	h.process.setError(strings.Join(dropped, ", "))
	return int64(len(k.Records)), nil
}

func memoryOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

var flag = map[bool]C.uint8_t{true: 1}

func (h *handle) look(c call) (int64, error) {
	n, ok := h.Chip.Neuron(int(c.first))
	if !ok || c.out.bytes == nil {
		return 0, fmt.Errorf("a look needs a neuron from 1 to %d, and a place to put it", h.Chip.Size())
	}
	copy(c.out.bytes, memoryOf(&C.nmsim_neuron{
		memory: *(*[registers.MaxLength]C.uint8_t)(unsafe.Pointer(&n.Memory)),
		aif:    C.uint16_t(n.AIF), minif: C.uint16_t(n.MINIF), cat: C.uint16_t(n.CAT), distance: C.uint16_t(n.Distance),
		ncr: C.uint8_t(n.NCR), state: C.uint8_t(n.State), fires: flag[n.Fires], id: flag[n.ID], unc: flag[n.UNC],
	}))
	return 0, nil
}
