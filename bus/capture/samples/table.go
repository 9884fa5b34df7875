package samples

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// Limits on a CSV.
const (
	MaxLine     = 1 << 16 // bytes
	MaxColumns  = 1024
	MaxPreamble = 1000 // lines before the first sample
)

const separators = ",;\t"

// A table reads a CSV that has a row for each sample, or for each change.
type table struct {
	channels
	lines   *bufio.Scanner
	line    int
	ended   bool   // the present line has its ending
	pending []byte // the first row, which the header had to look at

	separator byte
	columns   int
	times     timeColumn
	// packed is for Logic 1.x's "Data[Hex]", one column that holds all channels.
	packed   bool
	linesOf  []uint32 // by column
	allLines uint32

	rows   uint64
	last   vcd.Sample
	unsent bool // last repeats the levels before it, and has not been given
}

func newTable(text io.Reader) (*table, error) {
	t := &table{lines: bufio.NewScanner(text)}
	t.lines.Buffer(make([]byte, MaxLine), MaxLine)
	t.lines.Split(textfile.ScanLines)
	t.Sampled = true
	return t, t.readHeading()
}

func (t *table) nextLine() ([]byte, bool) {
	t.line++
	if !t.lines.Scan() {
		t.err = t.lines.Err()
		if errors.Is(t.err, bufio.ErrTooLong) {
			t.err = t.errorf("it is longer than the limit of %d bytes", MaxLine)
		}
		return nil, false
	}
	whole := t.lines.Bytes()
	line := textfile.TrimEnding(whole)
	t.ended = len(line) < len(whole)
	return line, true
}

func (t *table) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", t.line, fmt.Sprintf(format, args...))
}

func (t *table) Bind(v *vcd.Variable, shift int, mask uint32) {
	t.channels.Bind(v, shift, mask)
	b := t.bound[len(t.bound)-1]
	t.allLines |= b.lines
	if !t.packed {
		t.linesOf[b.channel] |= b.lines
	}
}

// Off is true where every channel is X, as Logic 2 marks a gap.
func (t *table) Off() bool { return t.last.Unknown == t.allLines && t.allLines != 0 }

// Next gives the first row, each in which a bound channel changes, and the last.
func (t *table) Next() (vcd.Sample, bool) {
	for t.err == nil {
		line, more := t.pending, true
		t.pending = nil
		if line == nil {
			line, more = t.nextLine()
		}
		if !more {
			break
		}
		sample, err := t.parseRow(line)
		if err != nil {
			t.refuse(line, err)
			continue
		}
		changed := t.rows == 0 || sample.High != t.last.High || sample.Unknown != t.last.Unknown
		switch {
		case sample.Time < t.last.Time:
			t.err = t.errorf("time goes back; the rows must be in order")
		case sample.Time == t.last.Time && t.rows > 0 && changed:
			t.err = t.errorf("the time is that of the row before; a spreadsheet may have rounded it, so use the file as it was exported")
		default:
			t.last, t.unsent, t.rows = sample, !changed, t.rows+1
			if changed {
				return sample, true
			}
		}
	}
	unsent := t.unsent && t.err == nil
	t.unsent = false
	return t.last, unsent
}

// refuse passes over a line that holds nothing, and otherwise keeps the error.
func (t *table) refuse(line []byte, err error) {
	switch {
	case isBlank(line), isComment(line):
	case !t.ended:
		t.err = t.errorf("the file is cut off in the middle of this line")
	default:
		t.err = t.errorf("%v", err)
	}
}

func isBlank(line []byte) bool { return len(bytes.Trim(line, separators+` "`)) == 0 }

func isComment(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte(`"`))
	return bytes.HasPrefix(line, []byte("; ")) || bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("META "))
}

func (t *table) parseRow(rest []byte) (s vcd.Sample, err error) {
	var cell []byte
	column := 0
	s.Time = t.rows
	if t.times.present {
		cell, rest = t.cut(rest)
		s.Time, err = t.times.parse(cell, t.rows)
		if err != nil {
			return s, err
		}
		column++
	}
	if t.packed {
		cell, _ = t.cut(rest)
		word, err := strconv.ParseUint(string(bytes.TrimPrefix(cell, []byte("0x"))), 16, 64)
		if err != nil {
			return s, fmt.Errorf("%.30q is not a hexadecimal number", cell)
		}
		s.High = t.spread(word)
		return s, nil
	}
	for ; column < t.columns; column++ {
		lines := t.linesOf[column]
		if len(rest) > 1 && rest[0] == ' ' {
			rest = rest[1:]
		}
		// Nearly every cell is one digit.
		if n := len(rest); n > 0 && rest[0]&^1 == '0' && (n == 1 || rest[1] == t.separator) {
			s.High |= lines & -uint32(rest[0]&1)
			rest = rest[min(2, n):]
			continue
		}
		cell, rest = t.cut(rest)
		if len(cell) == 0 && lines != 0 {
			return s, fmt.Errorf("column %d has no value", column+1)
		}
		switch value, err := parseNumber(cell); {
		case lines == 0, err == nil && value == 0:
		case err == nil && value == 1:
			s.High |= lines
		case bytes.EqualFold(cell, []byte("x")):
			s.Unknown |= lines
		default:
			return s, fmt.Errorf("column %d holds %.30q, not 0 or 1; export the digital channels' raw data, not analog or decoded values", column+1, cell)
		}
	}
	if len(rest) > 0 && !isBlank(rest) {
		return s, fmt.Errorf("the row has more than the heading's %d columns", t.columns)
	}
	return s, nil
}

// cut takes a cell off a row, without its quotes and spaces.
func (t *table) cut(row []byte) (cell, rest []byte) {
	cell = row
	if at := bytes.IndexByte(row, t.separator); at >= 0 {
		cell, rest = row[:at], row[at+1:]
	}
	if n := len(cell); n > 0 && cell[0]-'0' <= 9 && cell[n-1]-'0' <= 9 {
		return cell, rest
	}
	return bytes.Trim(bytes.TrimSpace(cell), `"`), rest
}

// parseNumber also takes a decimal comma.
func parseNumber(cell []byte) (float64, error) {
	return strconv.ParseFloat(string(bytes.Replace(cell, []byte(","), []byte("."), 1)), 64)
}
