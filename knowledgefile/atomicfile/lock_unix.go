//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// lock protects a file from sweeps until unlock is called, and reports whether another process's sweep
// removed it first. On a file system without locks, a sweep cannot take one either.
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

// removeUnlocked removes path, unless a process has locked lockPath.
func removeUnlocked(path, lockPath string) {
	file, err := os.OpenFile(lockPath, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // only locked
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = os.RemoveAll(path)
	}
}
