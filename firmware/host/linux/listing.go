//go:build linux && (amd64 || arm64)

package linux

import (
	"encoding/binary"
	"maps"
	"os"

	"golang.org/x/sys/unix"
)

// A listing is a descriptor on /dev that has given our entries, and not yet the kernel's.
type listing struct {
	process task
	fd      int
}

// listDevices answers the first read of /dev with our entries. The position
// stays at 0, so the kernel's entries follow.
func (s *supervisor) listDevices(c *call) (int, error) {
	fd := c.descriptor(0)
	if c.thread.target(fd) != "/dev" || c.thread.descriptorInfo(fd).text("pos") != "0" {
		return 0, errNotOurs
	}
	var entries []byte
	// Devices with any other number can be opened too.
	for _, name := range []string{"spidev" + s.spi.address.String(), "i2c-1"} {
		if _, err := os.Lstat("/dev/" + name); err != nil {
			n, _ := deviceNamed(name)
			entries = appendEntry(entries, n.inode(), name)
		}
	}
	key := listing{c.thread.process(), fd}
	if s.listings[key] || len(entries) == 0 || uint32(len(entries)) > uint32(c.args[2]) {
		delete(s.listings, key)
		return 0, errNotOurs
	}
	s.listings[key] = true
	return len(entries), c.write(c.args[1], entries)
}

// forgetClosedListings must run before a descriptor's number can be used for another listing.
func (s *supervisor) forgetClosedListings() {
	maps.DeleteFunc(s.listings, func(l listing, _ bool) bool { return l.process.target(l.fd) != "/dev" })
}

// appendEntry appends a linux_dirent64.
func appendEntry(entries []byte, inode uint64, name string) []byte {
	const beforeName = 19
	size := (beforeName + len(name) + 1 + 7) &^ 7
	entries = binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint64(entries, inode), 0)
	entries = append(append(binary.NativeEndian.AppendUint16(entries, uint16(size)), unix.DT_CHR), name...)
	return append(entries, make([]byte, size-beforeName-len(name))...)
}
