//go:build linux && (amd64 || arm64)

package linux

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A task is the ID of a thread or a process. Its methods ask /proc, and give
// zero values once the task has ended.
type task int32

func (t task) proc(entry string) string { return "/proc/" + strconv.Itoa(int(t)) + "/" + entry }

// descriptorPath returns the link to what a descriptor is open on. AT_FDCWD is the working directory.
func (t task) descriptorPath(fd int) string {
	if fd == unix.AT_FDCWD {
		return t.proc("cwd")
	}
	return t.proc("fd/" + strconv.Itoa(fd))
}

func (t task) target(fd int) string { return readLink(t.descriptorPath(fd)) }

func (t task) descriptors() []int { return numberedEntries(t.proc("fd")) }

func (t task) threads() []int { return numberedEntries(t.proc("task")) }

func (t task) process() task { return t.table("status").process() }

func (t task) descendants() (found []task) {
	for _, thread := range t.threads() {
		for word := range strings.FieldsSeq(string(t.table("task/" + strconv.Itoa(thread) + "/children"))) {
			child, _ := strconv.Atoi(word)
			found = append(append(found, task(child)), task(child).descendants()...)
		}
	}
	return found
}

func (t task) state() string { return t.table("status").text("State") }

func (t task) hasEnded() bool {
	state := t.state()
	return state == "" || state[0] == 'Z'
}

func (t task) descriptorInfo(fd int) procTable { return t.table("fdinfo/" + strconv.Itoa(fd)) }

func (t task) table(entry string) procTable {
	text, _ := os.ReadFile(t.proc(entry))
	return procTable(text)
}

// A procTable is a file whose lines have the form "name: value".
type procTable string

func (p procTable) text(name string) string {
	for line := range strings.Lines(string(p)) {
		if value, found := strings.CutPrefix(line, name+":"); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// process is the one that a thread's status belongs to.
func (p procTable) process() task { return task(p.number("Tgid", 10)) }

func (p procTable) number(name string, base int) uint64 {
	number, _ := strconv.ParseUint(p.text(name), base, 64)
	return number
}

func (p procTable) signals(name string) signalSet { return signalSet(p.number(name, 16)) }

func numberedEntries(directory string) (numbers []int) {
	entries, _ := os.ReadDir(directory)
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// readLink returns an empty string for what is not a symbolic link.
func readLink(path string) string {
	var text [unix.PathMax]byte
	n, _ := unix.Readlink(path, text[:])
	return string(text[:max(0, n)])
}
