package sdcard

import (
	"bytes"
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"unicode/utf16"
)

// This file reads the volume back, by Microsoft's FAT specification. The library that made it is not
// trusted with what firmware has left: it follows a looped chain for ever, and gives a deleted file's
// long name to the next file.

// A layout is the geometry that the boot sector gives, in blocks from the start of the card.
type layout struct {
	fat, fatBlocks, data, clusterBlocks uint32
	root, clusterLimit                  uint32
}

func readLayout(m *image) layout {
	boot := m.block(partitionStart)
	l := layout{fatBlocks: binary.LittleEndian.Uint32(boot[36:]), clusterBlocks: uint32(boot[13]), root: binary.LittleEndian.Uint32(boot[44:])}
	l.fat = partitionStart + uint32(binary.LittleEndian.Uint16(boot[14:]))
	l.data = l.fat + uint32(boot[16])*l.fatBlocks
	l.clusterLimit = 2 + (cardBlocks-l.data)/max(l.clusterBlocks, 1)
	return l
}

// An entry is a file or a directory on the card.
type entry struct {
	path        string
	isDirectory bool
	first, size uint32   // its first cluster, and its bytes
	blocks      []uint32 // of all its clusters
	// damaged is set if its chain is broken, too short or shared, or its name is not valid or not its own.
	damaged bool

	block, offset uint32 // where its directory entry is
	shortName     [11]byte
}

const (
	entrySize = 32
	freeEntry = 0xE5
	// The attributes.
	volumeLabel, subdirectory, longNamePart = 0x08, 0x10, 0x0F
)

type lister struct {
	layout
	image   *image
	owners  map[uint32]*entry // of clusters
	byKey   map[string]*entry
	entries []*entry
}

// list returns every entry, each directory before what is in it. The root is not among them.
func (l layout) list(m *image) (entries []*entry, rootIsSound bool) {
	r := &lister{layout: l, image: m, owners: map[uint32]*entry{}, byKey: map[string]*entry{}}
	root := &entry{isDirectory: true, first: l.root}
	r.follow(root)
	r.readDirectory(root)
	return r.entries, !root.damaged
}

func (r *lister) follow(e *entry) {
	const endOfChain, clusterBits = 0x0FFFFFF8, 0x0FFFFFFF
	if e.first == 0 && e.size == 0 && !e.isDirectory {
		return
	}
	for cluster := e.first; cluster < endOfChain; {
		if owner := r.owners[cluster]; owner != nil {
			owner.damaged, e.damaged = true, true
			return
		}
		if cluster < 2 || cluster >= r.clusterLimit {
			// A chain may be cut off past the file's end, if the run ended while it grew.
			e.damaged = e.isDirectory
			break
		}
		r.owners[cluster] = e
		for i := range r.clusterBlocks {
			e.blocks = append(e.blocks, r.data+(cluster-2)*r.clusterBlocks+i)
		}
		cluster = binary.LittleEndian.Uint32(r.image.block(r.fat + cluster/(blockSize/4))[cluster%(blockSize/4)*4:]) & clusterBits
	}
	e.damaged = e.damaged || len(e.blocks)*blockSize < int(e.size)
}

func (r *lister) readDirectory(directory *entry) {
	var long longName
	for _, number := range directory.blocks {
		for offset := uint32(0); offset < blockSize; offset += entrySize {
			switch raw := r.image.block(number)[offset:][:entrySize]; {
			case raw[0] == 0:
				return
			case raw[0] != freeEntry && raw[11]&0x3F == longNamePart:
				long.add(raw)
				continue
			case raw[0] != freeEntry && raw[0] != '.' && raw[11]&volumeLabel == 0:
				r.add(directory, long.of(raw), raw, number, offset)
			}
			long = longName{}
		}
	}
}

func (r *lister) add(directory *entry, name string, raw []byte, block, offset uint32) {
	const longestPath = 1024
	e := &entry{
		path: directory.path + name, isDirectory: raw[11]&subdirectory != 0, size: binary.LittleEndian.Uint32(raw[28:]),
		first: uint32(binary.LittleEndian.Uint16(raw[20:]))<<16 | uint32(binary.LittleEndian.Uint16(raw[26:])),
		block: block, offset: offset, shortName: [11]byte(raw),
	}
	if directory.path != "" {
		e.path = directory.path + "/" + name
	}
	r.entries = append(r.entries, e)
	r.follow(e)
	if twin := r.byKey[key(e.path)]; twin != nil {
		twin.damaged, e.damaged = true, true
	}
	r.byKey[key(e.path)] = e
	e.damaged = e.damaged || !validName.MatchString(name) || len(e.path) > longestPath
	if e.isDirectory && !e.damaged {
		r.readDirectory(e)
	}
}

func (e *entry) parentKey() string { return key(path.Dir(e.path)) }

func (e *entry) contents(m *image) []byte {
	data := make([]byte, 0, int(e.size)+blockSize)
	for _, number := range e.blocks[:(int(e.size)+blockSize-1)/blockSize] {
		data = append(data, m.block(number)[:]...)
	}
	return data[:e.size]
}

// A longName gathers the parts that come before a short entry, the last part first.
type longName struct {
	units           []uint16
	order, checksum byte
}

func (n *longName) add(raw []byte) {
	const lastPart = 0x40
	if raw[0]&lastPart != 0 {
		*n = longName{order: raw[0]&^lastPart + 1, checksum: raw[13]}
	}
	if raw[0]&^lastPart != n.order-1 || raw[13] != n.checksum {
		*n = longName{}
		return
	}
	var units []uint16
	for pair := range slices.Chunk(slices.Concat(raw[1:11], raw[14:26], raw[28:32]), 2) {
		units = append(units, binary.LittleEndian.Uint16(pair))
	}
	n.units, n.order = append(units, n.units...), n.order-1
}

// of returns a short entry's name. Arduino's SD library knows no long names, and leaves a removed
// file's behind, so one counts only if its checksum is that of the short name.
func (n *longName) of(raw []byte) string {
	var checksum byte
	for _, b := range raw[:11] {
		checksum = checksum<<7 + checksum>>1 + b
	}
	if n.order == 1 && n.checksum == checksum {
		name, _, _ := strings.Cut(string(utf16.Decode(n.units)), "\x00")
		return name
	}
	part := func(text []byte, lowerCase byte) string {
		if raw[12]&lowerCase != 0 {
			text = bytes.ToLower(text)
		}
		return strings.TrimRight(string(text), " ")
	}
	return strings.TrimSuffix(part(raw[:8], 0x08)+"."+part(raw[8:11], 0x10), ".")
}
