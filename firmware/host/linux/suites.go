//go:build linux && (amd64 || arm64)

package linux

import (
	"os"
	"path"
	"slices"
	"strings"
)

// runningSuite names a test runner that has not ended, if there is one that we can recognise.
func (s *supervisor) runningSuite() string {
	for _, process := range task(os.Getpid()).descendants() {
		args := strings.Split(string(process.table("cmdline")), "\x00")
		switch program := path.Base(args[0]); {
		case process.hasEnded():
		case slices.Contains(s.test.sessions, process):
			return "pytest"
		case strings.HasPrefix(program, "python") && strings.Contains(strings.Join(args, " "), " -m unittest"):
			return "unittest"
		case program == "ctest", strings.HasSuffix(program, ".test"):
			return program
		}
	}
	return ""
}
