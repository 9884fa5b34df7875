package main

// #include "glue.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/registers"
)

// A queue is Go's side of an nmsim_queue, in which C gathers calls: see gather.h. It serves one chip until that is
// closed. Go touches it only with that chip's lock held and the gate closed.
type queue struct {
	taken    atomic.Bool
	shared   *C.nmsim_queue
	isOpen   bool
	forecast *parallel.Forecast
}

var queues [C.QUEUES]queue

// This fails to compile if the two differ in size.
var _ [unsafe.Sizeof(parallel.Row{})]byte = [C.sizeof_nmsim_row]byte{}

func (q *queue) gate() *int32 { return (*int32)(unsafe.Pointer(&q.shared.gate)) }

// hasQueue takes the chip's queue, unless another chip has it. A forked child's calls do not come through this process's C.
func (h *handle) hasQueue() bool {
	if h.queue != nil || h.process != thisProcess {
		return h.queue != nil
	}
	i := h.number % C.QUEUES
	if q := &queues[i]; !q.taken.Load() && !q.taken.Swap(true) {
		h.queue, q.shared = q, &C.nmsim_queues[i] //nolint:gocritic // It sees the code that cgo makes.
	}
	return h.queue != nil
}

func (h *handle) releaseQueue() {
	if h.queue != nil {
		h.queue.taken.Store(false)
		h.queue = nil
	}
}

func (h *handle) openQueue(function int32, room int) {
	q := h.queue
	q.shared.function, q.shared.room, q.isOpen = C.int32_t(function), C.uint32_t(room), true
	atomic.StoreInt32(q.gate(), h.number)
}

// gatherComponents follows a write. It lets C gather more to the same address, if that is COMP's. The checker can
// only object to a run's first component, which this was, and to the one that overruns the neuron, which is left no room.
func (h *handle) gatherComponents(c call, a registers.Address) {
	if a == registers.COMP && h.Chip.Room() > 0 && h.hasQueue() {
		h.queue.shared.address = C.int64_t(c.first)
		h.openQueue(c.function, h.Chip.Room())
	}
}

// gatherSteps follows a step of the pins. It lets C gather those whose outputs are decided.
func (h *handle) gatherSteps() {
	if !h.hasQueue() {
		return
	}
	q, shared := h.queue, h.queue.shared
	if q.forecast == nil {
		q.forecast = parallel.NewForecast(unsafe.Slice((*parallel.Row)(unsafe.Pointer(&shared.forecast)), C.FORECAST_ROWS))
	}
	row, overlay := q.forecast.Locate(h.Pins)
	if row == 0 {
		return
	}
	lines, levels := h.Pins.ComponentLines()
	shared.row, shared.overlay = C.uint32_t(row), C.uint32_t(overlay)
	shared.component_lines, shared.component_levels = C.uint32_t(lines), C.uint32_t(levels)
	h.openQueue(C.DO_PINS, C.QUEUE_LENGTH)
}

// catchUp closes the chip's queue, and performs what it holds.
func (h *handle) catchUp() {
	q := h.queue
	if q == nil || !q.isOpen {
		return
	}
	for !atomic.CompareAndSwapInt32(q.gate(), h.number, C.GATE_CLOSED) {
		runtime.Gosched() // Another thread is adding to it.
	}
	size := C.size_t(q.shared.count) * C.sizeof_uint32_t
	q.isOpen, q.shared.count = false, 0
	if size == 0 {
		return
	}
	c := call{function: C.DO_GATHERED_COMPONENTS, in: bufferAt(unsafe.Pointer(&q.shared.values), size)}
	if q.shared.function == C.DO_PINS {
		c.function = C.DO_GATHERED_STEPS
	}
	h.performLocked(&c)
}

func (b buffer) words() []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(&b.bytes[0])), len(b.bytes)/C.sizeof_uint32_t)
}

func (h *handle) gatheredComponents(c call) (int64, error) {
	h.scratch = h.scratch[:0]
	for _, value := range c.in.words() {
		h.scratch = append(h.scratch, byte(value))
	}
	// The last goes alone, since a finding about a later call has the clock at which the last command began.
	last := len(h.scratch) - 1
	h.Port.WriteBytes(registers.COMP, h.scratch[:last])
	h.Port.WriteBytes(registers.COMP, h.scratch[last:])
	return 0, nil
}

func (h *handle) gatheredSteps(c call) (int64, error) {
	for _, levels := range c.in.words() {
		h.step(bus.Pins(levels))
	}
	return 0, nil
}
