package script

import (
	"bytes"
	"encoding/binary"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// A form is the text round the value in a line that writes one byte. A script with a line for each component
// repeats one form hundreds of times, and those lines need not be parsed word by word.
type form struct {
	before, after []byte
	hasComment    bool // after ends with the mark that begins one
}

// form returns that of the line just parsed, if it has one.
func (p *parser) form() (f form, ok bool) {
	value := words{line: p.text, at: p.firstValue}
	if !p.writesOneByte || len(value.next()) == 0 {
		return f, false
	}
	// The parser has stopped at the end of the line, or at a comment.
	end := p.at
	f.hasComment = end < len(p.text)
	if f.hasComment {
		end++
		if p.text[p.at] == '/' {
			end++
		}
	}
	f.before, f.after = p.text[:value.last.from], p.text[value.last.to:end]
	return f, true
}

// match reads the first line of a block, and gives its length without its ending and with it. Both are 0 for a line of another form.
func (f *form) match(block []byte) (value byte, length, size int) {
	at := len(f.before)
	if len(block) < at+len("0x00\n")+len(f.after) || string(block[:at]) != string(f.before) {
		return 0, 0, 0
	}
	decimal, digits := leadingDecimal(binary.LittleEndian.Uint32(block[at:]))
	value, isHex := hexByte(block[at:])
	switch {
	case isHex:
		at += len("0x00")
	case digits >= 1 && digits <= 3 && decimal <= 0xFF:
		value, at = byte(decimal), at+digits
	default:
		return 0, 0, 0
	}
	length = at + len(f.after)
	switch {
	case len(f.after) > 0 && string(block[at:length]) != string(f.after):
		return 0, 0, 0
	case block[length] == '\n':
		return value, length, length + 1
	case bytes.HasPrefix(block[length:], []byte("\r\n")):
		return value, length, length + 2
	}
	rest := firstLine(block[length:])
	comment := textfile.TrimEnding(rest)
	if len(comment) > 0 && (!f.hasComment || bytes.IndexByte(comment, 0) >= 0) {
		return 0, 0, 0
	}
	return value, length + len(comment), length + len(rest)
}
