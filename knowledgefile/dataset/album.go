package dataset

import (
	"bytes"
	"cmp"
	"image"
	"io"
	"math"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// An album is an input of pictures.
type album struct {
	*origin
	source pictureSource
}

// A pictureSource is a directory, an IDX file or one picture.
type pictureSource interface {
	// read returns the vectors that shrink makes of each picture. For queries, known holds the
	// labels that were learned; for examples it is nil.
	read(known categories, shrink shrinker) (*pictures, error)
}

// A shrinker averages a picture for each context, and joins the vectors. Each goroutine needs its own clone.
type shrinker []averager

func (s shrinker) clone() shrinker {
	twin := make(shrinker, len(s))
	for i := range s {
		twin[i].size = s[i].size
	}
	return twin
}

func (s shrinker) vectors(img *image.Gray) (joined []byte) {
	for i := range s {
		joined = s[i].appendAverage(slices.Grow(joined, s[i].size.Width*s[i].size.Height), img)
	}
	return joined
}

type pictures struct {
	vectors [][]byte
	files   []string     // nil for an IDX file
	labels  *labelColumn // nil if they have none
}

func (a *album) examples(k *knowledgefile.Knowledge, ncr uint8) (*Set, *labelColumn, error) {
	context, err := a.contextToLearn(k, ncr)
	if err != nil {
		return nil, nil, err
	}
	if a.options.Window.Rows > 0 || a.options.Scale.Kind != ScaleAuto {
		return nil, nil, a.errorf("it holds pictures, and --window and --scale are for tables")
	}
	sets, labels, err := a.read(nil, context)
	if err != nil {
		return nil, nil, err
	}
	return sets[0], labels, nil
}

func (a *album) contextToLearn(k *knowledgefile.Knowledge, ncr uint8) (knowledgefile.Context, error) {
	if slices.Contains(k.NCRs(), ncr) {
		return a.learned(k, ncr)
	}
	part := a.options.Part
	side := int(math.Sqrt(float64(part.Length)))
	size := cmp.Or(a.options.Size, knowledgefile.Size{Width: side, Height: side})
	context := knowledgefile.Context{NCR: ncr, Length: size.Width * size.Height, Recipe: knowledgefile.Recipe{Picture: size}}
	if min(size.Width, size.Height) < 1 || context.Length > part.Length {
		return context, a.errorf("a picture of %v has %d pixels, and a %s neuron holds 1 to %d; choose a --size such as %[5]dx%[5]d", size, context.Length, part.Name, part.Length, side)
	}
	return context, nil
}

func (a *album) learned(k *knowledgefile.Knowledge, ncr uint8) (knowledgefile.Context, error) {
	switch context := k.Context(ncr); {
	case context == nil:
		return knowledgefile.Context{}, a.errorf("the knowledge does not say to what size pictures are averaged; %s", useOwnFormat)
	case context.Recipe.Picture == knowledgefile.Size{}:
		return *context, a.errorf("the neurons of %s learned a table, not pictures", registers.DescribeContext(ncr))
	default:
		return *context, nil
	}
}

func (a *album) queries(k *knowledgefile.Knowledge, ncrs []uint8) (_ []*Set, _ *labelColumn, err error) {
	contexts := make([]knowledgefile.Context, len(ncrs))
	for i, ncr := range ncrs {
		contexts[i], err = a.learned(k, ncr)
		if err != nil {
			return nil, nil, err
		}
	}
	return a.read(knownLabels(k), contexts...)
}

// read decodes each picture once, and averages it for each context.
func (a *album) read(known categories, contexts ...knowledgefile.Context) ([]*Set, *labelColumn, error) {
	if o := a.options; len(o.Features)+len(o.Ignore) > 0 {
		return nil, nil, a.errorf("it holds pictures, and --features and --ignore are for tables")
	}
	shrink := make(shrinker, len(contexts))
	for i, c := range contexts {
		shrink[i].size = c.Recipe.Picture
	}
	all, err := a.source.read(known, shrink)
	if err != nil {
		return nil, nil, err
	}
	var sets []*Set
	for _, c := range contexts {
		s := &Set{Context: c, rows: len(all.vectors), vectors: make([][]byte, len(all.vectors)), pictures: true, files: all.files}
		for i, joined := range all.vectors {
			s.vectors[i], all.vectors[i] = joined[:c.Length:c.Length], joined[c.Length:]
		}
		sets = append(sets, s)
	}
	a.noteBlanks(sets[0])
	return sets, all.labels, nil
}

// noteBlanks points out files in which nothing is left to see, such as a white drawing on a transparent ground.
func (a *album) noteBlanks(s *Set) {
	var blanks []string
	white := bytes.Repeat([]byte{math.MaxUint8}, s.Context.Length)
	for i, file := range s.files {
		if bytes.Equal(s.Vector(i), white) {
			blanks = append(blanks, file)
		}
	}
	if len(blanks) > 0 {
		a.notef("%s came out all white, such as %s; what is transparent counts as white", phrase.Plural(len(blanks), "picture"), blanks[0])
	}
}

// checkLabels accepts any label. A directory has checked its own.
func (*album) checkLabels(*labelColumn, *knowledgefile.Knowledge) error { return nil }

type onePicture struct {
	*origin
	content io.Reader
}

func (p *onePicture) read(known categories, shrink shrinker) (*pictures, error) {
	if known == nil && !p.options.NoLabel || p.options.Label != "" {
		return nil, p.errorf("one picture has no label; name a directory that holds a directory of pictures for each label")
	}
	img, err := ReadImage(p.content)
	if err != nil {
		return nil, p.errorf("%w", err)
	}
	return &pictures{vectors: [][]byte{shrink.vectors(img)}, files: []string{p.name}}, nil
}
