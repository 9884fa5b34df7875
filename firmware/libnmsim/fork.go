//go:build unix

package main

// #include "glue.h"
import "C"

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// nmsim_expect_child runs just before a fork. It makes the socket on which the child's calls
// will come, and leaves the two descriptors alone if it cannot.
//
//export nmsim_expect_child
func nmsim_expect_child(childEnd, parentEnd *C.int) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	*childEnd, *parentEnd = C.int(ends[0]), C.int(ends[1])
	go serveChild(os.NewFile(uintptr(ends[1]), "a forked child"), thisProcess.journals())
}

// A childCall has the layout of an nmsim_call. Its pointers are the child's, which Go must not follow.
type childCall struct {
	function, chip           int32
	first, second            int64
	in, inSize, out, outSize uintptr
}

// This fails to compile if the two differ in size.
var _ [unsafe.Sizeof(childCall{})]byte = [C.sizeof_nmsim_call]byte{}

// activeChildren counts the children that have made a call, until their findings are settled.
var activeChildren atomic.Int32

// awaitChildren gives those that have ended a moment to be settled. One that outlives its parent is not waited for.
func awaitChildren() {
	for deadline := time.Now().Add(100 * time.Millisecond); activeChildren.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

// serveChild performs a child's calls until it ends, or runs another program.
func serveChild(socket *os.File, inherited map[int32]journal) {
	defer socket.Close() //nolint:errcheck // The child has gone.
	var printed bytes.Buffer
	var counted bool
	var lastError *string
	child := &process{stderr: &printed, setError: func(text string) { lastError = &text }, inherited: inherited}
	for in := bufio.NewReader(socket); ; {
		c, err := readCall(in)
		if err != nil {
			// A child that left with _exit has not been told of its errors, so its parent answers for them.
			child.stderr = thisProcess.stderr
			child.each((*handle).end)
			thisProcess.failed.CompareAndSwap(false, child.failed.Load() && !child.exited)
			return
		}
		if !counted {
			counted = true
			activeChildren.Add(1)
			defer activeChildren.Add(-1)
		}
		lastError = nil
		printed.Reset()
		answer := C.nmsim_answer{result: C.int64_t(child.perform(&c))}
		var out, errorText []byte
		if answer.result >= 0 {
			out = c.out.bytes
		}
		if lastError != nil {
			answer.sets_error, errorText = 1, []byte(*lastError)
		}
		answer.out_size, answer.error_size, answer.printed_size = C.size_t(len(out)), C.size_t(len(errorText)), C.size_t(printed.Len())
		if _, err := socket.Write(slices.Concat(memoryOf(&answer), out, errorText, printed.Bytes())); err != nil {
			return
		}
	}
}

func readCall(in io.Reader) (call, error) {
	var sent childCall
	if _, err := io.ReadFull(in, memoryOf(&sent)); err != nil {
		return call{}, err
	}
	c := call{
		function: sent.function, chip: sent.chip, first: sent.first, second: sent.second,
		in: newBuffer(sent.in, sent.inSize), out: newBuffer(sent.out, sent.outSize),
	}
	_, err := io.ReadFull(in, c.in.bytes)
	return c, err
}

func newBuffer(start, size uintptr) buffer {
	if start == 0 || size > C.MAX_BYTES {
		return buffer{size: uint64(size)}
	}
	return buffer{make([]byte, size), uint64(size)}
}
