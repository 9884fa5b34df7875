// Package callstack finds the firmware's own lines for a finding. It unwinds a native stack, turns
// addresses into functions and lines, leaves out the system's calls, and quotes the source.
// A file that is missing, stripped or damaged costs the lines, and is never an error.
package callstack

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
	"github.com/nmsim/nmsim/registers"
)

// mostCalls keeps a deep recursion from filling the report.
const mostCalls = 24

// Fill puts calls into a stack, with their source, and with paths from the working directory where they lie under it.
func Fill(into *registers.Stack, calls []registers.Call) {
	directory, _ := os.Getwd()
	calls = slices.Compact(calls)
	into.Calls = calls[:min(len(calls), mostCalls)]
	for i := range into.Calls {
		call := &into.Calls[i]
		if call.Line == 0 {
			continue
		}
		// The file already says which module a Go package is in.
		if name, _, _ := strings.Cut(call.Function, "["); strings.HasSuffix(call.File, ".go") {
			call.Function = call.Function[strings.LastIndex(name, "/")+1:]
		}
		call.File, call.Source = filepath.Clean(call.File), quote(call.File, call.Line)
		// A compiler may record a directory with its symbolic links, or without.
		for _, spell := range []func(string) string{filepath.Clean, withoutLinks} {
			if relative, err := filepath.Rel(spell(directory), spell(call.File)); err == nil && filepath.IsLocal(relative) {
				call.File = relative
				break
			}
		}
	}
}

func withoutLinks(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// quote returns the start of a line, or "" if it cannot be read.
func quote(path string, line int) string {
	const longest = 100
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	lines := bufio.NewScanner(textfile.NewReader(file))
	lines.Buffer(nil, 16<<20) // A table of neurons may be one line.
	lines.Split(textfile.ScanLines)
	for range line {
		if !lines.Scan() {
			return ""
		}
	}
	text := []rune(strings.TrimSpace(lines.Text()))
	if len(text) > longest {
		return string(text[:longest]) + "..."
	}
	return string(text)
}
