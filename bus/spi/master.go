package spi

import (
	"encoding/binary"
	"slices"

	"github.com/nmsim/nmsim/registers"
)

// maxWords keeps a frame within what Linux's spidev takes by default.
const maxWords = (maxMessage - headerBytes) / 2

// A Conn transfers one frame, as periph.io's connections do.
type Conn interface {
	Tx(w, r []byte) error
}

// A Master is a [registers.Port] over a connection to a bridge, real or simulated.
type Master struct {
	conn       Conn
	mosi, miso []byte
	err        error
}

// NewMaster returns a master that uses c, which must be in mode 0 with 8 bits per word.
func NewMaster(c Conn) *Master { return &Master{conn: c} }

// Err returns the link's first failure.
func (m *Master) Err() error { return m.err }

// begin lays out a frame, and gives its words.
func (m *Master) begin(op registers.Op, a registers.Address, words int) []byte {
	m.mosi = AppendHeader(m.mosi[:0], op, a, words)
	m.mosi = append(m.mosi, make([]byte, 2*words)...)
	return m.mosi[headerBytes:]
}

// send returns the words that came back.
func (m *Master) send() []byte {
	m.miso = slices.Grow(m.miso[:0], len(m.mosi))[:len(m.mosi)]
	if m.err == nil {
		m.err = m.conn.Tx(m.mosi, m.miso)
	}
	if m.err != nil {
		fill(m.miso, undriven)
	}
	return m.miso[headerBytes:]
}

func (m *Master) Read(a registers.Address) uint16 {
	m.begin(registers.Read, a, 1)
	return binary.BigEndian.Uint16(m.send())
}

func (m *Master) Write(a registers.Address, value uint16) {
	binary.BigEndian.PutUint16(m.begin(registers.Write, a, 1), value)
	m.send()
}

// ReadBytes is part of [registers.Port].
func (m *Master) ReadBytes(a registers.Address, into []byte) {
	for part := range slices.Chunk(into, maxWords) {
		m.begin(registers.Read, a, len(part))
		words := m.send()
		for i := range part {
			part[i] = words[2*i+1]
		}
	}
}

// WriteBytes is part of [registers.Port].
func (m *Master) WriteBytes(a registers.Address, values []byte) {
	for part := range slices.Chunk(values, maxWords) {
		words := m.begin(registers.Write, a, len(part))
		for i, v := range part {
			words[2*i+1] = v
		}
		m.send()
	}
}
