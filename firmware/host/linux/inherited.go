//go:build linux && (amd64 || arm64)

package linux

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// signalState is what a process passes on to a program that it executes.
type signalState struct{ ignored, blocked signalSet }

// inheritedSignals returns the state that this process was started with.
//
// The Go runtime changes most dispositions and part of the mask before any of our
// code runs. It keeps the originals but has no API for them, so they are read as a
// debugger would read them. A stripped binary only has what the runtime left alone.
func inheritedSignals() (state signalState) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_BLOCK, 0, uintptr(unsafe.Pointer(&state.blocked)), unsafe.Sizeof(state.blocked), 0, 0)
	self := &call{thread: task(os.Getpid())}
	addresses := ownSymbols("runtime.initSigmask", "runtime.fwdSig")
	if mask, err := fetch[signalSet](self, addresses[0], 1); err == nil {
		state.blocked = mask[0]
	}
	originalHandlers, _ := fetch[uint64](self, addresses[1], lastSignal+1)
	for signal := range (^signalSet(0)).members() {
		if originalHandlers[signal] == ignoringHandler || swapAction(signal, nil).handler == ignoringHandler {
			state.ignored |= setOf(signal)
		}
	}
	return state
}

// apply sets the state for an exec by the calling thread.
func (s signalState) apply() {
	for signal := range s.ignored.members() {
		swapAction(signal, &signalAction{handler: ignoringHandler})
	}
	setSignalMask(s.blocked)
}

// ownSymbols returns the addresses of symbols in this process, and 0 for one that
// it cannot find. Unlike [elf.File.Symbols], it does not decode the whole table.
func ownSymbols(names ...string) []uint64 {
	addresses := make([]uint64, len(names))
	// Reading the tables would cost more than all the rest of a short run's start.
	image, err := mapFile("/proc/self/exe")
	if err != nil {
		return addresses
	}
	defer unix.Munmap(image) //nolint:errcheck // It was only read.
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return addresses
	}
	table, text := sectionData(image, file.Section(".symtab")), sectionData(image, file.Section(".strtab"))
	lookUp := func(name string) uint64 {
		nameAt := bytes.Index(text, []byte("\x00"+name+"\x00")) + 1
		for entry := range slices.Chunk(table, elf.Sym64Size) {
			if nameAt > 0 && int(binary.NativeEndian.Uint32(entry)) == nameAt {
				return binary.NativeEndian.Uint64(entry[8:])
			}
		}
		return 0
	}
	// A position-independent binary is loaded at an offset from its symbols' values.
	offset := uint64(reflect.ValueOf(os.Getpid).Pointer()) - lookUp("os.Getpid")
	for i, name := range names {
		if value := lookUp(name); value != 0 {
			addresses[i] = value + offset
		}
	}
	return addresses
}

func mapFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
}

func sectionData(image []byte, section *elf.Section) []byte {
	if section == nil || section.Offset+section.FileSize > uint64(len(image)) {
		return nil
	}
	return image[section.Offset:][:section.FileSize]
}
