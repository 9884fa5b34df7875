package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// Gunzip returns what r holds, which it decompresses if it is gzipped. That need not be text.
func Gunzip(r io.Reader) (content *bufio.Reader, wasGzipped bool, err error) {
	content = bufio.NewReaderSize(r, bufferSize)
	start, err := content.Peek(2)
	if errors.Is(err, io.EOF) {
		// A terminal must not be asked again after the end of its input.
		return bufio.NewReader(bytes.NewReader(start)), false, nil
	}
	if string(start) != "\x1F\x8B" {
		return content, false, err
	}
	zipped, err := gzip.NewReader(content)
	return bufio.NewReaderSize(gzipReader{zipped}, bufferSize), true, explainGzip(err)
}

type gzipReader struct{ *gzip.Reader }

func (r gzipReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	return n, explainGzip(err)
}

// explainGzip does not wrap, or the end of a truncated stream could pass for the end of its content.
func explainGzip(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("the gzip file is damaged or cut off: %s", err.Error())
}
