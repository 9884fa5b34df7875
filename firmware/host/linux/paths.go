//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"math"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// go test replays a package's earlier pass without running it, and so would hide the mistakes that
// failed that run. It ignores the results from before the time in this file of its cache.
const goTestExpiry = "testexpire.txt"

// A pathHandler serves a call on a node, given the arguments that follow the path.
type pathHandler func(s *supervisor, c *call, n node, args []uint64) (int, error)

// A pathCall describes a system call that takes a path.
type pathCall struct {
	serve pathHandler
	at    bool // a directory's descriptor comes before the path
	opens bool
	// follows reports whether the call follows a final symbolic link. If it is nil, the call always does.
	follows func(c *call, afterPath []uint64) bool
}

func never(*call, []uint64) bool { return false }

func unlessFlagged(arg int) func(*call, []uint64) bool {
	return func(c *call, _ []uint64) bool { return c.args[arg]&unix.AT_SYMLINK_NOFOLLOW == 0 }
}

func (p pathCall) entry() systemCall {
	entry := systemCall{serve: p.handle, when: always}
	if p.opens {
		entry.mayBlock = p.mayBlock
	}
	return entry
}

// arguments returns the call's path in a form that is valid in this process, and the arguments after it.
func (p pathCall) arguments(c *call) (name string, afterPath []uint64) {
	directory, args := unix.AT_FDCWD, c.args[:]
	if p.at {
		directory, args = c.descriptor(0), args[1:]
	}
	name = c.path(args[0])
	if name != "" && !path.IsAbs(name) {
		name = c.thread.descriptorPath(directory) + "/" + name
	}
	return c.thread.translate(name), args[1:]
}

func (p pathCall) handle(s *supervisor, c *call) (int, error) {
	if p.opens {
		s.forgetClosedListings()
		clear(s.stacks.layouts) // The file may be a library.
	}
	name, args := p.arguments(c)
	if request, found := strings.CutPrefix(name, pythonPrefix); found && p.opens {
		reply := s.servePython(c, request)
		if len(reply) == 0 {
			return 0, unix.EALREADY // This spares most requests a file, and python/_nmsim.py knows it.
		}
		return p.serve(s, c, node{path: pythonPrefix, contents: func() []byte { return reply }}, args)
	}
	if p.opens && path.Base(name) == goTestExpiry && args[0]&unix.O_ACCMODE == unix.O_RDONLY {
		return p.serve(s, c, node{path: name, contents: func() []byte { return fmt.Appendln(nil, math.MaxInt64) }}, args)
	}
	if name == "" && p.opens {
		s.reportHiddenPath(c)
	}
	n, ours := s.resolve(c.thread, name, p.follows == nil || p.follows(c, args))
	if !ours {
		return 0, errNotOurs
	}
	return p.serve(s, c, n, args)
}

// mayBlock is true for the opening of a FIFO or a terminal.
func (p pathCall) mayBlock(s *supervisor, c *call) bool {
	name, _ := p.arguments(c)
	_, ours := s.resolve(c.thread, name, true)
	return !ours && isSpecialFile(name)
}

func isSpecialFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// translate rewrites the paths whose meaning depends on who asks.
func (t task) translate(name string) string {
	for _, self := range []string{"/proc/self/", "/proc/thread-self/"} {
		if rest, found := strings.CutPrefix(name, self); found {
			return t.proc(rest)
		}
	}
	if rest, found := strings.CutPrefix(name, "/dev/fd/"); found {
		return t.proc("fd/" + rest)
	}
	return name
}

// resolve finds the node that a path leads to. The kernel resolves the
// directories, but a link to a node dangles there, so final links are followed here.
func (s *supervisor) resolve(caller task, name string, follow bool) (node, bool) {
	const mostLinks = 40
	for range mostLinks + 1 {
		n, ours := s.nodeAt(name)
		if ours || !follow {
			return n, ours
		}
		link := readLink(name)
		if link == "" {
			break
		}
		if socket := s.sockets[link]; socket != nil {
			return socket.file.node, true
		}
		if !path.IsAbs(link) {
			directory, _ := path.Split(name)
			link = directory + link
		}
		name = caller.translate(link)
	}
	return node{}, false
}

// statCall describes fstatat and statx, which act on a descriptor if their flags have AT_EMPTY_PATH.
func statCall(serve pathHandler, flagsArg int) systemCall {
	onPath := pathCall{serve: serve, at: true, follows: unlessFlagged(flagsArg)}
	return systemCall{
		descriptors: []int{0},
		when:        []condition{masked(flagsArg, unix.AT_EMPTY_PATH, 0)},
		serve: func(s *supervisor, c *call) (int, error) {
			if c.args[flagsArg]&unix.AT_EMPTY_PATH == 0 || c.path(c.args[1]) != "" {
				return onPath.handle(s, c)
			}
			if file := s.fileAt(c.thread, c.descriptor(0)); file != nil {
				return serve(s, c, file.node, c.args[2:])
			}
			return 0, errNotOurs
		},
	}
}

// readlinkCall describes readlink. A node is not a link, and a descriptor's link in /proc names its node.
func readlinkCall(at bool) systemCall {
	return systemCall{when: always, serve: func(s *supervisor, c *call) (int, error) {
		name, args := pathCall{at: at}.arguments(c)
		if request, found := strings.CutPrefix(name, gpioPrefix); found {
			return s.serveGPIO(c, request, args)
		}
		if _, ours := s.nodeAt(name); ours {
			return 0, unix.EINVAL
		}
		if len(s.sockets) == 0 || int32(args[1]) <= 0 {
			return 0, errNotOurs
		}
		socket := s.sockets[readLink(name)]
		if socket == nil {
			return 0, errNotOurs
		}
		text := []byte(socket.file.node.path)
		text = text[:min(len(text), int(int32(args[1])))]
		return len(text), c.write(args[0], text)
	}}
}
