package vcd

import (
	"io"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// A Sample is the bound signals at one time, after all its changes. A bit is in at most one of the sets.
type Sample struct {
	Time                    uint64 // in ticks
	High, Unknown, Floating uint32 // 1, x and z
}

// A Reader follows chosen signals through a file, as bits of one word.
type Reader struct {
	Header
	scanner
	short  [256][]binding // by one-byte code
	long   map[string][]binding
	sample Sample
	timed  bool // a time has been read
	done   bool
	off    bool
}

type binding struct {
	shift int
	mask  uint32
}

// NewReader reads the header.
func NewReader(source io.Reader) (*Reader, error) {
	r := &Reader{long: map[string][]binding{}}
	r.source = textfile.NewReader(source)
	return r, r.read(&r.scanner)
}

// Bind has a variable appear in samples, shifted left and masked. It starts as x.
func (r *Reader) Bind(v *Variable, shift int, mask uint32) {
	b := binding{shift, mask}
	if len(v.Code) == 1 {
		r.short[v.Code[0]] = append(r.short[v.Code[0]], b)
	} else {
		r.long[v.Code] = append(r.long[v.Code], b)
	}
	r.sample.Unknown |= b.mask
}

// Err gives what stopped Next short of the end.
func (r *Reader) Err() error { return r.err }

// Off reports whether the last sample lies between a $dumpoff and its $dumpon.
func (r *Reader) Off() bool { return r.off }

// Unclosed reports whether the file's last line lacked its ending, as when it is cut off.
func (r *Reader) Unclosed() bool { return r.unclosed }

// Next gives the next time's sample, or false at the end.
func (r *Reader) Next() (Sample, bool) {
	for !r.done && r.err == nil {
		word := r.word()
		if len(word) == 0 {
			r.done = true
			return r.sample, r.err == nil
		}
		switch word[0] {
		case '#':
			if finished, moved := r.advance(word); moved {
				return finished, true
			}
		case 'b', 'B':
			digits := word[1:]
			if len(digits) > 2 && string(digits[:2]) == "0b" {
				// Writers in Python leave bin()'s prefix on.
				digits = digits[2:]
			}
			if len(digits) == 0 {
				// Icarus Verilog dumps an empty string so.
				digits = []byte{'x'}
			}
			if value, ok := parseBits(digits); !ok {
				r.refuse(word)
			} else {
				r.set(r.word(), value)
			}
		case 'r', 'R', 's', 'S':
			r.set(r.word(), Sample{Unknown: ^uint32(0)})
		case '$':
			r.keyword(string(word))
		default:
			if value, ok := parseBits(word[:1]); !ok {
				r.refuse(word)
			} else if len(word) == 1 {
				r.set(r.word(), value)
			} else {
				r.set(word[1:], value)
			}
		}
	}
	return Sample{}, false
}

func (r *Reader) keyword(word string) {
	switch word {
	case "$comment":
		_, _ = r.section(word) // the scanner keeps the error
	case "$dumpoff", "$dumpon":
		r.off = word == "$dumpoff"
	case "$dumpvars", "$dumpall", "$end":
	default:
		_ = r.fail("%s does not belong among the changes of value; is this two files in one?", quote([]byte(word)))
	}
}

func (r *Reader) refuse(word []byte) {
	if r.unclosed {
		_ = r.fail("the file is cut off at %s", quote(word))
	}
	_ = r.fail("%s is neither a time nor a change of value", quote(word))
}

func (r *Reader) advance(word []byte) (finished Sample, moved bool) {
	const mostDigits = 19
	var time uint64
	valid := len(word) > 1 && len(word) <= 1+mostDigits
	digits := word[1:]
	if eight, ok := eightDigits(digits); ok {
		time, digits = eight, digits[8:]
	}
	for _, digit := range digits {
		valid = valid && digit-'0' <= 9
		time = time*10 + uint64(digit-'0')
	}
	switch {
	case !valid, time < r.sample.Time && r.unclosed:
		r.refuse(word)
		return finished, false
	case time < r.sample.Time:
		_ = r.fail("time goes back from %d to %d", r.sample.Time, time)
		return finished, false
	}
	finished, moved = r.sample, r.timed && time > r.sample.Time
	r.sample.Time, r.timed = time, true
	return finished, moved
}

func (r *Reader) set(code []byte, value Sample) {
	var bindings []binding
	switch len(code) {
	case 0:
		_ = r.fail("the file is cut off: a value has no signal after it")
	case 1:
		bindings = r.short[code[0]]
	default:
		bindings = r.long[string(code)]
	}
	s := &r.sample
	for _, b := range bindings {
		s.High = s.High&^b.mask | value.High<<b.shift&b.mask
		s.Unknown = s.Unknown&^b.mask | value.Unknown<<b.shift&b.mask
		s.Floating = s.Floating&^b.mask | value.Floating<<b.shift&b.mask
	}
}

// The states of a bit, VHDL's too, as flags.
const (
	valid = 1 << iota
	high
	unknown
	floating
)

var states = func() (s [256]uint8) {
	for letters, state := range map[string]uint8{"0lL": 0, "1hH": high, "xXuUwW-": unknown, "zZ": floating} {
		for _, letter := range letters {
			s[letter] = valid | state
		}
	}
	return s
}()

// parseBits keeps the low 32 bits. A leading x or z extends to the left, and so does 0 for anything else.
func parseBits(bits []byte) (value Sample, ok bool) {
	if len(bits) == 0 {
		return value, false
	}
	if len(bits) == 16 {
		upper, isPlain := eightBits(bits)
		if lower, isPlainToo := eightBits(bits[8:]); isPlain && isPlainToo {
			return Sample{High: upper<<8 | lower}, true
		}
	}
	first, all := uint32(states[bits[0]]), uint32(valid)
	value.Unknown, value.Floating = -(first / unknown & 1), -(first / floating & 1)
	for _, letter := range bits {
		state := uint32(states[letter])
		all &= state
		value.High = value.High<<1 | state/high&1
		value.Unknown = value.Unknown<<1 | state/unknown&1
		value.Floating = value.Floating<<1 | state/floating&1
	}
	return value, all != 0
}
