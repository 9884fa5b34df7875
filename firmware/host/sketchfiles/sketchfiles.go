// Package sketchfiles finds the files of an Arduino sketch and its libraries, for both ways of building it.
package sketchfiles

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// IsSource reports whether a file's name is that of a C or C++ source.
func IsSource(name string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp"}, filepath.Ext(name))
}

// IsHeader reports whether a file's name is that of a header.
func IsHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp"}, filepath.Ext(name))
}

// IsTab reports whether a file's name is that of one of a sketch's own .ino files.
func IsTab(name string) bool { return filepath.Ext(name) == ".ino" }

// In lists the files of a directory, if there is one, that pass a test.
func In(directory string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(directory)
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name()[0] != '.' && wanted(entry.Name()) {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	return paths
}

// MainTab returns the .ino file that a sketch's path stands for. The other files beside it belong to
// the sketch only if it owns its directory, which then has the sketch's name.
func MainTab(sketch string) (path string, ownsDirectory bool, err error) {
	absolute, err := filepath.Abs(sketch)
	if info, statErr := os.Stat(sketch); statErr == nil && info.IsDir() {
		return filepath.Join(sketch, filepath.Base(absolute)+".ino"), true, err
	}
	return filepath.Clean(sketch), filepath.Base(filepath.Dir(absolute))+".ino" == filepath.Base(sketch), err
}

// maxTab is the limit on one .ino file, in bytes.
const maxTab = 16 << 20

// ReadTab returns the text of an .ino file, in UTF-8 and with LF at the end of each line.
func ReadTab(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxTab+1))
	switch {
	case err != nil:
		return "", err
	case bytes.IndexByte(text, 0) >= 0:
		return "", fmt.Errorf("%s is a binary file, or UTF-16 without a byte-order mark, and not a sketch", path)
	case len(text) > maxTab:
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, maxTab>>20)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// UsesSrc reports whether a library has the layout with everything under src, and not the flat one.
func UsesSrc(library string) bool { return In(filepath.Join(library, "src"), IsHeader) != nil }

// Libraries accepts directories that are libraries, or that hold them, and lists the libraries.
// If the sketch is one of a library's examples, it adds that library too.
func Libraries(directories []string, sketchDirectory string) (libraries []string, err error) {
	add := func(directory string) bool {
		found := UsesSrc(directory) || In(directory, IsHeader) != nil
		if found && !slices.Contains(libraries, directory) {
			libraries = append(libraries, directory)
		}
		return found
	}
	for _, directory := range directories {
		entries, err := os.ReadDir(directory)
		if err != nil {
			return nil, fmt.Errorf("cannot read the library: %w", err)
		}
		if add(filepath.Clean(directory)) {
			continue
		}
		found := false
		for _, entry := range entries {
			found = add(filepath.Join(directory, entry.Name())) || found
		}
		if !found {
			return nil, fmt.Errorf("%s is no library: neither it, its src, nor a directory in it has a header", directory)
		}
	}
	directory, err := filepath.Abs(sketchDirectory)
	for ; err == nil && directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		if strings.EqualFold(filepath.Base(directory), "examples") && add(filepath.Dir(directory)) {
			break
		}
	}
	return libraries, err
}
