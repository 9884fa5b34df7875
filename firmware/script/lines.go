package script

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

const readSize = 1 << 16

// EachLine visits each line of a script, in any of the encodings that a script may have.
func EachLine(text io.Reader, visit func(line []byte) error) error {
	return eachLine(textfile.NewReader(text), func(line []byte) error { return visit(textfile.TrimEnding(line)) })
}

// eachLine visits each line with its ending, which is LF, CRLF or CR.
func eachLine(text io.Reader, visit func(line []byte) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, readSize), MaxLine+len("\r\n"))
	lines.Split(textfile.ScanLines)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLineTooLong
	}
	return lines.Err()
}

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d bytes; is this a script?", MaxLine)
