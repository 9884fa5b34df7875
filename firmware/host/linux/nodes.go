//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A node is a file that exists only for the program: a device, or a regular file with fixed contents.
type node struct {
	path         string
	major, minor uint32
	address      SPIAddress    // of a spidev node
	contents     func() []byte // nil for a device
}

const spiMajor, i2cMajor = 153, 89

// bufsizPath holds spidev's limit, which periph.io and py-spidev read.
const bufsizPath = "/sys/module/spidev/parameters/bufsiz"

// nodeAt finds the node with a path, following no final link.
func (s *supervisor) nodeAt(name string) (node, bool) {
	directory, base := path.Split(name)
	if n, named := deviceNamed(base); named {
		return n, isSameFile(directory, "/dev")
	}
	switch {
	case base == path.Base(bufsizPath) && path.Clean(name) == bufsizPath:
		return node{path: name, contents: func() []byte { return fmt.Appendln(nil, spiBufferSize) }}, true
	case isMissingPythonArchive(name):
		return node{path: name, contents: s.archive}, true
	}
	return node{}, false
}

func deviceNamed(name string) (node, bool) {
	if numbers, found := strings.CutPrefix(name, "spidev"); found {
		address, err := ParseSPIAddress(numbers)
		return node{path: "/dev/" + name, major: spiMajor, minor: address.Bus<<2 + address.Select, address: address}, err == nil
	}
	if number, found := strings.CutPrefix(name, "i2c-"); found {
		bus, err := strconv.ParseUint(number, 10, 16)
		return node{path: "/dev/" + name, major: i2cMajor, minor: uint32(bus)}, err == nil
	}
	return node{}, false
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (n node) isDevice() bool { return n.contents == nil }

// inode is far above those that the kernel gives out in /dev.
func (n node) inode() uint64 { return uint64(crc32.ChecksumIEEE([]byte(n.path)) | 1<<31) }

func (n node) modeAndSize() (mode uint16, size int) {
	if n.isDevice() {
		return unix.S_IFCHR | 0o666, 0
	}
	return unix.S_IFREG | 0o444, len(n.contents())
}

// stat and statx take the owner, the times and the file system from /dev/null.
func stat(_ *supervisor, c *call, n node, args []uint64) (int, error) {
	var info unix.Stat_t
	if err := unix.Stat(os.DevNull, &info); err != nil {
		return 0, err
	}
	mode, size := n.modeAndSize()
	info.Mode, info.Size, info.Rdev, info.Ino = uint32(mode), int64(size), unix.Mkdev(n.major, n.minor), n.inode()
	return 0, c.write(args[0], bytesOf(info))
}

func statx(_ *supervisor, c *call, n node, args []uint64) (int, error) {
	var info unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, os.DevNull, 0, int(uint32(args[1])), &info); err != nil {
		return 0, err
	}
	mode, size := n.modeAndSize()
	info.Mode, info.Size, info.Rdev_major, info.Rdev_minor, info.Ino = mode, uint64(size), n.major, n.minor, n.inode()
	return 0, c.write(args[2], bytesOf(info))
}

func access(_ *supervisor, _ *call, n node, args []uint64) (int, error) {
	if args[0]&unix.X_OK != 0 || args[0]&unix.W_OK != 0 && !n.isDevice() {
		return 0, unix.EACCES
	}
	return 0, nil
}

// answer serves a call that has the same result on every node.
func answer(err error) pathHandler {
	return func(*supervisor, *call, node, []uint64) (int, error) { return 0, err }
}

func openFollows(_ *call, args []uint64) bool {
	return args[0]&unix.O_NOFOLLOW == 0 && !createsExclusively(args[0])
}

func createsExclusively(flags uint64) bool {
	return flags&unix.O_CREAT != 0 && flags&unix.O_EXCL != 0
}

func open(s *supervisor, c *call, n node, args []uint64) (int, error) {
	flags := args[0]
	switch {
	case flags&unix.O_DIRECTORY != 0:
		return 0, unix.ENOTDIR
	case createsExclusively(flags):
		return 0, unix.EEXIST
	case n.isDevice():
		return s.openDevice(c, n, int(flags))
	case flags&unix.O_ACCMODE != unix.O_RDONLY:
		return 0, unix.EACCES
	}
	fd, err := unix.MemfdCreate(path.Base(n.path), unix.MFD_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd) //nolint:errcheck // The program has its own descriptor.
	if _, err := unix.Pwrite(fd, n.contents(), 0); err != nil {
		return 0, err
	}
	return s.listener.addDescriptor(c, fd, lowestFree, int(flags))
}

// openat2 takes a structure that begins with the flags.
func open2Follows(c *call, args []uint64) bool {
	flags, err := fetch[uint64](c, args[0], 1)
	return err == nil && openFollows(c, flags)
}

func open2(s *supervisor, c *call, n node, args []uint64) (int, error) {
	flags, err := fetch[uint64](c, args[0], 1)
	if err != nil {
		return 0, err
	}
	return open(s, c, n, flags)
}
