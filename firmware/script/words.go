package script

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words takes a line apart.
type words struct {
	line []byte
	at   int
	last extent // of the word last taken
}

// An extent is where a word lies in its line.
type extent struct{ from, to int }

type class uint8

const (
	letter class = iota
	blank
	stop     // may end a statement
	relation // begins == or <=
	wide     // begins a character beyond ASCII
)

var classes = func() (c [256]class) {
	for b := utf8.RuneSelf; b < len(c); b++ {
		c[b] = wide
	}
	c[' '], c['\t'], c[','], c['\f'], c['\v'] = blank, blank, blank, blank, blank
	c[0x1A] = blank // DOS's end-of-file mark
	c['#'], c[';'], c['/'] = stop, stop, stop
	c['='], c['<'] = relation, relation
	return c
}()

// classAt returns the class of the character at i, and its size.
func (w *words) classAt(i int) (class, int) {
	c := classes[w.line[i]]
	switch {
	case c == wide:
		// Text pasted from a PDF or a web page brings spaces of its own.
		r, size := utf8.DecodeRune(w.line[i:])
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return blank, size
		}
		return letter, size
	case c == stop && w.line[i] == '/' && !bytes.HasPrefix(w.line[i:], []byte("//")):
		return letter, 1
	}
	return c, 1
}

func (w *words) skip(c class) {
	line, at := w.line, w.at
	for at < len(line) {
		found, size := classes[line[at]], 1
		if found == wide || line[at] == '/' {
			found, size = w.classAt(at)
		}
		if found != c {
			break
		}
		at += size
	}
	w.at = at
}

// next takes a word. It is empty at the end of the statement.
func (w *words) next() []byte {
	w.skip(blank)
	from := w.at
	switch {
	case from == len(w.line), w.line[from] == ';':
	case classes[w.line[from]] == relation:
		w.skip(relation)
	default:
		w.skip(letter)
	}
	w.last = extent{from, w.at}
	return w.line[from:w.at]
}

// accept takes the next word if it is that one.
func (w *words) accept(keyword string) bool {
	at := w.at
	if is(w.next(), keyword) {
		return true
	}
	w.at = at
	return false
}

func is(word []byte, keyword string) bool {
	return len(word) == len(keyword) && (len(word) == 0 || word[0]|0x20 == keyword[0]|0x20) && strings.EqualFold(string(word), keyword)
}

// finish checks that only a semicolon and a comment are left.
func (w *words) finish() error {
	if word := w.next(); len(word) > 0 {
		return fmt.Errorf("unexpected %s", quote(word))
	}
	for w.at < len(w.line) && w.line[w.at] == ';' {
		w.at++
		if word := w.next(); len(word) > 0 {
			return fmt.Errorf("%s follows a semicolon: put each statement on its own line", quote(word))
		}
	}
	if bytes.IndexByte(w.line[w.at:], 0) >= 0 {
		return errBinary
	}
	return nil
}

var errBinary = errors.New("the line holds control characters: is this a binary file, UTF-16 without a byte-order mark, or text with a terminal's colour codes?")

func looksBinary(line []byte) bool {
	return bytes.ContainsFunc(line, func(r rune) bool { return r < ' ' && classes[r] != blank })
}

func quote(word []byte) string {
	if len(word) == 0 {
		return "the end of the line"
	}
	return strconv.Quote(shorten(word, 40))
}

func shorten(text []byte, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:limit])+"...", "")
}

// plainBytes parses numbers such as 7, 255 or 0x1F, and stops before anything else. They are most of a large script.
func (w *words) plainBytes(into []byte) []byte {
	line, at := w.line, w.at
	for at < len(line) && len(into) < cap(into) {
		var four uint32
		if at+4 <= len(line) {
			four = binary.LittleEndian.Uint32(line[at:])
		} else {
			padded := [4]byte{' ', ' ', ' ', ' '}
			copy(padded[:], line[at:])
			four = binary.LittleEndian.Uint32(padded[:])
		}
		value, length := leadingDecimal(four)
		after := byte(four >> (8 * length & 31))
		switch {
		case classes[after] == blank && length == 0:
			at++
		case classes[after] == blank && value <= 0xFF:
			into, at = append(into, byte(value)), at+length+1
		case after == ';' && length > 0 && value <= 0xFF:
			into, at = append(into, byte(value)), at+length
		default:
			hex, ok := hexByte(line[at:])
			if !ok || classes[line[at+len("0x00")]] != blank {
				w.at = at
				return into
			}
			into, at = append(into, hex), at+len("0x00 ")
		}
	}
	w.at = min(at, len(line))
	return into
}

// leadingDecimal counts the digits that four bytes begin with, and gives the value of up to three. It takes
// them at once, because a branch on each digit would be mispredicted.
func leadingDecimal(four uint32) (value uint32, length int) {
	digits := four - 0x30303030
	length = bits.TrailingZeros32((four+0x46464646|digits)&0x80808080) / 8
	digits <<= (32 - 8*length) & 31
	return digits>>8&0xF*100 + digits>>16&0xF*10 + digits>>24, length
}

// hexDigits has 0xFF for what is no digit.
var hexDigits = func() (digits [256]byte) {
	for c := range digits {
		digits[c] = byte(strings.IndexRune("0123456789abcdef", unicode.ToLower(rune(c))))
	}
	return digits
}()

// hexByte reads a number such as 0x1F, unless the text ends with it.
func hexByte(text []byte) (value byte, ok bool) {
	if len(text) < len("0x00 ") {
		return 0, false
	}
	high, low := hexDigits[text[2]], hexDigits[text[3]]
	return high<<4 | low, text[0] == '0' && text[1]|0x20 == 'x' && high|low <= 0xF
}

// number reads a decimal, 0x or 0b number of at most limit.
func number(word []byte, what string, limit uint64) (uint64, error) {
	digits, base := word, 10
	if len(word) > 2 && word[0] == '0' {
		switch word[1] | 0x20 {
		case 'x':
			digits, base = word[2:], 16
		case 'b':
			digits, base = word[2:], 2
		}
	}
	value, err := strconv.ParseUint(string(digits), base, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("expected %s from 0 to %d, found %s", what, limit, quote(word))
	case err != nil || value > limit:
		return 0, fmt.Errorf("%s is out of range: %s is at most %d", shorten(word, 40), what, limit)
	}
	return value, nil
}
