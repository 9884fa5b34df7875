package arduino

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/sketchfiles"
)

// A discovery finds what a sketch needs as the Arduino tools do. It preprocesses each source, and a library
// joins the build only when it has a header that was missing.
type discovery struct {
	build           *Build
	sketchDirectory string
	unused          []library
	includes        []string // the flags for the libraries that have joined
	sources         []source
}

type source struct {
	path string
	// private has the flags for headers that only the sketch's sources see, or only one library's.
	private []string
}

func (d *discovery) add(paths []string, private ...string) {
	for _, path := range paths {
		if !slices.ContainsFunc(d.sources, func(s source) bool { return s.path == canonical(path) }) {
			d.sources = append(d.sources, source{canonical(path), private})
		}
	}
}

func (d *discovery) addOwn(paths []string) { d.add(paths, "-iquote", d.sketchDirectory) }

// arguments are the compiler's, for one source.
func (d *discovery) arguments(s source, action ...string) []string {
	language := []string{"-std=gnu++11", "-fpermissive", "-Wno-narrowing", "-fno-exceptions"}
	if filepath.Ext(s.path) == ".c" {
		language = []string{"-x", "c", "-std=gnu11", "-fcommon"}
	}
	return slices.Concat(d.build.flags, d.includes, s.private, language, action, []string{s.path})
}

// follow adds sources until nothing is missing, and returns the first one, preprocessed.
func (d *discovery) follow(ctx context.Context) (first string, err error) {
	rule := filepath.Join(d.build.Directory, "headers.d")
	for next := 0; next < len(d.sources); {
		output, messages, err := d.build.invoke(ctx, d.arguments(d.sources[next], "-E", "-MMD", "-MF", rule)...)
		if err != nil {
			if d.useLibraryFor(missingHeader(messages)) {
				continue
			}
			return "", d.build.explain(messages, err)
		}
		if slices.ContainsFunc(d.hostHeaders(output), d.useLibraryFor) {
			continue
		}
		if err := d.addCompanions(rule); err != nil {
			return "", err
		}
		if next == 0 {
			first = output
		}
		next++
	}
	return first, nil
}

var missingHeaderMessage = regexp.MustCompile(`fatal error: '?([^\n:']+)'?(?:: No such file| file not found)`)

func missingHeader(messages string) string {
	if match := missingHeaderMessage.FindStringSubmatch(messages); match != nil {
		return match[1]
	}
	return ""
}

// hostHeaders lists the host's own headers that the user's files included. A board has no menu.h or error.h,
// so there such a header would have been missing, and would have come from a library.
func (d *discovery) hostHeaders(preprocessed string) (names []string) {
	inUsersFile := false
	for line := range strings.Lines(preprocessed) {
		marker := lineMarker.FindStringSubmatch(line)
		if marker == nil {
			continue
		}
		// A line marker's flags follow its path: 1 enters a file, and 3 marks the system's.
		path, flags := strings.Trim(marker[2], `"`), line[len(marker[0]):]
		if inUsersFile && strings.HasPrefix(flags, " 1 3") {
			names = append(names, filepath.Base(path))
		}
		inUsersFile = !strings.Contains(flags, "3") && !strings.HasPrefix(path, "<") && !strings.HasPrefix(path, d.build.Directory)
	}
	return names
}

// useLibraryFor reports whether there is one. Of two with an equal claim, the one that was named first wins.
func (d *discovery) useLibraryFor(header string) bool {
	chosen, best := -1, 0
	for i, l := range d.unused {
		if claim := l.claim(header); claim > best {
			chosen, best = i, claim
		}
	}
	if chosen < 0 {
		return false
	}
	l := d.unused[chosen]
	d.unused = slices.Delete(d.unused, chosen, chosen+1)
	d.includes = append(d.includes, "-I", l.include)
	if l.utility == "" {
		d.add(l.sources)
	} else {
		d.add(l.sources, "-I", l.utility)
	}
	return true
}

// A dependency is a word of a make rule, in which a backslash guards a space.
var dependency = regexp.MustCompile(`(?:\\[ #]|[^\s\\])+`)

// addCompanions adds the sources in the sketch's directory that are named after a header in the make rule.
// That completes a sketch whose directory has another name, as a downloaded one often does.
func (d *discovery) addCompanions(rule string) error {
	text, err := os.ReadFile(rule)
	for _, word := range dependency.FindAllString(string(text), -1) {
		header := canonical(strings.NewReplacer(`\`, "", "$$", "$").Replace(word))
		if sketchfiles.IsHeader(header) && filepath.Dir(header) == canonical(d.sketchDirectory) {
			stem := strings.TrimSuffix(filepath.Base(header), filepath.Ext(header))
			d.addOwn(sketchfiles.In(d.sketchDirectory, func(name string) bool { return sketchfiles.IsSource(name) && name == stem+filepath.Ext(name) }))
		}
	}
	return err
}
