package dataset

import (
	"cmp"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nmsim/nmsim/registers/cores"
	"github.com/nmsim/nmsim/registers/phrase"
)

// maxDecoders bounds the memory that large pictures take at one time.
const maxDecoders = 4

// A directory holds pictures at any depth. Each directory at its top is a label.
type directory struct {
	*origin
	files   []pictureFile
	folders []string // the names of the directories at the top
	strays  []string // the files that are not pictures, except hidden ones
}

type pictureFile struct {
	path  string
	label string // the directory at the top that holds it, if one does
	place int    // among the pictures of that label
}

func isPictureName(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".jpe", ".jfif"}, strings.ToLower(filepath.Ext(name)))
}

// isHidden reports whether a name is one of those that file managers and archivers leave behind.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"__macosx", "@eadir", "thumbs.db", "desktop.ini", "icon\r"}, strings.ToLower(name))
}

// PicturesIn lists the pictures that a directory holds at any depth, as far as it can be read.
func PicturesIn(path string) (paths []string) {
	d := &directory{}
	_ = d.list(path, "", nil)
	for _, file := range d.files {
		paths = append(paths, file.path)
	}
	return paths
}

// list adds the files below a directory, in order of name. It follows links, except to the directories above.
func (d *directory) list(parent, label string, above []fs.FileInfo) error {
	self, err := os.Stat(parent)
	if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(self, other) }) {
		return err
	}
	entries, err := os.ReadDir(parent)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if isHidden(entry.Name()) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		kind := entry.Type()
		if kind&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			kind = 0 // A broken link with a picture's name is reported when it is opened.
			if info, err := os.Stat(path); err == nil {
				kind = info.Mode()
			}
		}
		switch {
		case kind.IsDir():
			if label == "" {
				d.folders = append(d.folders, entry.Name())
			}
			if err := d.list(path, cmp.Or(label, entry.Name()), append(above, self)); err != nil {
				return err
			}
		case isPictureName(path) && kind.IsRegular():
			d.files = append(d.files, pictureFile{path: path, label: label})
		default:
			d.strays = append(d.strays, path)
		}
	}
	return nil
}

func (d *directory) read(known categories, shrink shrinker) (*pictures, error) {
	if d.options.Label != "" {
		return nil, d.errorf("the labels of pictures are the names of their directories, so --label has no use")
	}
	err := d.list(d.name, "", nil)
	if err != nil {
		return nil, err
	}
	labelled := !d.options.NoLabel && (known == nil || known.knowsAny(d.folders))
	switch {
	case len(d.files) == 0:
		return nil, d.emptyError(d.name)
	case known == nil && !labelled && len(d.folders) > 1 && slices.ContainsFunc(d.folders, func(name string) bool { return nameKey(name) == Normal }):
		return nil, d.errorf("it has other directories beside the normal one, and every picture would be learned as normal; name the one to learn")
	case labelled && known == nil:
		err = d.arrangeForLearning()
	case !labelled && !d.options.NoLabel && len(d.folders) > 0:
		d.notef("none of its directories is named for a label that was learned, so the answers are not scored")
	}
	if err != nil {
		return nil, err
	}
	if len(d.strays) > 0 {
		d.notef("skipped %s not named as a PNG or JPEG picture, such as %s", phrase.Plural(len(d.strays), "file"), d.strays[0])
	}
	all := &pictures{}
	for _, file := range d.files {
		all.files = append(all.files, file.path)
	}
	if labelled {
		all.labels, err = d.labels()
		if err != nil {
			return nil, err
		}
	}
	all.vectors, err = d.decode(shrink)
	return all, err
}

func (d *directory) emptyError(path string) error {
	inside := filepath.Clean(path) + string(filepath.Separator)
	if i := slices.IndexFunc(d.strays, func(stray string) bool { return strings.HasPrefix(stray, inside) }); i >= 0 {
		return fmt.Errorf("%s: the directory holds no PNG or JPEG picture, only other files such as %s", path, filepath.Base(d.strays[i]))
	}
	return fmt.Errorf("%s: the directory holds no PNG or JPEG picture", path)
}

