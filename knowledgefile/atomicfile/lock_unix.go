//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// lock keeps sweeps off a file until unlock. Where the file system has no locks, no sweep can take one either.
func lock(path string) (unlock func(), swept bool) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}, errors.Is(err, fs.ErrNotExist)
	}
	unlock = func() { _ = file.Close() }
	_ = unix.Flock(int(file.Fd()), unix.LOCK_SH)
	if _, err := os.Lstat(path); err != nil {
		unlock()
		return unlock, true
	}
	return unlock, false
}

func removeUnlocked(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // only locked
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
}
