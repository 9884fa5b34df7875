// Package console prints for people and for programs: colour on a terminal
// only, aligned tables, progress, and JSON Lines.
package console

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A Printer is a buffered stream. Its first error is kept, and comes out of Flush.
type Printer struct {
	*bufio.Writer
	terminal, colour bool
	line             bytes.Buffer // of JSON
	unencodable      error
}

// New makes a printer, which colours only a terminal, and not under NO_COLOR.
func New(w io.Writer) *Printer {
	terminal := IsTerminal(w)
	return &Printer{
		Writer: bufio.NewWriterSize(w, 1<<16), terminal: terminal,
		colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Printf prints, and on a terminal shows it at once.
func (p *Printer) Printf(format string, args ...any) {
	fmt.Fprintf(p, format, args...)
	p.ShowNow()
}

// ShowNow flushes a printer that writes to a terminal.
func (p *Printer) ShowNow() {
	if p.terminal {
		_ = p.Flush()
	}
}

// Flush writes what is buffered, and returns the first error in encoding or writing.
func (p *Printer) Flush() error { return cmp.Or(p.Writer.Flush(), p.unencodable) }

// JSON prints a value on a line of its own.
func (p *Printer) JSON(value any) {
	p.line.Reset()
	encoder := json.NewEncoder(&p.line)
	encoder.SetEscapeHTML(false)
	p.unencodable = cmp.Or(p.unencodable, encoder.Encode(value))
	_, _ = p.Write(SafeJSON(p.line.Bytes()))
}

// SafeJSON escapes the control characters that JSON allows unescaped, because a terminal may obey them.
func SafeJSON(text []byte) []byte {
	at := slices.IndexFunc(text, func(b byte) bool { return b >= 0x7F })
	if at < 0 {
		return text
	}
	safe := bytes.Clone(text[:at])
	for _, r := range string(text[at:]) {
		if r >= 0x7F && controlsTerminal(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe
}

func controlsTerminal(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r)
}

// A Style is a colour or weight of text on a terminal.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Cyan   Style = "1;36"
)

// Paint returns text in a style, if this printer has colour.
func (p *Printer) Paint(style Style, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Safe replaces the control characters in a user's text, so that it cannot send commands to the terminal.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case controlsTerminal(r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// SafeLines is like Safe for text of several lines. It indents the later lines, so that none looks like a line of a report.
func SafeLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n       ")
}

// Paragraph prints lead and then text, wrapped to 100 columns. Later lines are indented by the width of lead.
func (p *Printer) Paragraph(lead, text string) {
	const columns = 100
	line, indent := lead, width(lead)
	for i, word := range strings.Fields(text) {
		if i > 0 && width(line)+1+width(word) > columns {
			p.Printf("%s\n", line)
			line = strings.Repeat(" ", indent)
		} else if i > 0 {
			line += " "
		}
		line += word
	}
	p.Printf("%s\n", line)
}

// Progress makes a bar that shows on a terminal only, and clears itself at its
// Finish. Its Add and Set may be called from several goroutines.
func Progress(w io.Writer, what string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(IsTerminal(w)),
		progressbar.OptionSetDescription(what), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}
