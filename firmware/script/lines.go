package script

import (
	"bufio"
	"bytes"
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
	return eachBlock(text, func(block []byte) error {
		for len(block) > 0 {
			line := firstLine(block)
			if err := visit(line); err != nil {
				return err
			}
			block = block[len(line):]
		}
		return nil
	})
}

// eachBlock visits the text in blocks of whole lines, as they arrive.
func eachBlock(text io.Reader, visit func(block []byte) error) error {
	blocks := bufio.NewScanner(text)
	blocks.Buffer(make([]byte, readSize), MaxLine+len("\r\n"))
	blocks.Split(scanBlocks)
	for blocks.Scan() {
		if err := visit(blocks.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(blocks.Err(), bufio.ErrTooLong) {
		return errLineTooLong
	}
	return blocks.Err()
}

func scanBlocks(data []byte, atEOF bool) (advance int, block []byte, err error) {
	first, _, _ := textfile.ScanLines(data, atEOF)
	if first == 0 {
		return 0, nil, nil
	}
	// A CR at the very end may be half of a CRLF.
	end := max(first, bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n")+1)
	return end, data[:end], nil
}

// firstLine returns a block's first line, with its ending.
func firstLine(block []byte) []byte {
	_, line, _ := textfile.ScanLines(block, true)
	return line
}

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d bytes; is this a script?", MaxLine)
