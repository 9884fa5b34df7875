package dataset_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
)

func TestALongTableKeepsItsOrderAndItsFirstError(t *testing.T) {
	const rows = 60000
	table := []byte("high,low,label\n")
	for row := range rows {
		table = fmt.Appendf(table, "%d,%d,a\n", row>>8, row&0xFF)
	}
	read := func(more ...io.Reader) (*dataset.Set, error) {
		return dataset.ReadExamples("a.csv", io.MultiReader(bytes.NewReader(table), io.MultiReader(more...)), knowledgefile.New(), dataset.Options{})
	}
	set, err := read()
	if err != nil || set.Len() != rows {
		t.Fatalf("got %v", err)
	}
	for row := range rows {
		if v := set.Vector(row); int(v[0])<<8|int(v[1]) != row {
			t.Fatalf("row %d is %v", row, v)
		}
	}
	broken := errors.New("the disk failed")
	if _, err := read(iotest.ErrReader(broken)); !errors.Is(err, broken) {
		t.Errorf("a failed read gave %v", err)
	}
	if _, err := read(strings.NewReader("1,x,a\n"), bytes.NewReader(table), iotest.ErrReader(broken)); err == nil || !strings.Contains(err.Error(), "row 60002, column 2") {
		t.Errorf("a bad cell gave %v", err)
	}
}
