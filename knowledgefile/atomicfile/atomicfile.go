// Package atomicfile writes a file so that it is replaced whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"

	replace "github.com/natefinch/atomic"
)

// A File writes to a temporary file in its target's directory. Commit renames it to the target.
type File struct {
	*bufio.Writer
	file   *os.File
	path   string // as the user gave it
	target string // with links followed; empty if written in place
	unlock func() // lets a sweep remove the temporary file
	ended  atomic.Bool
}

// Create starts a new file at path. A replaced file keeps its permissions, and a symbolic link stays a
// link. A device, a pipe, or the destination of standard output or error is written in place.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path, unlock: func() {}}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = f.createNew()
	case err != nil:
	case standardStream(old) != nil:
		f.target, f.file = "", standardStream(old)
	case old.Mode().IsRegular():
		err = f.createOver(old)
	default:
		f.target = ""
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		f.Discard()
		return nil, f.explain(err)
	}
	f.Writer = bufio.NewWriterSize(f.file, 1<<16)
	return f, nil
}

// standardStream finds /dev/stdout even when that is a log, which a rename would destroy.
func standardStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, file) {
			return stream
		}
	}
	return nil
}

func (f *File) close() error {
	f.ended.Store(true)
	if f.file == os.Stdout || f.file == os.Stderr {
		return nil
	}
	return f.file.Close()
}

// Err returns the first write error so far, so that long work can stop early.
func (f *File) Err() error {
	if _, err := f.Write(nil); err != nil {
		return f.explain(err)
	}
	return nil
}

// createNew follows dangling symbolic links, so that the file is created where they point.
func (f *File) createNew() error {
	for {
		// The directory's own links are resolved first, as a link's text may lead out of it with "..".
		directory, name := filepath.Split(f.target)
		directory, err := filepath.EvalSymlinks(cmp.Or(directory, "."))
		if err != nil {
			return err
		}
		f.target = filepath.Join(directory, name)
		next, err := os.Readlink(f.target)
		if err != nil {
			return f.createBeside()
		}
		if !filepath.IsAbs(next) {
			next = directory + string(filepath.Separator) + next
		}
		f.target = next
	}
}

func (f *File) createOver(old fs.FileInfo) (err error) {
	if old.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	f.target, err = filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	err = f.createBeside()
	if err != nil {
		return err
	}
	return f.file.Chmod(old.Mode().Perm())
}

// Commit puts the file in place. If it fails, or any write did, the old file is left unchanged.
func (f *File) Commit() error {
	err := f.Flush()
	if err == nil && f.target != "" {
		err = f.recreateIfRemoved()
	}
	if err == nil && f.target != "" {
		err = f.file.Sync()
	}
	if err == nil {
		err = f.close()
	}
	if err == nil && f.target != "" {
		err = replace.ReplaceFile(f.file.Name(), f.target)
	}
	if err != nil {
		f.Discard()
		return f.explain(err)
	}
	f.unlock()
	return nil
}

// recreateIfRemoved copies a temporary file that was removed while open, as by a test's "make clean".
func (f *File) recreateIfRemoved() error {
	if _, err := os.Lstat(f.file.Name()); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	removed := f.file
	defer removed.Close() //nolint:errcheck // Its contents are copied.
	f.unlock()
	if err := os.MkdirAll(filepath.Dir(f.target), 0o777); err != nil {
		return err
	}
	if err := f.createBeside(); err != nil {
		return err
	}
	_, err := io.Copy(f.file, io.NewSectionReader(removed, 0, math.MaxInt64))
	return err
}

// Discard abandons the file. It does nothing after Commit, so it can be
// deferred, and it may be called from another goroutine.
func (f *File) Discard() {
	if f.file == nil {
		return
	}
	_ = f.close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
	f.unlock()
}

// Path is the file's name, as it was given.
func (f *File) Path() string { return f.path }

// InPlace reports whether the file is a device, a pipe or a standard stream, which is written and not replaced.
func (f *File) InPlace() bool { return f.target == "" }

// IsStandardStream reports whether a path names what standard output or error goes to.
func IsStandardStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && standardStream(info) != nil
}

// Ended reports whether the file was committed or discarded.
func (f *File) Ended() bool { return f.ended.Load() }

// SameTarget reports whether two files would replace the same one.
func (f *File) SameTarget(other *File) bool {
	if f.target == "" || filepath.Base(f.target) != filepath.Base(other.target) {
		return false
	}
	directory, err := os.Stat(filepath.Dir(f.target))
	otherDirectory, otherErr := os.Stat(filepath.Dir(other.target))
	return err == nil && otherErr == nil && os.SameFile(directory, otherDirectory)
}

// Fill calls write to produce the file's contents, and commits them if it succeeds.
func (f *File) Fill(write func(io.Writer) error) error {
	defer f.Discard()
	if err := write(f); err != nil {
		return cmp.Or(f.Err(), err)
	}
	return f.Commit()
}

// Write replaces the file at path with what write produces.
func Write(path string, write func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	return f.Fill(write)
}

// explain names the user's path in place of the temporary one.
func (f *File) explain(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: "cannot write", Path: f.path, Err: err}
}
