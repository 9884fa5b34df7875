// Package vcd reads and writes value change dumps (IEEE 1364, section 18), as streams.
package vcd

import (
	"bufio"
	"fmt"
	"strconv"
)

// A Wire is a signal to be written, of 1 to 32 bits.
type Wire struct {
	Name  string
	Width int
}

// A Writer writes the changes of a set of wires. Check its bufio.Writer for errors.
type Writer struct {
	w       *bufio.Writer
	wires   []Wire
	codes   [][]string // for each wire: one, or one a bit
	last    []uint32
	started bool
}

// NewWriter writes a header. With splitBits, a vector becomes a wire for each
// bit, DATA0 and so on: sigrok reads nothing from a file that holds a vector.
func NewWriter(w *bufio.Writer, version, scope, timescale string, wires []Wire, splitBits bool) *Writer {
	v := &Writer{w: w, wires: wires, codes: make([][]string, len(wires)), last: make([]uint32, len(wires))}
	fmt.Fprintf(w, "$version %s $end\n$timescale %s $end\n$scope module %s $end\n", version, timescale, scope)
	declared := 0
	declare := func(i, width int, name string) {
		code := codeOf(declared)
		declared++
		v.codes[i] = append(v.codes[i], code+"\n")
		fmt.Fprintf(w, "$var wire %d %s %s $end\n", width, code, name)
	}
	for i, wire := range wires {
		switch {
		case wire.Width == 1:
			declare(i, 1, wire.Name)
		case splitBits:
			for bit := range wire.Width {
				declare(i, 1, wire.Name+strconv.Itoa(bit))
			}
		default:
			declare(i, wire.Width, fmt.Sprintf("%s [%d:0]", wire.Name, wire.Width-1))
		}
	}
	fmt.Fprint(w, "$upscope $end\n$enddefinitions $end\n")
	return v
}

// codeOf uses only letters, since # and $ in a code confuse some readers.
func codeOf(n int) string {
	const letters = "ACDEFGHIJKLMNOPQTUVWYacdefghijklmnopqtuvwy"
	code := letters[n%len(letters):][:1]
	if n >= len(letters) {
		code += codeOf(n/len(letters) - 1)
	}
	return code
}

// Sample writes a time, and those of the wires' values that changed.
func (v *Writer) Sample(time uint64, values []uint32) {
	text := append(strconv.AppendUint(append(v.w.AvailableBuffer(), '#'), time, 10), '\n')
	if !v.started {
		text = append(text, "$dumpvars\n"...)
	}
	for i, value := range values {
		changed := value ^ v.last[i]
		if !v.started {
			changed = ^uint32(0)
		}
		if changed != 0 {
			text, v.last[i] = v.appendChange(text, i, value, changed), value
		}
	}
	if !v.started {
		text, v.started = append(text, "$end\n"...), true
	}
	v.w.Write(text)
}

func (v *Writer) appendChange(text []byte, i int, value, changed uint32) []byte {
	codes, width := v.codes[i], v.wires[i].Width
	if len(codes) < width {
		text = append(text, 'b')
		for bit := width - 1; bit >= 0; bit-- {
			text = append(text, '0'+byte(value>>bit&1))
		}
		return append(append(text, ' '), codes[0]...)
	}
	for bit, code := range codes {
		if changed>>bit&1 != 0 {
			text = append(append(text, '0'+byte(value>>bit&1)), code...)
		}
	}
	return text
}
