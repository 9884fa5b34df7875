package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

// A kind is what an output holds. An output replaces only a file of its own kind,
// so that a slip such as `--junit *.nms` loses nothing.
type kind struct {
	name string
	// matches judges an existing file by its name and its first bytes.
	matches func(path string, head []byte) bool
}

func beginsLike(name, pattern string) kind {
	return kind{name, func(_ string, head []byte) bool { return regexp.MustCompile(`(?s)\A` + pattern).Match(head) }}
}

var (
	junitKind      = beginsLike("a JUnit report", `\s*(<\?xml[^>]*>\s*)?<testsuite`)
	jsonReportKind = beginsLike("a JSON report of nmsim", `\{"type":"(command|read|failure|finding|summary)"`)
	vcdKind        = beginsLike("a VCD", `\s*(META |\$(date|version|timescale|comment|scope)\s)`)
	responsesKind  = beginsLike("a table of responses", `answer 1\b`)
	scriptKind     = kind{"a script", func(path string, head []byte) bool {
		return strings.EqualFold(filepath.Ext(path), ".nms") || bytes.HasPrefix(head, []byte("chip "))
	}}
)

// kindOf gives the kind of an output whose extension chooses its format.
func kindOf(path string) kind {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".json":
		return beginsLike("a knowledge file", `.*"nmsim knowledge"`)
	case ".h", ".nms":
		return beginsLike("a knowledge file that nmsim wrote", `[^\n]*[Ww]ritten by nmsim`)
	case ".dat":
		// Tables of text are often named so too.
		return beginsLike("a Curie's knowledge file", `.*\x00`)
	default:
		return kind{"a " + extension + " file", func(string, []byte) bool { return true }}
	}
}

// head gives the first bytes of a regular file. Anything else has none.
func head(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // only read
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	return start
}

// admit refuses to replace a file that holds something else.
func (k kind) admit(path string) error {
	if start := head(path); len(start) > 0 && !atomicfile.IsStandardStream(path) && !k.matches(path, start) {
		return fmt.Errorf("%s exists and is not %s, so it is not replaced; name another file, or remove it first", path, k.name)
	}
	return nil
}
