package checker

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

// UnderGitHubActions reports whether this process's output is read for annotations.
func UnderGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// Annotation returns the line of output with which GitHub Actions marks a finding in the source: at
// the script's line, or at the blamed call's. The repository's own code comes before an installed library's.
func Annotation(f registers.Finding) string {
	file, line := inWorkspace(f.Place.File), f.Place.Line
	if f.Stack != nil {
		own := registers.Stack{Register: f.Stack.Register}
		for _, call := range f.Stack.Calls {
			call.File = inWorkspace(call.File)
			if call.File != "" {
				own.Calls = append(own.Calls, call)
			}
		}
		blamed, _ := own.Blamed()
		file, line = blamed.File, blamed.Line
	}
	inText := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	text, property := strings.NewReplacer(inText...), strings.NewReplacer(append(inText, ":", "%3A", ",", "%2C")...)
	where := ""
	if file != "" && line > 0 {
		where = fmt.Sprintf("file=%s,line=%d,", property.Replace(file), line)
	}
	level := strings.Replace(f.Level.String(), "note", "notice", 1)
	message := strings.TrimSpace(strings.Join(append([]string{f.Message, Cure(f)}, f.Stack.Lines()...), "\n"))
	return fmt.Sprintf("::%s %stitle=%s::%s", level, where, property.Replace(f.Rule), text.Replace(message))
}

// inWorkspace returns a file's path from the root of the repository, or "" if it is not in it.
func inWorkspace(file string) string {
	root, _ := filepath.Abs(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), "."))
	absolute, _ := filepath.Abs(file)
	relative, err := filepath.Rel(root, absolute)
	if err != nil || file == "" || file == "-" || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}
