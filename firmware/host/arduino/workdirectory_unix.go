//go:build unix

package arduino

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	workPrefix = "nmsim-sketch-"
	// lockName is the file that a run keeps locked. The system unlocks it however the run ends.
	lockName = "in-use"
)

// NewWorkDirectory makes a temporary directory for a [Build], and removes those that killed runs have left.
func NewWorkDirectory() (path string, remove func(), err error) {
	removeAbandoned()
	path, err = os.MkdirTemp("", workPrefix)
	if err != nil {
		return "", nil, err
	}
	lock, err := os.CreateTemp(path, "")
	remove = func() {
		_ = os.RemoveAll(path)
		_ = lock.Close()
	}
	// The file gets its name only once it is locked, so that no other run finds it free.
	if err == nil && tryLock(lock) {
		err = os.Rename(lock.Name(), filepath.Join(path, lockName))
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

func tryLock(file *os.File) bool { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workPrefix) {
			continue
		}
		path := filepath.Join(os.TempDir(), entry.Name())
		lock, err := os.OpenFile(filepath.Join(path, lockName), os.O_RDWR|unix.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		if tryLock(lock) {
			_ = os.RemoveAll(path)
		}
		_ = lock.Close()
	}
}
