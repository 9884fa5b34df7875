package dataset

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/textfile"
	"github.com/nmsim/nmsim/registers"
)

// An origin is a file or directory that is being read, with its options and what there is to say about it.
type origin struct {
	name    string
	options Options
	notes   []string // for Set.Notes
}

// An input is a table, or pictures. Its labels are nil if it has none.
type input interface {
	examples(k *knowledgefile.Knowledge, ncr uint8) (*Set, *labelColumn, error)
	queries(k *knowledgefile.Knowledge, ncrs []uint8) ([]*Set, *labelColumn, error)
	checkLabels(*labelColumn, *knowledgefile.Knowledge) error
}

func newOrigin(name string, k *knowledgefile.Knowledge, o Options) *origin {
	part, _ := k.Chain()
	o.Part = cmp.Or(o.Part, part)
	if o.Progress == nil {
		o.Progress = func(int64, int64) {}
	}
	return &origin{name: name, options: o}
}

func (o *origin) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", o.name, fmt.Errorf(format, args...))
}

func (o *origin) notef(format string, args ...any) {
	if note := o.name + ": " + fmt.Sprintf(format, args...); !slices.Contains(o.notes, note) {
		o.notes = append(o.notes, note)
	}
}

// useOwnFormat ends a message about a knowledge that has lost how its vectors were made.
const useOwnFormat = "only .nmk and .json keep that, so use the one that learn wrote"

// followRecipe completes the options for examples. Those for a context that has neurons must agree with its recipe.
func (o *origin) followRecipe(k *knowledgefile.Knowledge, ncr uint8) error {
	given := &o.options
	if slices.Contains(k.NCRs(), ncr) {
		learned := cmp.Or(k.Context(ncr), &knowledgefile.Context{})
		recipe, conflict := learned.Recipe, ""
		switch {
		case given.NoLabel && !recipe.Novelty:
			conflict = "--no-label"
		case given.Label != "" && recipe.Novelty:
			conflict = "--label"
		case given.Window.Rows != 0 && given.Window.Rows != recipe.Window.Rows:
			conflict = "--window"
		case given.Size != (knowledgefile.Size{}) && given.Size != recipe.Picture:
			conflict = "--size"
		case !given.Scale.couldGive(learned.Scaling):
			conflict = "--scale"
		}
		if conflict != "" && k.Context(ncr) == nil {
			return o.errorf("%s may not agree with how the neurons were learned; %s, or choose another --context", conflict, useOwnFormat)
		}
		if conflict != "" {
			return o.errorf("%s does not agree with how the neurons of %s were learned; leave it out, or choose another --context", conflict, registers.DescribeContext(ncr))
		}
		given.NoLabel = recipe.Novelty
		given.Window = knowledgefile.Window{Rows: recipe.Window.Rows, Step: cmp.Or(given.Window.Step, recipe.Window.Step)}
	}
	switch w := given.Window; {
	case w == knowledgefile.Window{}:
	case w.Rows < 1 || w.Step < 0:
		return o.errorf("--step goes with --window, and both count rows from 1")
	default:
		given.Window.Step = max(1, w.Step)
	}
	return nil
}

// pictureMark matches the first bytes, in hexadecimal, of a PNG or JPEG file, and of the pictures that are
// then refused: BMP, GIF, TIFF in either byte order, WebP, and HEIC or AVIF.
var pictureMark = regexp.MustCompile(`^(89504e47|ffd8ff|424d.{8}0{8}|474946383[79]61|49492a00|4d4d002a|52494646.{8}57454250|0000.{4}66747970)`)

// open tells the kind of input by its first bytes.
func (o *origin) open(r io.Reader) (input, error) {
	if file, ok := r.(fs.File); ok {
		info, err := file.Stat()
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			return &album{o, &directory{origin: o}}, nil
		case info.Mode().IsRegular():
			r = &countingReader{Reader: r, size: info.Size(), report: o.options.Progress}
		}
	}
	content, _, err := textfile.Gunzip(r)
	if err != nil {
		return nil, o.errorf("%w", err)
	}
	if _, err := content.Peek(4); err != nil && !errors.Is(err, io.EOF) {
		return nil, o.errorf("%w", err)
	}
	switch start, _ := content.Peek(min(16, content.Buffered())); {
	case isIDX(start):
		return &album{o, &idxFile{origin: o, content: content}}, nil
	case pictureMark.MatchString(hex.EncodeToString(start)), isPictureName(o.name):
		return &album{o, &onePicture{o, content}}, nil
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, o.errorf(`it is a workbook or a ZIP archive; save it as "CSV UTF-8", or unpack it`)
	}
	return openTable(o, content)
}

type countingReader struct {
	io.Reader
	done, size int64
	report     func(done, total int64)
}

func (r *countingReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	r.done += int64(n)
	r.report(r.done, r.size)
	return n, err
}
