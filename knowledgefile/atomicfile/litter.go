package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
)

// A temporary file is locked for as long as its writer lives, so one that is not
// locked was left by a process that was killed.
var temporaryName = regexp.MustCompile(`^\.nmsim-[A-Z2-7]{10}$`)

func (f *File) createBeside() (err error) {
	directory := filepath.Dir(f.target)
	sweep(directory)
	for {
		name := filepath.Join(directory, ".nmsim-"+rand.Text()[:10])
		if f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return err
		}
		// Another process's sweep may have found the file before it was locked.
		var swept bool
		if f.unlock, swept = lock(name); !swept {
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
			removeUnlocked(filepath.Join(directory, entry.Name()))
		}
	}
}
