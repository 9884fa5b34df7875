package sdcard

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/diskfs/go-diskfs/filesystem/fat32"
)

// The limits on the directory that a card is made from. The card itself holds 320 MiB, which is
// a little over the least that FAT32 allows with clusters of 4 KiB.
const (
	MaxBytes = 128 << 20
	MaxFiles = 1000 // directories included
)

const (
	cardBlocks     = 320 << 20 / blockSize
	partitionStart = 2048
)

// A volume is the image, and what is needed to tell later how the firmware changed it.
type volume struct {
	image     *image
	directory string
	layout    layout
	originals map[string]*original // by key
	// entriesIn lists the originals whose directory entries are in each block.
	entriesIn map[uint32][]*original
	written   map[uint32]bool // the blocks that the firmware changed
	leftOff   []string
	emptied   []string
	bytes     int64
}

// An original is a file or a directory that was put on the card.
type original struct {
	*entry
	name    string // in the user's directory, with slashes
	sum     [sha256.Size]byte
	deleted bool // the firmware has marked its directory entry as free
}

// key is the same for all the paths that FAT takes to be one.
func key(name string) string { return strings.ToUpper(name) }

// Open makes a card that holds a copy of a directory. See [Card.LeftOff] for what it omits.
func Open(directory string) (*Card, error) {
	v := &volume{image: &image{blocks: map[uint32]*block{}}, directory: directory, originals: map[string]*original{}, entriesIn: map[uint32][]*original{}, written: map[uint32]bool{}}
	if err := v.fill(); err != nil {
		return nil, fmt.Errorf("cannot make an SD card of %s: %w", directory, err)
	}
	return &Card{volume: v}, nil
}

// LeftOff lists what is in the directory and not on the card: special files, links to directories, and
// names that are not ASCII, that FAT forbids, or that differ from another only in case. Names that
// begin with a dot are left off too, and are not listed.
func (c *Card) LeftOff() []string { return c.volume.leftOff }

func (v *volume) fill() error {
	// The firmware's libraries look for a partition table first.
	var table block
	const partition, fat32WithLBA = 446, 0x0C
	table[partition+4], table[510], table[511] = fat32WithLBA, 0x55, 0xAA
	binary.LittleEndian.PutUint32(table[partition+8:], partitionStart)
	binary.LittleEndian.PutUint32(table[partition+12:], cardBlocks-partitionStart)
	v.image.set(0, &table)

	fat, err := fat32.Create(storage{image: v.image}, (cardBlocks-partitionStart)*blockSize, partitionStart*blockSize, blockSize, "NMSIM", true)
	if err != nil {
		return err
	}
	if err := v.copyDirectory(fat, "."); err != nil {
		return err
	}
	v.layout = readLayout(v.image)
	entries, _ := v.layout.list(v.image)
	for _, e := range entries {
		if o := v.originals[key(e.path)]; o != nil {
			o.entry = e
			v.mend(e)
			v.entriesIn[e.block] = append(v.entriesIn[e.block], o)
		}
	}
	for _, o := range v.originals {
		if o.entry == nil || o.damaged {
			return fmt.Errorf("%s cannot be stored under that name", o.name)
		}
	}
	return nil
}

// mend corrects two things that the library writes against the specification, and that fsck.fat rejects.
func (v *volume) mend(e *entry) {
	const firstClusterHigh, firstClusterLow = 20, 26
	zero := func(number, offset uint32, count int) {
		_, _ = v.image.WriteAt(make([]byte, count), int64(number)*blockSize+int64(offset))
	}
	switch {
	case e.isDirectory && e.parentKey() == ".":
		// In "..", the root is cluster 0.
		zero(e.blocks[0], entrySize+firstClusterLow, 2)
	case !e.isDirectory && e.size == 0:
		// An empty file has no cluster.
		zero(e.block, e.offset+firstClusterHigh, 2)
		zero(e.block, e.offset+firstClusterLow, 2)
		for fat := v.layout.fat; fat < v.layout.data; fat += v.layout.fatBlocks {
			zero(fat, 4*e.first, 4)
		}
		e.first, e.blocks = 0, nil
	}
}

var (
	// validName matches the long names of FAT that are ASCII. None holds a separator, or is "..".
	validName = regexp.MustCompile(`^[ !#-)+-.0-9;=@-[\]-{}~]*[!#-)+-\-0-9;=@-[\]-{}~]$`)
	shortName = regexp.MustCompile(`^[\w!#-)@^{}~-]{1,8}(\.[\w!#-)@^{}~-]{1,3})?$`)
)

func (v *volume) copyDirectory(fat *fat32.FileSystem, directory string) error {
	children, err := os.ReadDir(v.hostPath(directory))
	if err != nil {
		return err
	}
	// Short names go first, or the alias of a long one could take the place of one.
	rank := func(child os.DirEntry) int { return -len(shortName.FindStringIndex(child.Name())) }
	slices.SortStableFunc(children, func(a, b os.DirEntry) int { return cmp.Compare(rank(a), rank(b)) })
	for _, child := range children {
		name := path.Join(directory, child.Name())
		info, err := os.Stat(v.hostPath(name))
		switch {
		case child.Name()[0] == '.':
			continue
		case err != nil, !child.IsDir() && !info.Mode().IsRegular(), !validName.MatchString(child.Name()), child.Name()[0] == ' ', v.originals[key(name)] != nil:
			v.leftOff = append(v.leftOff, name)
			continue
		case len(v.originals) == MaxFiles:
			return fmt.Errorf("it holds more than the limit of %d files", MaxFiles)
		}
		o := &original{name: name}
		v.originals[key(name)] = o
		if child.IsDir() {
			err = fat.Mkdir("/" + name)
			if err == nil {
				err = v.copyDirectory(fat, name)
			}
		} else {
			err = v.copyFile(fat, o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *volume) copyFile(fat *fat32.FileSystem, o *original) error {
	source, err := os.Open(v.hostPath(o.name))
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes-v.bytes+1))
	if err != nil {
		return err
	}
	v.bytes += int64(len(data))
	if v.bytes > MaxBytes {
		return fmt.Errorf("it holds more than the limit of %d MiB", MaxBytes>>20)
	}
	o.sum = sha256.Sum256(data)
	file, err := fat.OpenFile("/"+o.name, os.O_CREATE|os.O_RDWR)
	if err == nil && len(data) > 0 {
		_, err = file.Write(data)
	}
	return err
}

func (v *volume) hostPath(name string) string {
	return filepath.Join(v.directory, filepath.FromSlash(name))
}
