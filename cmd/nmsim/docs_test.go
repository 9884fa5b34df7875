package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	// A block may name the tools that it needs, after the word console.
	consoleBlock = regexp.MustCompile("(?ms)^```console([^\n]*)\n(.*?)^```$")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	link         = regexp.MustCompile(`\]\(([^)#:]+)[#)]`)
)

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestDocs runs each page's console blocks in order, in a directory of its own. Every
// line that a block shows must come, in that order; ... stands for others. A
// command must succeed, unless it ends in "# exit status N".
func TestDocs(t *testing.T) {
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			need(t, t.Name(), "sh")
			directory := t.TempDir()
			for _, shipped := range []string{"testdata", "docs"} {
				if err := os.CopyFS(filepath.Join(directory, shipped), os.DirFS(filepath.Join("../..", shipped))); err != nil {
					t.Fatal(err)
				}
			}
			for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
				need(t, t.Name(), strings.Fields(block[1])...)
				for _, step := range prompt.Split(block[2], -1)[1:] {
					command, shown, _ := strings.Cut(step, "\n")
					runShown(t, directory, command, shown)
				}
			}
		})
	}
}

func runShown(t *testing.T, directory, line, shown string) {
	command := exec.Command("sh", "-c", strings.ReplaceAll(line, "python3 ", python+" "))
	command.Dir = directory
	output, err := command.CombinedOutput()
	if _, want, fails := strings.Cut(line, "# "); (err != nil) != (fails && strings.HasPrefix(want, "exit status")) || err != nil && err.Error() != want {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	rest := strings.ReplaceAll(string(output), python, "python3")
	for want := range strings.Lines(shown) {
		for part := range strings.SplitSeq(strings.TrimRight(want, "\n"), "...") {
			_, after, found := strings.Cut(rest, part)
			rest = after
			if !found {
				t.Fatalf("%s: no %q in its place, in\n%s", line, part, output)
			}
		}
	}
}

func TestDocsLinkToWhatExists(t *testing.T) {
	for path, text := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
