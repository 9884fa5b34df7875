package script

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// A valueList writes values as a script does, with runs as V*N.
type valueList struct {
	text  []byte
	value uint16
	run   uint64
}

// Add appends a value, as spell writes it.
func (l *valueList) Add(value uint16, spell func(uint16) string) {
	if l.run > 0 && l.run < MaxCount && value == l.value {
		l.run++
		return
	}
	l.text = l.withRun()
	if l.run > 0 {
		l.text = append(l.text, ' ')
	}
	l.text, l.value, l.run = append(l.text, spell(value)...), value, 1
}

func (l *valueList) withRun() []byte {
	if l.run < 2 {
		return l.text
	}
	return strconv.AppendUint(append(l.text, '*'), l.run, 10)
}

func (l *valueList) String() string { return string(l.withRun()) }

// radixOf returns the format that a word's number is written in.
func radixOf(word []byte) string {
	switch {
	case bytes.HasPrefix(word, []byte("0x")), bytes.HasPrefix(word, []byte("0X")):
		return "0x%X"
	case bytes.HasPrefix(word, []byte("0b")), bytes.HasPrefix(word, []byte("0B")):
		return "0b%b"
	}
	return "%d"
}

// spellLike formats values in the radix of word. 0xFFFF is hexadecimal by convention, so it does not set the radix.
func spellLike(word []byte, a registers.Address) func(uint16) string {
	format := radixOf(word)
	if format == "%d" || is(word, "0xFFFF") {
		return func(value uint16) string { return bus.Format(a, value) }
	}
	return func(value uint16) string { return fmt.Sprintf(format, value) }
}
