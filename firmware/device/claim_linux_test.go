package device

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware/rig"
	"golang.org/x/sys/unix"
)

// A regular file stands for the node, since locks and /proc treat both alike.
func TestANodeInUseIsBusy(t *testing.T) {
	directory, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	node, err := os.Create(filepath.Join(directory, "node"))
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close() //nolint:errcheck // nothing is written
	want := func(words string) {
		t.Helper()
		file, err := claim(node.Name(), rig.SPI)
		if err == nil {
			err = file.Close()
		}
		if words == "" && err != nil || words != "" && (!errors.Is(err, errBusy) || !strings.Contains(err.Error(), words)) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	want("")

	other := exec.Command("sleep", "60")
	other.Stdin = node
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	want("has it open")
	_, _ = other.Process.Kill(), other.Wait()
	want("")

	if err := unix.FcntlFlock(node.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		t.Fatal(err)
	}
	want("has locked it")
}
