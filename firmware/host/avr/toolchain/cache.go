package toolchain

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

// A cache keeps compiled cores between runs. The tools write theirs in place, so each build gets a
// private copy, and a new core replaces the shared one whole. A cache that fails only costs time.
type cache struct {
	shared, private string
}

func openCache(board string, t tool, private string) cache {
	root, err := os.UserCacheDir()
	if err != nil {
		return cache{}
	}
	key := sha256.New()
	fmt.Fprintln(key, board, compilerFlags)
	for _, path := range t.files {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(key, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	c := cache{filepath.Join(root, "nmsim", fmt.Sprintf("avr-core-%x", key.Sum(nil)[:8])), private}
	copyNewerArchives(c.shared, c.private)
	return c
}

func (c cache) save() {
	if c.shared != "" {
		// The first is arduino-builder's directory, and the second arduino-cli's.
		for _, name := range []string{"core", "cores"} {
			copyNewerArchives(filepath.Join(c.private, name), filepath.Join(c.shared, name))
		}
	}
}

// copyNewerArchives keeps their times, by which the tools tell whether the core's sources have changed.
func copyNewerArchives(from, to string) {
	_ = fs.WalkDir(os.DirFS(from), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".a" {
			return err
		}
		source, err := os.Open(filepath.Join(from, name))
		if err != nil {
			return err
		}
		defer source.Close() //nolint:errcheck // only read
		info, err := source.Stat()
		if err != nil {
			return err
		}
		target := filepath.Join(to, name)
		if old, err := os.Stat(target); err == nil && !info.ModTime().After(old.ModTime()) {
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		err = atomicfile.Write(target, func(w io.Writer) error {
			_, err := io.Copy(w, source)
			return err
		})
		if err != nil {
			return err
		}
		return os.Chtimes(target, time.Time{}, info.ModTime())
	})
}
