package arduino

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

// A tab is one .ino file of a sketch.
type tab struct{ path, text string }

// readSketch returns the sketch's tabs and other sources. The other files in its directory belong to it
// only if the directory has the sketch's name.
func readSketch(path string) (tabs []tab, sources []string, err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, filepath.Base(absolute)+".ino")
		absolute = filepath.Join(absolute, filepath.Base(path))
	}
	paths, directory := []string{filepath.Clean(path)}, filepath.Dir(path)
	if filepath.Base(filepath.Dir(absolute))+".ino" == filepath.Base(path) {
		paths = append(paths, filesIn(directory, func(name string) bool { return filepath.Ext(name) == ".ino" && name != filepath.Base(path) })...)
		sources = slices.Concat(filesIn(directory, isSource), sourcesUnder(filepath.Join(directory, "src")))
	}
	for _, path := range paths {
		text, err := readTab(path)
		if err != nil {
			return nil, nil, err
		}
		tabs = append(tabs, tab{path, text})
	}
	return tabs, sources, nil
}

// Sources lists the files that the build may read, as far as can be told before it.
func (b *Build) Sources() []string {
	directory := b.Sketch
	if info, err := os.Stat(directory); err != nil || !info.IsDir() {
		directory = filepath.Dir(directory)
	}
	paths := append(filesIn(directory, func(name string) bool { return isSource(name) || isHeader(name) || filepath.Ext(name) == ".ino" }), b.Sketch)
	libraries, _ := findLibraries(b.Libraries, directory)
	for _, l := range libraries {
		paths = slices.Concat(paths, l.sources, filesIn(l.include, isHeader))
	}
	return paths
}

// maxTab is the limit on one .ino file, in bytes.
const maxTab = 16 << 20

func readTab(path string) (string, error) {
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
