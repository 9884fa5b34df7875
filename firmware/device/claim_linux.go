package device

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/firmware/rig"
	"golang.org/x/sys/unix"
)

var errBusy = errors.New("busy")

// i2cSlave is I2C_SLAVE, of linux/i2c-dev.h.
const i2cSlave = 0x0703

// claim locks a node until the file is closed, unless something else is using it. Linux itself lets any
// number of programs open spidev and i2c-dev.
func claim(node string, via rig.Interface) (*os.File, error) {
	file, err := os.OpenFile(node, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	if user := otherUser(file, via); user != "" {
		return nil, errors.Join(fmt.Errorf("%w: %s", errBusy, user), file.Close())
	}
	return file, nil
}

// otherUser takes both of Linux's kinds of lock, and describes whatever else is using the node.
func otherUser(file *os.File, via rig.Interface) string {
	fd := file.Fd()
	switch {
	case errors.Is(unix.Flock(int(fd), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK),
		errors.Is(unix.FcntlFlock(fd, unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}), unix.EAGAIN):
		return "another program has locked it"
	case via == rig.SPI:
		return otherOpener(file.Name())
	// Other programs may have an I2C bus open for its other devices.
	case errors.Is(unix.IoctlSetInt(int(fd), i2cSlave, i2c.Address), unix.EBUSY):
		return fmt.Sprintf("a driver in the kernel has address 0x%02X", i2c.Address)
	}
	return ""
}

// otherOpener finds a process that has a file open, among those that this user may look into. Few drivers take a lock.
func otherOpener(path string) string {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		process := strings.Split(descriptor, "/")[2]
		if target, _ := os.Readlink(descriptor); target == path && process != strconv.Itoa(os.Getpid()) {
			name, _ := os.ReadFile("/proc/" + process + "/comm")
			return fmt.Sprintf("process %s (%s) has it open", process, strings.TrimSpace(string(name)))
		}
	}
	return ""
}
