package arduino

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/nmsim/nmsim/firmware/host/sketchfiles"
)

// A tab is one .ino file of a sketch.
type tab struct{ path, text string }

// readSketch returns the sketch's tabs and other sources.
func readSketch(sketch string) (tabs []tab, sources []string, err error) {
	path, ownsDirectory, err := sketchfiles.MainTab(sketch)
	if err != nil {
		return nil, nil, err
	}
	paths, directory := []string{path}, filepath.Dir(path)
	if ownsDirectory {
		paths = append(paths, sketchfiles.In(directory, func(name string) bool { return sketchfiles.IsTab(name) && name != filepath.Base(path) })...)
		sources = slices.Concat(sketchfiles.In(directory, sketchfiles.IsSource), sourcesUnder(filepath.Join(directory, "src")))
	}
	for _, path := range paths {
		text, err := sketchfiles.ReadTab(path)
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
	paths := append(sketchfiles.In(directory, func(name string) bool {
		return sketchfiles.IsSource(name) || sketchfiles.IsHeader(name) || sketchfiles.IsTab(name)
	}), b.Sketch)
	libraries, _ := findLibraries(b.Libraries, directory)
	for _, l := range libraries {
		paths = slices.Concat(paths, l.sources, sketchfiles.In(l.include, sketchfiles.IsHeader))
	}
	return paths
}
