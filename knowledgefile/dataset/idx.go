package dataset

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
	"github.com/nmsim/nmsim/registers"
)

// An IDX file begins with two zeros, the type of its values and the number of its dimensions. The size of
// each dimension follows, in 4 bytes with the highest first, and then the values. MNIST's pictures
// have three dimensions: count, height and width. Their labels are in another file, which has one.
const (
	idxBytes    = 0x08
	idxLastType = 0x0E
)

func isIDX(start []byte) bool {
	return len(start) >= 4 && start[0] == 0 && start[1] == 0 && start[2] >= idxBytes && start[2] <= idxLastType
}

type idxFile struct {
	*origin
	content io.Reader
}

// readIDXHeader returns the sizes of a file of bytes that must have so many dimensions.
func readIDXHeader(r io.Reader, dimensions byte, what string) ([]uint32, error) {
	magic, sizes := make([]byte, 4), make([]uint32, dimensions)
	_, err := io.ReadFull(r, magic)
	switch {
	case err != nil || !isIDX(magic):
		return nil, errors.New("it is not an IDX file")
	case magic[2] != idxBytes:
		return nil, fmt.Errorf("its IDX values are of type 0x%02X, and only unsigned bytes, 0x%02X, are read", magic[2], idxBytes)
	case magic[3] != dimensions:
		return nil, fmt.Errorf("it is not an IDX file of %s: the number of its dimensions is %d, not %d", what, magic[3], dimensions)
	case binary.Read(r, binary.BigEndian, sizes) != nil:
		return nil, errors.New("its IDX header is cut off")
	case sizes[0] < 1 || sizes[0] > registers.MaxNeurons:
		return nil, fmt.Errorf("it has %d %s, and a file may have 1 to %d", sizes[0], what, registers.MaxNeurons)
	}
	return sizes, nil
}

// idxBatchBytes is how much is read at a time, unless one item is larger.
const idxBatchBytes = 128 << 10

// eachIDXBatch reads that many items of a size, and then checks that the file ends. It gives them to visit
// in batches, on another goroutine, so that a gzip file is inflated meanwhile.
func eachIDXBatch(r io.Reader, count, size int, visit func(items []byte) error) error {
	perBatch := min(count, max(1, idxBatchBytes/size))
	batch, spare := make([]byte, perBatch*size), make([]byte, perBatch*size)
	var visitor errgroup.Group
	for done := 0; done < count; done += perBatch {
		items := batch[:min(perBatch, count-done)*size]
		n, err := io.ReadFull(r, items)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("it is cut off after %d of its %d items", done+n/size, count)
		}
		if err := cmp.Or(visitor.Wait(), err); err != nil {
			return err
		}
		visitor.Go(func() error { return visit(items) })
		batch, spare = spare, batch
	}
	if err := visitor.Wait(); err != nil {
		return err
	}
	// Only at its end is a gzip file's checksum tested.
	switch _, err := io.ReadFull(r, batch[:1]); {
	case err == nil:
		return fmt.Errorf("it goes on after its %d items", count)
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func (f *idxFile) read(known categories, shrink shrinker) (*pictures, error) {
	sizes, err := readIDXHeader(f.content, 3, "pictures")
	if err != nil {
		return nil, f.errorf("%w", err)
	}
	count, height, width := int(sizes[0]), int(sizes[1]), int(sizes[2])
	if err := checkPictureSize(width, height); err != nil {
		return nil, f.errorf("each picture in %w", err)
	}
	all := &pictures{}
	all.labels, err = f.labels(count, known == nil)
	if err != nil {
		return nil, err
	}
	img := &image.Gray{Stride: width, Rect: image.Rect(0, 0, width, height)}
	err = eachIDXBatch(f.content, count, width*height, func(items []byte) error {
		for img.Pix = range slices.Chunk(items, width*height) {
			all.vectors = append(all.vectors, shrink.vectors(img))
		}
		return nil
	})
	if err != nil {
		return nil, f.errorf("%w", err)
	}
	return all, nil
}

func (f *idxFile) labels(count int, required bool) (*labelColumn, error) {
	path := f.options.Label
	if path == "" {
		path = labelsBeside(f.name)
	}
	switch {
	case f.options.NoLabel, path == "" && !required:
		return nil, nil
	case path == "":
		return nil, f.errorf(`no file beside it has "labels" for "images" in its name; name the IDX file of its labels with --label, or say that there is none with --no-label`)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	labels := newLabelColumn(path)
	if err := readIDXLabels(file, count, labels); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return labels, nil
}

func readIDXLabels(r io.Reader, pictures int, into *labelColumn) error {
	content, _, err := textfile.Gunzip(r)
	if err != nil {
		return err
	}
	sizes, err := readIDXHeader(content, 1, "labels")
	if err != nil {
		return err
	}
	if int(sizes[0]) != pictures {
		return fmt.Errorf("it has %d labels for %d pictures", sizes[0], pictures)
	}
	return eachIDXBatch(content, pictures, 1, func(labels []byte) error {
		for _, label := range labels {
			if err := into.add(strconv.Itoa(int(label)), 0); err != nil {
				return err
			}
		}
		return nil
	})
}

// labelsBeside finds train-labels-idx1-ubyte, gzipped or not, for train-images-idx3-ubyte. With no such file it returns "".
func labelsBeside(path string) string {
	parent, name := filepath.Split(path)
	if !strings.Contains(name, "images") {
		return ""
	}
	plain := parent + strings.NewReplacer("images", "labels", "idx3", "idx1").Replace(strings.TrimSuffix(name, ".gz"))
	// Some archivers unpack t10k-images-idx3-ubyte.gz with a period for its second hyphen.
	respelt := parent + strings.NewReplacer(".idx", "-idx", "-idx", ".idx").Replace(filepath.Base(plain))
	for _, candidate := range []string{plain, plain + ".gz", respelt, respelt + ".gz"} {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() {
			return candidate
		}
	}
	return ""
}