// arrangeForLearning checks that each label has pictures, and makes the labels take turns. Taught
// one label after another, the first neurons would have no rivals to limit their fields.
func (d *directory) arrangeForLearning() error {
	if len(d.folders) == 0 {
		return d.errorf("it has no directories; put the pictures in one for each label, or learn them all as normal with --no-label")
	}
	counts := map[string]int{}
	for i := range d.files {
		file := &d.files[i]
		file.place = counts[file.label]
		counts[file.label]++
	}
	if err := d.checkFolders(); err != nil {
		return err
	}
	for _, folder := range d.folders {
		if counts[folder] == 0 {
			return d.emptyError(filepath.Join(d.name, folder))
		}
	}
	isLoose := func(file pictureFile) bool { return file.label == "" }
	if i := slices.IndexFunc(d.files, isLoose); i >= 0 {
		d.notef("skipped %s in no label's directory, such as %s", phrase.Plural(counts[""], "picture"), d.files[i].path)
	}
	d.files = slices.DeleteFunc(d.files, isLoose)
	slices.SortStableFunc(d.files, func(a, b pictureFile) int { return cmp.Compare(a.place, b.place) })
	return nil
}

var partitionName = regexp.MustCompile(`(?i)(^|[^a-z])(train|training|test|testing|val|valid|validation)([^a-z]|$)`)

// checkFolders refuses directories that are more likely the wrong level of a tree, or a slip, than labels.
func (d *directory) checkFolders() error {
	inner, spellings := map[string]bool{}, map[string]string{}
	for _, file := range d.files {
		inner[filepath.Dir(file.path)] = true
	}
	switch {
	case d.options.ExactLabels:
		return nil
	case count(d.folders, partitionName.MatchString) > 1:
		return d.errorf("its directories seem to divide the pictures for testing, not to be labels; name the one to learn, or keep them with --exact-labels")
	case len(d.folders) == 1 && len(inner) > 1 && !inner[filepath.Join(d.name, d.folders[0])] && !inner[filepath.Clean(d.name)]:
		return d.errorf("its one directory holds others, which seem to be the labels; learn %s, or keep it with --exact-labels", filepath.Join(d.name, d.folders[0]))
	}
	for _, folder := range d.folders {
		if other, taken := spellings[lookalikeKey(folder)]; taken {
			return d.errorf("the labels %s and %s are almost alike; join them, or keep them apart with --exact-labels", quote(other), quote(folder))
		}
		spellings[lookalikeKey(folder)] = folder
	}
	return nil
}

// labels returns nil if no picture lies in a label's directory.
func (d *directory) labels() (*labelColumn, error) {
	labels := newLabelColumn(d.name)
	for _, file := range d.files {
		if file.label == "" {
			labels.rows = append(labels.rows, unlabelled)
			continue
		}
		if !utf8.ValidString(file.label) || strings.TrimSpace(file.label) == "" {
			return nil, d.errorf("the directory %q cannot be a label, since its name is blank or not UTF-8", file.label)
		}
		if err := labels.add(file.label, 0); err != nil {
			return nil, d.errorf("%w", err)
		}
	}
	if len(labels.texts) == 0 {
		return nil, nil
	}
	return labels, nil
}

// decode reads the pictures on several cores. Of those that cannot be read, it always reports the first.
func (d *directory) decode(shrink shrinker) ([][]byte, error) {
	shrinkers := sync.Pool{New: func() any { return new(shrink.clone()) }}
	progress := func(done, total int) { d.options.Progress(int64(done), int64(total)) }
	return cores.Collect(len(d.files), maxDecoders, progress, func(i int) ([]byte, error) {
		img, err := loadImage(d.files[i].path)
		if err != nil {
			return nil, err
		}
		own := shrinkers.Get().(*shrinker)
		defer shrinkers.Put(own)
		return own.vectors(img), nil
	})
}

func loadImage(path string) (*image.Gray, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	img, err := ReadImage(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return img, nil
}
