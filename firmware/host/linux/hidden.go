//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"

	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// Only root may read the memory and descriptors of a process that is not dumpable, so its calls cannot be served.
const hiddenProcess = "a process is not dumpable (it called prctl, or its file is not readable), and only as root can nmsim give it the devices"

func (c *call) isHidden() bool { return errors.Is(c.read(1, make([]byte, 1)), unix.EPERM) }

// reportHiddenPath only makes a note, since the process may be a helper such as ssh-agent, which wants no device.
func (s *supervisor) reportHiddenPath(c *call) {
	if c.isHidden() {
		s.report.About("hidden path").ReportAs(registers.Note, "not-simulated", hiddenProcess)
		s.report.Missed("a process was not dumpable")
	}
}

func (s *supervisor) reportHiddenDevice(c *call) {
	if len(s.sockets) > 0 && isReserved(c.descriptor(0)) && c.isHidden() {
		s.report.About("hidden device").Reportf("not-simulated", hiddenProcess)
	}
}
