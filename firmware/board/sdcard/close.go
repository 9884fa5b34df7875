package sdcard

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

// write stores a block from the firmware. A file counts as removed only if its entry is seen being
// marked free here, since its mere absence at the end could be damage.
func (v *volume) write(number uint32, data *block) {
	if *data == *v.image.block(number) {
		return
	}
	for _, o := range v.entriesIn[number] {
		raw := data[o.offset:]
		o.deleted = o.deleted || raw[0] == freeEntry && bytes.Equal(raw[1:11], o.shortName[1:])
	}
	v.written[number] = true
	v.image.set(number, data)
}

// Close writes what the firmware created, changed or removed to the directory, each file whole or
// not at all. As on a real card, a file that is still open holds what was last flushed. A file that is
// damaged on the card is named in the error and not written, and then nothing is removed.
func (c *Card) Close() error {
	v := c.volume
	if len(v.written) == 0 {
		return nil
	}
	err := v.writeBack()
	clear(v.written)
	if err != nil {
		return fmt.Errorf("the SD card was not wholly written back to %s: %w", v.directory, err)
	}
	return nil
}

// Emptied lists the files that [Card.Close] kept as they were, because the card's copy had become
// empty. That is what a save leaves if it is cut short, or if its file is never closed.
func (c *Card) Emptied() []string { return c.volume.emptied }

// A writeBack is the state of [Card.Close].
type writeBack struct {
	*volume
	directories map[string]string // the names of those that are in place, by key
	problems    []error
}

func (v *volume) writeBack() error {
	if readLayout(v.image) != v.layout {
		return errors.New("the firmware formatted it or overwrote its boot sector, so the directory is left as it was")
	}
	entries, rootIsSound := v.layout.list(v.image)
	w := &writeBack{volume: v, directories: map[string]string{".": "."}}
	if !rootIsSound {
		w.note(errors.New("the card's root directory is damaged"))
	}
	// Removals wait for the writes, so that a renamed file is never lost. What takes
	// the name of a removed thing of the other kind must wait for them in turn.
	var waiting []*entry
	isWaiting, remaining := map[string]bool{}, maps.Clone(v.originals)
	for _, e := range entries {
		if o := v.originals[key(e.path)]; isWaiting[e.parentKey()] || o != nil && o.isDirectory != e.isDirectory {
			waiting, isWaiting[key(e.path)] = append(waiting, e), true
			if e.damaged {
				w.note(fmt.Errorf("%q is damaged on the card", e.path))
			}
			continue
		}
		delete(remaining, key(e.path))
		w.note(w.put(e, v.originals[key(e.path)]))
	}
	if len(w.problems) > 0 {
		return errors.Join(w.problems...)
	}
	for _, o := range remaining {
		// A rename may rewrite the entry in place.
		o.deleted = o.deleted || o.first != 0 && slices.ContainsFunc(entries, func(e *entry) bool { return w.isUntouched(e, o) })
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(remaining))) {
		w.note(w.remove(remaining[key]))
	}
	for _, e := range waiting {
		w.note(w.put(e, nil))
	}
	return errors.Join(w.problems...)
}

func (w *writeBack) note(err error) {
	const mostListed = 5
	if err != nil && len(w.problems) < mostListed {
		w.problems = append(w.problems, err)
	}
}

// isUntouched reports whether an entry has an original's clusters, size and data, whatever became of the FAT.
func (w *writeBack) isUntouched(e *entry, o *original) bool {
	return !o.deleted && e.isDirectory == o.isDirectory && e.first == o.first && e.size == o.size &&
		(o.isDirectory || !slices.ContainsFunc(o.blocks, func(number uint32) bool { return w.written[number] }))
}

// put writes an entry to the directory. Its original is nil if it is new.
func (w *writeBack) put(e *entry, o *original) error {
	parent, hasParent := w.directories[e.parentKey()]
	switch {
	case o != nil && !o.isDirectory && w.isUntouched(e, o):
		return nil
	case e.damaged:
		return fmt.Errorf("%q is damaged on the card", e.path)
	case !hasParent:
		return nil // The directory's own problem has been noted.
	}
	name := path.Join(parent, path.Base(e.path))
	if o != nil {
		name = o.name
	}
	var data []byte
	if !e.isDirectory {
		data = e.contents(w.image)
	}
	info, err := os.Lstat(w.hostPath(name))
	switch {
	case o != nil && !o.isDirectory && o.sum == sha256.Sum256(data):
		return nil
	case !filepath.IsLocal(name):
		return fmt.Errorf("%q is not a name that a file can have here", name)
	case err == nil && o == nil:
		return fmt.Errorf("%s was not on the card, and is kept in place of the firmware's", name)
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a link, and what it points to is not changed", name)
	case !e.isDirectory && o != nil && len(data) == 0:
		w.emptied = append(w.emptied, name)
		return nil
	case !e.isDirectory:
		return atomicfile.Write(w.hostPath(name), func(file io.Writer) error {
			_, err := file.Write(data)
			return err
		})
	case o == nil:
		if err := os.Mkdir(w.hostPath(name), 0o777); err != nil {
			return err
		}
	}
	w.directories[key(e.path)] = name
	return nil
}

// remove is for an original that is no longer on the card.
func (w *writeBack) remove(o *original) error {
	// A renamed directory takes its files along, with no mark on their own entries.
	marked := o
	for marked != nil && !marked.deleted {
		marked = w.originals[marked.parentKey()]
	}
	if marked == nil {
		return fmt.Errorf("%s vanished from the card without being removed, and is kept", o.name)
	}
	if kept, _ := os.ReadDir(w.hostPath(o.name)); len(kept) > 0 {
		return nil // It holds files that were not on the card.
	}
	if err := os.Remove(w.hostPath(o.name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
