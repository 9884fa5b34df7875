package arduino

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A library is a folder of headers, and the sources that are built once one of them is included.
type library struct {
	include string
	sources []string
}

func isSource(name string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp"}, filepath.Ext(name))
}
func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp"}, filepath.Ext(name))
}

// filesIn lists the files of a folder, if there is one, that pass a test.
func filesIn(folder string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name()[0] != '.' && wanted(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func sourcesUnder(root string) (paths []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			paths = append(paths, filesIn(path, isSource)...)
		}
		return nil
	})
	return paths
}

// libraryAt takes either of the Arduino layouts: everything under src, or flat with a utility folder.
func libraryAt(folder string) (library, bool) {
	if src := filepath.Join(folder, "src"); filesIn(src, isHeader) != nil {
		return library{src, sourcesUnder(src)}, true
	}
	sources := slices.Concat(filesIn(folder, isSource), filesIn(filepath.Join(folder, "utility"), isSource))
	return library{folder, sources}, filesIn(folder, isHeader) != nil
}

// findLibraries takes folders that are libraries, or that hold them. A library's own example finds it unasked.
func findLibraries(folders []string, sketchFolder string) (libraries []library, err error) {
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fmt.Errorf("cannot read the library: %w", err)
		}
		before := len(libraries)
		if l, ok := libraryAt(folder); ok {
			libraries = append(libraries, l)
			continue
		}
		for _, entry := range entries {
			if l, ok := libraryAt(filepath.Join(folder, entry.Name())); ok {
				libraries = append(libraries, l)
			}
		}
		if len(libraries) == before {
			return nil, fmt.Errorf("%s is no library: neither it, its src, nor a folder in it has a header", folder)
		}
	}
	folder, err := filepath.Abs(sketchFolder)
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if strings.EqualFold(filepath.Base(folder), "examples") {
			if l, ok := libraryAt(filepath.Dir(folder)); ok {
				return append(libraries, l), nil
			}
		}
	}
	return libraries, err
}
