package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A stage presents a sketch and its libraries in the layout that Arduino's tools insist on.
type stage struct {
	directory string
	sketch    string   // the main .ino file
	libraries []string // each is alone in its parent directory
	flags     []string // for the compiler and the linker
	// renames are pairs of a staged directory and the user's own.
	renames []string
}

func (s *stage) path(names ...string) string {
	return filepath.Join(s.directory, filepath.Join(names...))
}

func stageBuild(b *Build) (*stage, error) {
	directory, err := filepath.Abs(b.Directory)
	if err != nil {
		return nil, err
	}
	sketch, err := filepath.Abs(b.Sketch)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(b.Sketch)
	if err == nil && info.IsDir() {
		name := filepath.Base(sketch) + ".ino"
		sketch = filepath.Join(sketch, name)
		_, err = os.Stat(filepath.Join(b.Sketch, name))
	}
	if err != nil {
		return nil, err
	}
	libraries, err := findLibraries(b.Libraries, filepath.Dir(sketch))
	if err != nil {
		return nil, err
	}
	s := &stage{directory: directory, sketch: sketch}
	for _, name := range []string{"build", "cache", "tmp"} {
		err = errors.Join(err, os.MkdirAll(s.path(name), 0o700))
	}
	err = errors.Join(err, os.WriteFile(s.path("core_main.cpp"), []byte(mainSource), 0o600))
	// arduino-builder compiles copies of the sketch's other sources.
	s.rename(s.path("build", "sketch"), filepath.Dir(sketch))
	if filepath.Base(filepath.Dir(sketch))+".ino" != filepath.Base(sketch) {
		err = errors.Join(err, s.addLooseSketch())
	}
	for _, library := range libraries {
		err = errors.Join(err, s.addLibrary(library))
	}
	// The tools would end a quoted argument there, and take the rest of the path for options.
	if at := slices.IndexFunc(s.renames, func(path string) bool { return strings.Contains(path+" ", `" `) }); at >= 0 {
		return nil, fmt.Errorf("the Arduino tools cannot take the quotation mark in %s", s.renames[at])
	}
	return s, err
}

// rename makes messages and DWARF name the user's directory in place of a staged one.
func (s *stage) rename(staged, own string) {
	s.renames = append(s.renames, staged, own)
	s.flags = append(s.flags, "-fdebug-prefix-map="+staged+"="+own)
}

func (s *stage) withUsersPaths(output []byte) []byte {
	return []byte(strings.NewReplacer(s.renames...).Replace(string(output)))
}

var includeLine = regexp.MustCompile(`(?m)^\W*#\s*include\s*["<]([^">/\\]+)[">]`)

// addLooseSketch copies a sketch whose directory has another name. Of the files beside it, it takes
// only the headers that are included, and the sources named after those.
func (s *stage) addLooseSketch() error {
	own, file := filepath.Split(s.sketch)
	name := strings.TrimSuffix(file, filepath.Ext(file))
	staged := s.path("sketch", name)
	s.sketch = filepath.Join(staged, name+".ino")
	s.rename(staged, filepath.Clean(own))
	s.flags = append(s.flags, "-idirafter"+filepath.Clean(own))
	if err := os.MkdirAll(staged, 0o700); err != nil {
		return err
	}
	for files := []string{file}; len(files) > 0; files = files[1:] {
		target := filepath.Join(staged, files[0])
		if files[0] == file {
			target = s.sketch
		}
		if exists(target) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(own, files[0]))
		if err == nil {
			err = os.WriteFile(target, text, 0o600)
		}
		if err != nil {
			return err
		}
		for _, include := range includeLine.FindAllSubmatch(text, -1) {
			header := string(include[1])
			if !isHeader(header) || !exists(filepath.Join(own, header)) {
				continue
			}
			files = append(files, header)
			for _, extension := range []string{".c", ".cc", ".cpp"} {
				if source := strings.TrimSuffix(header, filepath.Ext(header)) + extension; exists(filepath.Join(own, source)) {
					files = append(files, source)
				}
			}
		}
	}
	return nil
}

// addLibrary links a library into a directory of its own, since arduino-builder takes only whole
// collections. The tools look in src only if there is a library.properties, so that is supplied.
func (s *stage) addLibrary(own string) error {
	name := filepath.Base(own)
	staged := s.path("libraries", strconv.Itoa(len(s.libraries)), name)
	s.libraries = append(s.libraries, staged)
	s.rename(staged, own)
	if err := os.MkdirAll(filepath.Dir(staged), 0o700); err != nil {
		return err
	}
	if !hasHeader(filepath.Join(own, "src")) || exists(filepath.Join(own, "library.properties")) {
		return os.Symlink(own, staged)
	}
	properties := "name=" + name + "\nversion=0.0.0\nauthor=-\nmaintainer=-\nsentence=-\nparagraph=-\nurl=-\ncategory=Other\narchitectures=*\n"
	return errors.Join(
		os.Mkdir(staged, 0o700),
		os.Symlink(filepath.Join(own, "src"), filepath.Join(staged, "src")),
		os.WriteFile(filepath.Join(staged, "library.properties"), []byte(properties), 0o600))
}

func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp"}, filepath.Ext(name))
}

func hasHeader(directory string) bool {
	entries, _ := os.ReadDir(directory)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name()[0] != '.' && isHeader(entry.Name()) })
}

func isLibrary(directory string) bool {
	return hasHeader(directory) || hasHeader(filepath.Join(directory, "src"))
}

// findLibraries accepts directories that are libraries, or that hold them. If the sketch is one of a
// library's examples, it adds that library too. The paths that it returns are absolute.
func findLibraries(directories []string, sketchDirectory string) (libraries []string, err error) {
	add := func(directory string) bool {
		found := isLibrary(directory)
		if found && !slices.Contains(libraries, directory) {
			libraries = append(libraries, directory)
		}
		return found
	}
	for _, given := range directories {
		entries, err := os.ReadDir(given)
		if err != nil {
			return nil, fmt.Errorf("cannot read the library: %w", err)
		}
		directory, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		if add(directory) {
			continue
		}
		found := false
		for _, entry := range entries {
			found = add(filepath.Join(directory, entry.Name())) || found
		}
		if !found {
			return nil, fmt.Errorf("%s is no library: neither it, its src, nor a directory in it has a header", given)
		}
	}
	for directory := sketchDirectory; directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		if strings.EqualFold(filepath.Base(directory), "examples") && add(filepath.Dir(directory)) {
			break
		}
	}
	return libraries, nil
}
