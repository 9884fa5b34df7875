package knowledgefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
)

// A Format is one kind of knowledge file.
type Format struct {
	Extension string // in lower case, with its dot
	Summary   string

	keeps   content
	streams bool                            // read gives its neurons to the source's sink, and is fast enough to be repeated
	read    func(*source, *Knowledge) error // nil if it is only written
	check   func(*Knowledge, options) error // nil if it takes any valid knowledge
	write   func(*bufio.Writer, *Knowledge, options) error
}

// content is a set of the parts of a description that a format can store.
type content uint8

const (
	keepsGCR content = 1 << iota
	keepsFields
	keepsNames
	keepsContexts
	keepsColumns
	keepsProject
	keepsAll = 1<<iota - 1
)

// Formats lists every format, our own first.
func Formats() []Format {
	return []Format{
		{".nmk", "nmsim's own", keepsAll, true, readNMK, nil, writeNMK},
		{".json", "for people and diffs", keepsAll, false, readJSON, nil, writeJSON},
		{".knf", "General Vision's and nepes's", 0, true, readKNF, checkKNF, writeKNF},
		{".csp", "CogniSight project", keepsFields | keepsProject, true, readCSP, nil, writeCSP},
		{".dat", "Intel Curie's NeurData.dat", 0, true, readDAT, checkDAT, writeDAT},
		{".h", "C array", keepsAll &^ (keepsColumns | keepsProject), false, nil, nil, writeHeader},
		{".nms", "register script", keepsGCR | keepsFields, false, nil, checkScript, writeScript},
	}
}

// FormatOf picks the format by a file name's extension, in any letter case.
func FormatOf(name string) (Format, error) {
	var known []string
	for _, f := range Formats() {
		if strings.EqualFold(filepath.Ext(name), f.Extension) {
			return f, nil
		}
		known = append(known, f.Extension)
	}
	return Format{}, fmt.Errorf("%s: the extension picks a knowledge file's format; use one of %s", name, strings.Join(known, ", "))
}

// Readable reports whether the format is read as well as written.
func (f Format) Readable() bool { return f.read != nil }

// HasWords reports whether [WordSize] matters to the format.
func (f Format) HasWords() bool { return f.Extension == ".knf" || f.Extension == ".csp" }

// Cautions returns warnings about where the makers' own code would misread k in this format.
func (f Format) Cautions(k *Knowledge) []string {
	if f.Extension == ".dat" {
		return cautionsForDAT(k)
	}
	return nil
}

// An Option changes how a file is written.
type Option func(*options)

type options struct{ wordSize int }

// WordSize writes a .knf or .csp for a host whose int has that many bytes: 2, the default, or 4.
func WordSize(bytes int) Option { return func(o *options) { o.wordSize = bytes } }

// Load reads the file at path, in the format of its extension.
func Load(path string) (*Knowledge, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	k, err := format.Read(file)
	return k, withPath(path, err)
}

// Save replaces the file at path atomically, in the format of its extension. Like [Format.Write],
// it returns what the format could not store.
func Save(path string, k *Knowledge, with ...Option) (dropped []string, err error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	err = atomicfile.Write(path, func(w io.Writer) (err error) {
		dropped, err = format.Write(w, k, with...)
		return err
	})
	return dropped, withPath(path, err)
}

// withPath adds the file's path to an error that does not already have it.
func withPath(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Read reads a whole file. A format with no GCR gets the first neuron's context,
// so that the neurons answer, and one with no MINIF and MAXIF gets a chip's defaults.
func (f Format) Read(r io.Reader) (*Knowledge, error) {
	if !f.Readable() {
		return nil, fmt.Errorf("a %s file is only written, not read", f.Extension)
	}
	k, err := f.decode(newSource(r, sizeOf(r), &sink{room: registers.MaxNeurons}))
	if err == nil {
		err = k.Validate()
	}
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (f Format) decode(s *source) (*Knowledge, error) {
	if _, err := s.Peek(1); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, err
	}
	k := New()
	if err := f.read(s, k); err != nil {
		return nil, err
	}
	if f.keeps&keepsGCR == 0 {
		k.useFirstNeuronsContext()
	}
	return k, nil
}

func (k *Knowledge) useFirstNeuronsContext() {
	if len(k.Records) > 0 {
		k.GCR = k.Records[0].NCR
	}
}

// Write writes a whole file. It returns what the format could not store, in phrases such as
// "the category names". If the file would change the neurons' answers, it writes nothing and returns an error.
func (f Format) Write(w io.Writer, k *Knowledge, with ...Option) (dropped []string, err error) {
	o := options{wordSize: 2}
	for _, option := range with {
		option(&o)
	}
	if o.wordSize != 2 && o.wordSize != 4 {
		return nil, fmt.Errorf("a word has 2 or 4 bytes, not %d", o.wordSize)
	}
	if err := k.Validate(); err != nil {
		return nil, err
	}
	if f.check != nil {
		if err := f.check(k, o); err != nil {
			return nil, err
		}
	}
	buffered := bufio.NewWriterSize(w, bufferSize)
	if err := cmp.Or(f.write(buffered, k, o), k.Err()); err != nil {
		return nil, err
	}
	return f.dropped(k), buffered.Flush()
}

func (f Format) dropped(k *Knowledge) (dropped []string) {
	lose := func(part content, present bool, what string) {
		if present && f.keeps&part == 0 {
			dropped = append(dropped, what)
		}
	}
	anyContext := func(has func(Context) bool) bool { return slices.ContainsFunc(k.Contexts, has) }
	lose(keepsNames, len(k.Names) > 0, "the category names")
	lose(keepsContexts, len(k.Contexts) > 0, "the vector length")
	lose(keepsContexts, anyContext(func(c Context) bool { return len(c.Features) > 0 }), "the feature names")
	lose(keepsContexts, anyContext(func(c Context) bool { return len(c.Scaling) > 0 }), "the scaling")
	lose(keepsColumns, anyContext(func(c Context) bool { return c.Recipe.Columns != nil }), "the choice of columns")
	lose(keepsContexts, anyContext(func(c Context) bool { return c.Recipe.Window != Window{} }), "the window and its step")
	lose(keepsContexts, anyContext(func(c Context) bool { return c.Recipe.Picture != Size{} }), "the size of the pictures")
	// A board starts from the default GCR, and Read from the first neuron's.
	lose(keepsGCR, k.GCR != registers.DefaultGCR || k.Len() > 0 && k.GCR != k.census().firstNCR, fmt.Sprintf("GCR %d", k.GCR))
	lose(keepsFields, k.MINIF != registers.DefaultMINIF, fmt.Sprintf("MINIF %d", k.MINIF))
	lose(keepsFields, k.MAXIF != registers.DefaultMAXIF, fmt.Sprintf("MAXIF %d", k.MAXIF))
	lose(keepsProject, len(k.Project) > 0, "the CogniSight settings")
	return dropped
}
