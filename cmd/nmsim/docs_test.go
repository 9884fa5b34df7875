package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// A block may name the tools that it needs, after the word console.
	consoleBlock = regexp.MustCompile("(?ms)^```console([^\n]*)\n(.*?)^```$")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	link         = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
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
			file := filepath.Join(filepath.Dir(path), cmp.Or(target[1], filepath.Base(path)))
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			page, _ := os.ReadFile(file)
			isTarget := func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == target[2]
			}
			if target[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(page), -1), isTarget) {
				t.Errorf("%s: %s has no heading %s", path, file, target[2])
			}
		}
	}
}
