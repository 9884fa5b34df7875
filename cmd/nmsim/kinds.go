package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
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
	recordedScript = beginsLike("", `chip (nm500|cm1k|curie) \d+\n`)
	scriptKind     = kind{"a script", func(path string, head []byte) bool {
		return strings.EqualFold(filepath.Ext(path), ".nms") || recordedScript.matches(path, head)
	}}
)

// kindOf returns the kind of an output whose extension chooses its format.
func kindOf(path string) kind {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".json":
		return beginsLike("a knowledge file", `.*"nmsim knowledge"`)
	case ".h", ".nms":
		return beginsLike("a knowledge file that nmsim wrote", `[^\n]*[Ww]ritten by nmsim`)
	case ".nmk":
		return beginsLike("a knowledge file", `.NMK`)
	case ".png":
		return beginsLike("a PNG picture", `.PNG`)
	case ".svg":
		return beginsLike("an SVG picture", `.*<svg`)
	default:
		// The makers' formats have no sure mark.
		return kind{"a " + extension + " knowledge file", func(path string, _ []byte) bool {
			_, err := knowledgefile.Load(path)
			return err == nil
		}}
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
