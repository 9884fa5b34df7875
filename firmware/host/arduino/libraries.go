package arduino

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/sketchfiles"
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
	if !slices.Contains(sketchfiles.In(l.include, sketchfiles.IsHeader), filepath.Join(l.include, header)) {
		return 0
	}
	name, stem := strings.ToLower(l.name), strings.ToLower(strings.TrimSuffix(header, filepath.Ext(header)))
	likenesses := []bool{name == stem, name == stem+"-master", strings.HasPrefix(name, stem), strings.HasSuffix(name, stem), strings.Contains(name, stem), true}
	return len(likenesses) - slices.Index(likenesses, true)
}

func sourcesUnder(root string) (paths []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			paths = append(paths, sketchfiles.In(path, sketchfiles.IsSource)...)
		}
		return nil
	})
	return paths
}

// findLibraries takes either of the Arduino layouts: everything under src, or flat with a utility directory.
func findLibraries(directories []string, sketchDirectory string) (libraries []library, err error) {
	found, err := sketchfiles.Libraries(directories, sketchDirectory)
	for _, directory := range found {
		name, src, utility := filepath.Base(canonical(directory)), filepath.Join(directory, "src"), filepath.Join(directory, "utility")
		if sketchfiles.UsesSrc(directory) {
			libraries = append(libraries, library{name: name, include: src, sources: sourcesUnder(src)})
		} else {
			libraries = append(libraries, library{name, directory, utility, slices.Concat(sketchfiles.In(directory, sketchfiles.IsSource), sketchfiles.In(utility, sketchfiles.IsSource))})
		}
	}
	return libraries, err
}
