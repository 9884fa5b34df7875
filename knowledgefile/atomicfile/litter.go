package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A temporary file is locked for as long as its writer lives, so one that is not
// locked was left by a process that was killed.
var temporaryName = regexp.MustCompile(`^\.nmsim-[A-Z2-7]{10}$`)

func (f *File) createBeside() (err error) {
	directory := filepath.Dir(f.target)
	sweep(directory)
	for {
		name := filepath.Join(directory, ".nmsim-"+rand.Text()[:10])
		f.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		unlock, swept := lock(name)
		f.unlock = unlock
		if !swept {
			return nil
		}
		_ = f.file.Close()
	}
}

// sweep removes the temporary files that nobody is writing. One that it cannot remove does no harm.
func sweep(directory string) {
	entries, _ := os.ReadDir(directory)
	for _, entry := range entries {
		if entry.Type().IsRegular() && temporaryName.MatchString(entry.Name()) {
			path := filepath.Join(directory, entry.Name())
			removeUnlocked(path, path)
		}
	}
}

// MkdirTemp creates a temporary directory whose name starts with prefix. It first
// removes the directories with that prefix that killed processes have left.
func MkdirTemp(prefix string) (path string, remove func(), err error) {
	const lockName = "in-use"
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			old := filepath.Join(os.TempDir(), entry.Name())
			removeUnlocked(old, filepath.Join(old, lockName))
		}
	}
	for {
		path, err = os.MkdirTemp("", prefix)
		if err != nil {
			return "", nil, err
		}
		if err := os.WriteFile(filepath.Join(path, lockName), nil, 0o600); err != nil {
			return "", nil, errors.Join(err, os.RemoveAll(path))
		}
		if unlock, swept := lock(filepath.Join(path, lockName)); !swept {
			return path, func() {
				_ = os.RemoveAll(path)
				unlock()
			}, nil
		}
	}
}
