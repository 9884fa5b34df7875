// Package textfile reads text as editors and spreadsheets save it: in UTF-8, or in
// UTF-16 with a byte-order mark, and with lines that end in LF, CRLF or CR.
package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotUTF8 is the error of a reader from [NewStrictReader] that meets text in another encoding.
var ErrNotUTF8 = encoding.ErrInvalidUTF8

const bufferSize = 1 << 16

// NewReader returns r's text in UTF-8, without its byte-order mark. Text with no mark passes unchanged.
func NewReader(r io.Reader) io.Reader { return newReader(r, withoutMark()) }

// NewStrictReader is like [NewReader], but fails with [ErrNotUTF8] at a byte that is not valid UTF-8.
func NewStrictReader(r io.Reader) io.Reader {
	return newReader(r, transform.Chain(withoutMark(), encoding.UTF8Validator))
}

func withoutMark() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

func newReader(r io.Reader, decoder transform.Transformer) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, bufferSize), decoder)
}

// NewWriter returns a writer that takes UTF-8, and writes it to w with the encoding and
// byte-order mark of original, which must not have been read yet. Close flushes it.
func NewWriter(w io.Writer, original *bufio.Reader) io.WriteCloser {
	start, _ := original.Peek(3)
	target := encoding.Nop
	switch {
	case bytes.HasPrefix(start, []byte("\xEF\xBB\xBF")):
		target = unicode.UTF8BOM
	case bytes.HasPrefix(start, []byte("\xFF\xFE")):
		target = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(start, []byte("\xFE\xFF")):
		target = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return transform.NewWriter(w, target.NewEncoder())
}

// ScanLines is a [bufio.SplitFunc] for lines that end in LF, CRLF or CR. Each line keeps its ending.
func ScanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	// Searching a window at a time keeps the search for LF short in a file that has only CRs.
	const window = 1024
	for from := 0; from < len(data); from += window {
		part := data[from:min(from+window, len(data))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			end = cr
			if rest := data[from+cr+1:]; len(rest) == 0 && !atEOF {
				return 0, nil, nil
			} else if len(rest) > 0 && rest[0] == '\n' {
				end++
			}
		}
		if end >= 0 {
			return from + end + 1, data[:from+end+1], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// TrimEnding returns a line without its ending.
func TrimEnding(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}
