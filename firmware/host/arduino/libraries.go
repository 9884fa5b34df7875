package arduino

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A library is a directory of headers, and the sources that are built once one of them is included.
type library struct {
	name    string
	include string
	// utility is a directory of headers that only the library's own sources see, if it has one.
	utility string
	sources []string
}

// claim ranks the libraries that could supply a header as the Arduino tools do, by how like its name theirs is.
// It is 0 for a library that does not have the header.
func (l library) claim(header string) int {
	if !slices.Contains(filesIn(l.include, isHeader), filepath.Join(l.include, header)) {
		return 0
	}
	name, stem := strings.ToLower(l.name), strings.ToLower(strings.TrimSuffix(header, filepath.Ext(header)))
	likenesses := []bool{name == stem, name == stem+"-master", strings.HasPrefix(name, stem), strings.HasSuffix(name, stem), strings.Contains(name, stem), true}
	return len(likenesses) - slices.Index(likenesses, true)
}

func isSource(name string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp"}, filepath.Ext(name))
}
func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp"}, filepath.Ext(name))
}

// filesIn lists the files of a directory, if there is one, that pass a test.
func filesIn(directory string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(directory)
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name()[0] != '.' && wanted(entry.Name()) {
			paths = append(paths, filepath.Join(directory, entry.Name()))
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

// libraryAt takes either of the Arduino layouts: everything under src, or flat with a utility directory.
func libraryAt(directory string) (library, bool) {
	name := filepath.Base(canonical(directory))
	if src := filepath.Join(directory, "src"); filesIn(src, isHeader) != nil {
		return library{name: name, include: src, sources: sourcesUnder(src)}, true
	}
	utility := filepath.Join(directory, "utility")
	sources := slices.Concat(filesIn(directory, isSource), filesIn(utility, isSource))
	return library{name, directory, utility, sources}, filesIn(directory, isHeader) != nil
}

// findLibraries accepts directories that are libraries, or that hold them. If the sketch is one of a
// library's examples, it adds that library too.
func findLibraries(directories []string, sketchDirectory string) (libraries []library, err error) {
	for _, directory := range directories {
		entries, err := os.ReadDir(directory)
		if err != nil {
			return nil, fmt.Errorf("cannot read the library: %w", err)
		}
		before := len(libraries)
		if l, ok := libraryAt(directory); ok {
			libraries = append(libraries, l)
			continue
		}
		for _, entry := range entries {
			if l, ok := libraryAt(filepath.Join(directory, entry.Name())); ok {
				libraries = append(libraries, l)
			}
		}
		if len(libraries) == before {
			return nil, fmt.Errorf("%s is no library: neither it, its src, nor a directory in it has a header", directory)
		}
	}
	directory, err := filepath.Abs(sketchDirectory)
	for ; err == nil && directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		if strings.EqualFold(filepath.Base(directory), "examples") {
			if l, ok := libraryAt(filepath.Dir(directory)); ok {
				return append(libraries, l), nil
			}
		}
	}
	return libraries, err
}
