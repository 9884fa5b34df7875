//go:build linux && (amd64 || arm64)

package linux

import (
	"bytes"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is a system call that a thread of the program waits in. It is laid
// out as the kernel's seccomp_notif.
type call struct {
	id        uint64 // 0 if the tracer stopped the call, and the filter did not
	thread    task
	_         uint32
	number, _ int32
	_         uint64
	args      [6]uint64
}

// descriptor returns an argument that is a descriptor. The kernel ignores its upper half.
func (c *call) descriptor(arg int) int { return int(int32(c.args[arg])) }

func (c *call) read(address uint64, into []byte) error {
	return c.move(unix.ProcessVMReadv, address, into)
}

func (c *call) write(address uint64, from []byte) error {
	return c.move(unix.ProcessVMWritev, address, from)
}

func (c *call) move(how func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, local []byte) error {
	if len(local) == 0 {
		return nil
	}
	n, err := how(int(c.thread), []unix.Iovec{{Base: &local[0], Len: uint64(len(local))}}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(local)}}, 0)
	if err == nil && n < len(local) {
		return unix.EFAULT
	}
	return err
}

// bytesOf returns the memory of structures that are laid out as the kernel's.
func bytesOf[T any](values ...T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// fetch reads an array of such structures.
func fetch[T any](c *call, address uint64, count int) ([]T, error) {
	values := make([]T, count)
	return values, c.read(address, bytesOf(values...))
}

// path reads a string. If it cannot, it gives an empty one, and the kernel will say why.
func (c *call) path(address uint64) string {
	// A read must not cross into an unmapped page, and no page is smaller than this.
	const page = 4096
	var text []byte
	var buffer [256]byte
	for len(text) < unix.PathMax || len(text) < longestPythonRequest && bytes.HasPrefix(text, []byte(pythonPrefix)) {
		at := address + uint64(len(text))
		part := buffer[:min(uint64(len(buffer)), page-at%page)]
		if c.read(at, part) != nil {
			break
		}
		last, _, ended := bytes.Cut(part, []byte{0})
		text = append(text, last...)
		if ended {
			return string(text)
		}
	}
	return ""
}
