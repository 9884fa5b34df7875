package sketchfiles

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A compiler's warning is its first line, and the indented lines that quote the source. clang indents only the caret.
var warning = regexp.MustCompile(`(?m)^(.+?):\d+:\d+: warning: .*\n(?:.*\n[ ~]*\^.*\n)?(?: .*\n)*`)

// OwnWarnings picks the warnings about the sketch's own files out of a compiler's messages, each once.
// Its author can do nothing about those in libraries.
func OwnWarnings(messages, sketch string) string {
	path, _, _ := MainTab(sketch)
	directory, _ := filepath.Abs(filepath.Dir(path))
	var own []string
	for _, match := range warning.FindAllStringSubmatch(messages, -1) {
		file, _ := filepath.Abs(match[1])
		isOwn := filepath.Dir(file) == directory || strings.HasPrefix(file, filepath.Join(directory, "src")+string(filepath.Separator))
		if isOwn && !slices.Contains(own, match[0]) {
			own = append(own, match[0])
		}
	}
	return strings.Join(own, "")
}
