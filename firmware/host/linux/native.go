//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// awaitStop makes a thread stop as its call returns, and reports whether it will.
func (s *supervisor) awaitStop(thread task, status procTable) bool {
	if s.tracees[thread] == nil && !s.seize(thread, status.process()) {
		return false
	}
	s.tracees[thread].isAwaited = true
	return ptrace(unix.PTRACE_INTERRUPT, thread, 0) == nil
}

// copyStack keeps what it takes to unwind a stopped thread, which is only done for a finding.
func (s *supervisor) copyStack(t *tracee) registers.Trace {
	// A driver may keep all its neurons in a local array, but most copies are never used.
	size := 128 << 10
	if c := s.stacks.awaited[t.id]; c != nil && c.why == registers.Certain {
		size = len(stackBuffer)
	}
	var thread callstack.Thread
	t.editRegisters(func(r *registerFile) { thread = r.toUnwind() })
	// The read ends early where the stack does.
	count, _ := unix.ProcessVMReadv(int(t.id), []unix.Iovec{{Base: &stackBuffer[0], Len: uint64(size)}},
		[]unix.RemoteIovec{{Base: uintptr(thread.Registers[thread.StackPointer]), Len: size}}, 0)
	thread.Stack = slices.Clone(stackBuffer[:max(0, count)])
	if _, known := s.stacks.layouts[t.id].siteAt(thread.PC); !known {
		s.stacks.layouts[t.id] = s.stacks.readLayout(t.id)
	}
	thread.SiteAt = s.stacks.layouts[t.id].siteAt
	return func(into *registers.Stack) {
		callstack.Describe(into, thread.Unwind(), "build it with -g, and do not strip it")
	}
}

var stackBuffer [8 << 20]byte

// A layout lists the code that a process has mapped from files.
type layout []mapping

type mapping struct {
	start, end, offset uint64
	binary             *callstack.Binary
}

func (l layout) siteAt(address uint64) (callstack.Site, bool) {
	for _, m := range l {
		if m.start <= address && address < m.end {
			return m.binary.SiteAt(address - m.start + m.offset), true
		}
	}
	return callstack.Site{}, false
}

// A fileVersion tells a program from the one that was built in its place.
type fileVersion struct {
	path     string
	modified int64
}

// readLayout opens the files now, since go run and go test remove theirs when the program ends.
func (st *stacks) readLayout(thread task) (l layout) {
	for line := range strings.Lines(string(thread.table("maps"))) {
		var m mapping
		var rights string
		_, _ = fmt.Sscanf(line, "%x-%x %s %x", &m.start, &m.end, &rights, &m.offset)
		at := strings.IndexByte(line, '/')
		if at < 0 || !strings.Contains(rights, "x") {
			continue
		}
		version := fileVersion{path: strings.TrimSuffix(line[at:], "\n")}
		if info, err := os.Stat(version.path); err == nil {
			version.modified = info.ModTime().UnixNano()
		}
		if st.binaries[version] == nil {
			file, _ := os.Open(version.path) // A nil file reads as a damaged one.
			st.binaries[version] = callstack.NewBinary(version.path, file)
		}
		m.binary = st.binaries[version]
		l = append(l, m)
	}
	return l
}
