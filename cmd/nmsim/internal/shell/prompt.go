// Package shell is the terminal's side of nmsim shell: the prompt, and what it shows.
package shell

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/reference"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/peterh/liner"
)

// Prompt reads lines from the terminal until enter gives an error, or the user ends the input.
func Prompt(depth func() int, enter func(line string) error) error {
	terminal := liner.NewLiner()
	defer terminal.Close() //nolint:errcheck // nothing is left to do about it
	terminal.SetCtrlCAborts(true)
	terminal.SetTabCompletionStyle(liner.TabPrints)
	terminal.SetWordCompleter(complete)
	defer keepHistory(terminal)()

	for {
		prompt := "nm> "
		if depth() > 0 {
			prompt = "... " + strings.Repeat("  ", min(depth(), 8))
		}
		line, err := terminal.Prompt(prompt)
		if errors.Is(err, liner.ErrPromptAborted) {
			continue
		}
		if err == nil && strings.TrimSpace(line) != "" {
			terminal.AppendHistory(line)
			err = enter(line)
		}
		if err != nil {
			return err
		}
	}
}

// keepHistory reads the lines of earlier shells, and gives a function that saves
// them. History is optional, so a failure to save it is ignored.
func keepHistory(terminal *liner.State) (save func()) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return func() {}
	}
	path := filepath.Join(cache, "nmsim", "history")
	if text, err := os.ReadFile(path); err == nil {
		_, _ = terminal.ReadHistory(bytes.NewReader(text))
	}
	return func() {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		_ = atomicfile.Write(path, func(w io.Writer) error {
			_, err := terminal.WriteHistory(w)
			return err
		})
	}
}

// complete offers the words that may stand at the cursor, which counts characters.
func complete(line string, cursor int) (head string, completions []string, tail string) {
	before, tail := string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
	head = before[:strings.LastIndexAny(before, " \t,")+1]
	for _, word := range candidates(strings.Fields(strings.ToLower(head))) {
		if strings.HasPrefix(strings.ToLower(word), strings.ToLower(before[len(head):])) {
			completions = append(completions, word+" ")
		}
	}
	return head, completions, tail
}

func candidates(earlier []string) (words []string) {
	statements, others := script.Words()
	if len(earlier) == 0 {
		return slices.Concat(statements, []string{"neurons", "explain", "save", "help", "quit"})
	}
	op := map[string]registers.Op{"read": registers.Read, "poll": registers.Read, "write": registers.Write}[earlier[0]]
	switch {
	case earlier[0] == "allow":
		return checker.Allowable()
	case len(earlier) > 1:
		return others
	case earlier[0] == "explain":
		return reference.Topics()
	case earlier[0] == "expect":
		return others[:3]
	case earlier[0] == "chip":
		for _, part := range registers.Parts() {
			words = append(words, part.Name)
		}
	}
	for _, r := range bus.Registers() {
		if (r.Normal|r.SR)&op != 0 {
			words = append(words, r.Name)
		}
	}
	return words
}
