package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/sketchfiles"
)

// A stage presents a sketch and its libraries in the layout that Arduino's tools insist on.
type stage struct {
	linkerFlags string
	directory   string
	sketch      string   // the main .ino file
	libraries   []string // each is alone in its parent directory
	flags       []string // for the compiler and the linker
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
	mainTab, ownsDirectory, err := sketchfiles.MainTab(b.Sketch)
	if err == nil {
		_, err = sketchfiles.ReadTab(mainTab)
	}
	if err != nil {
		return nil, err
	}
	sketch, err := filepath.Abs(mainTab)
	if err != nil {
		return nil, err
	}
	libraries, err := sketchfiles.Libraries(b.Libraries, filepath.Dir(sketch))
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
	switch {
	case !ownsDirectory:
		err = errors.Join(err, s.addLooseSketch())
	case slices.ContainsFunc(sketchfiles.In(filepath.Dir(sketch), sketchfiles.IsTab), hasByteOrderMark):
		err = errors.Join(err, s.addCopyOfSketch())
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

// hasByteOrderMark finds a tab that arduino-builder cannot take, since it puts its own lines before the mark.
func hasByteOrderMark(path string) bool {
	text, _ := os.ReadFile(path)
	return slices.ContainsFunc([]string{"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}, func(mark string) bool { return bytes.HasPrefix(text, []byte(mark)) })
}

// moveSketch makes an empty directory for a copy of the sketch.
func (s *stage) moveSketch() (own, staged string, err error) {
	own, name := filepath.Dir(s.sketch), strings.TrimSuffix(filepath.Base(s.sketch), filepath.Ext(s.sketch))
	staged = s.path("sketch", name)
	s.sketch = filepath.Join(staged, name+".ino")
	s.rename(staged, own)
	s.flags = append(s.flags, "-idirafter"+own)
	return own, staged, os.MkdirAll(staged, 0o700)
}

// copyText copies a source as plain UTF-8, and returns its text.
func copyText(from, to string) (string, error) {
	text, err := sketchfiles.ReadTab(from)
	if err != nil {
		return "", err
	}
	return text, os.WriteFile(to, []byte(text), 0o600)
}

func (s *stage) addCopyOfSketch() error {
	own, staged, err := s.moveSketch()
	for _, wanted := range []func(string) bool{sketchfiles.IsTab, sketchfiles.IsHeader, sketchfiles.IsSource} {
		for _, path := range sketchfiles.In(own, wanted) {
			_, failed := copyText(path, filepath.Join(staged, filepath.Base(path)))
			err = errors.Join(err, failed)
		}
	}
	if src := filepath.Join(own, "src"); exists(src) {
		err = errors.Join(err, os.CopyFS(filepath.Join(staged, "src"), os.DirFS(src)))
	}
	return err
}

// addLooseSketch copies a sketch whose directory has another name. Of the files beside it, it takes
// only the headers that are included, and the sources named after those.
func (s *stage) addLooseSketch() error {
	file := filepath.Base(s.sketch)
	own, staged, err := s.moveSketch()
	if err != nil {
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
		text, err := copyText(filepath.Join(own, files[0]), target)
		if err != nil {
			return err
		}
		for _, include := range includeLine.FindAllStringSubmatch(text, -1) {
			header := include[1]
			if !sketchfiles.IsHeader(header) || !exists(filepath.Join(own, header)) {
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
func (s *stage) addLibrary(directory string) error {
	own, err := filepath.Abs(directory)
	if err != nil {
		return err
	}
	name := filepath.Base(own)
	staged := s.path("libraries", strconv.Itoa(len(s.libraries)), name)
	s.libraries = append(s.libraries, staged)
	s.rename(staged, own)
	if err := os.MkdirAll(filepath.Dir(staged), 0o700); err != nil {
		return err
	}
	if !sketchfiles.UsesSrc(own) || exists(filepath.Join(own, "library.properties")) {
		return os.Symlink(own, staged)
	}
	properties := "name=" + name + "\nversion=0.0.0\nauthor=-\nmaintainer=-\nsentence=-\nparagraph=-\nurl=-\ncategory=Other\narchitectures=*\n"
	return errors.Join(
		os.Mkdir(staged, 0o700),
		os.Symlink(filepath.Join(own, "src"), filepath.Join(staged, "src")),
		os.WriteFile(filepath.Join(staged, "library.properties"), []byte(properties), 0o600))
}
