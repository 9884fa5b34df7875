package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

const maxLine = 1 << 20

// lines reads a file as encoding/csv needs it: in UTF-8, with each line ended by
// a line feed, and no spaces between a closing quote and its separator.
type lines struct {
	scanner *bufio.Scanner
	buffer  bytes.Buffer
}

func newLines(r io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(textfile.NewStrictReader(r))}
	l.scanner.Buffer(make([]byte, 1<<16), maxLine)
	l.scanner.Split(splitLines)
	return l
}

// splitLines returns each line without its ending. It refuses a NUL byte even before its line has ended.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = textfile.ScanLines(data, atEOF)
	if advance > 0 {
		data = line
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return 0, nil, errBinary
	}
	return advance, textfile.TrimEnding(line), err
}

var (
	errBinary  = errors.New("a NUL byte")
	quotedCell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("(?:[^"]|"")*")(?: +([,;\t|]|$))?`) })
)

func (l *lines) Read(into []byte) (int, error) {
	for l.buffer.Len() < len(into) && l.scanner.Err() == nil && l.scanner.Scan() {
		line := l.scanner.Bytes()
		if bytes.Contains(line, []byte(`" `)) {
			line = quotedCell().ReplaceAll(line, []byte("$1$2"))
		}
		l.buffer.Write(line)
		l.buffer.WriteByte('\n')
	}
	if err := l.scanner.Err(); err != nil {
		return 0, explainText(err)
	}
	return l.buffer.Read(into)
}

func explainText(err error) error {
	switch {
	case errors.Is(err, errBinary):
		return errors.New(`it holds a NUL byte, so it is not text; save it as "CSV UTF-8"`)
	case errors.Is(err, textfile.ErrNotUTF8):
		return errors.New(`it is not UTF-8 text; save it as "CSV UTF-8"`)
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("it has a line of more than %d MiB", maxLine>>20)
	}
	return err
}
