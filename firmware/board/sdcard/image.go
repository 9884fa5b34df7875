package sdcard

import (
	"github.com/diskfs/go-diskfs/backend"
)

const blockSize = 512

type block [blockSize]byte

// An image is the card's memory. It keeps only the blocks that are not zero.
type image struct {
	// WritableFile is nil, since the FAT library calls only ReadAt and WriteAt.
	backend.WritableFile
	blocks map[uint32]*block
}

var zeroBlock block

// block returns a block for reading.
func (m *image) block(number uint32) *block {
	if b := m.blocks[number]; b != nil {
		return b
	}
	return &zeroBlock
}

func (m *image) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		n += copy(p[n:], m.block(uint32(at / blockSize))[at%blockSize:])
	}
	return n, nil
}

func (m *image) WriteAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		number := uint32(at / blockSize)
		changed := *m.block(number)
		n += copy(changed[at%blockSize:], p[n:])
		m.set(number, &changed)
	}
	return n, nil
}

func (m *image) set(number uint32, data *block) {
	switch old := m.blocks[number]; {
	case *data == zeroBlock:
		delete(m.blocks, number)
	case old != nil:
		*old = *data
	default:
		m.blocks[number] = new(*data)
	}
}

// storage presents an image as the FAT library wants it.
type storage struct {
	backend.Storage
	image *image
}

func (s storage) ReadAt(p []byte, offset int64) (int, error) { return s.image.ReadAt(p, offset) }
func (s storage) Writable() (backend.WritableFile, error)    { return s.image, nil }
