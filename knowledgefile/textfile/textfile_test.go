package textfile_test

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

func TestEachEncodingIsReadAndWrittenBack(t *testing.T) {
	for _, file := range []string{"é\n", "\xEF\xBB\xBFé\n", "\xFF\xFE\xE9\x00\n\x00", "\xFE\xFF\x00\xE9\x00\n"} {
		var copied strings.Builder
		original := bufio.NewReader(strings.NewReader(file))
		w := textfile.NewWriter(&copied, original)
		text, err := io.ReadAll(io.TeeReader(textfile.NewStrictReader(original), w))
		if err := errors.Join(err, w.Close()); err != nil || string(text) != "é\n" || copied.String() != file {
			t.Errorf("%q was read as %q and written as %q: %v", file, text, &copied, err)
		}
	}
}

func TestOnlyTheStrictReaderRefusesLatin1(t *testing.T) {
	if text, err := io.ReadAll(textfile.NewReader(strings.NewReader("caf\xE9s"))); err != nil || string(text) != "caf\xE9s" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := io.ReadAll(textfile.NewStrictReader(strings.NewReader("caf\xE9s"))); !errors.Is(err, textfile.ErrNotUTF8) {
		t.Errorf("got %v", err)
	}
}

func TestLinesKeepTheirEndingsHoweverTheTextArrives(t *testing.T) {
	want := []string{"a\n", "b\r\n", "c\r", "\r\n", strings.Repeat("d", 1023) + "\r\n", "e"}
	for _, deliver := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
		scanner := bufio.NewScanner(deliver(strings.NewReader(strings.Join(want, ""))))
		scanner.Split(textfile.ScanLines)
		var got []string
		for scanner.Scan() {
			got = append(got, scanner.Text())
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}
