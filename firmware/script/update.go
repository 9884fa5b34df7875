package script

import (
	"bufio"
	"io"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// Edits are the changes that make a script expect what it got.
type Edits struct {
	lines map[int][]correction
	// A line in a repeat can only be mended if it wants the same each time round.
	held, varies map[int]uint64 // sets of lines, 64 to an entry
}

// A correction replaces one word.
type correction struct {
	extent
	text string
}

// NewEdits makes an empty set, for [Runner.Edits].
func NewEdits() *Edits {
	return &Edits{lines: map[int][]correction{}, held: map[int]uint64{}, varies: map[int]uint64{}}
}

// Len is the number of lines that change.
func (e *Edits) Len() int { return len(e.lines) }

// take notes one run of a statement, and gives the failure to report, if any.
func (e *Edits) take(s *statement, v verdict, inRepeat bool) string {
	const varies = "; not updated, since it differs from one time round to the next"
	entry, bit := s.line/64, uint64(1)<<(s.line%64)
	earlier, edited := e.lines[s.line]
	switch {
	case e.varies[entry]&bit != 0:
		return v.message
	case v.message == "" && !edited:
		if inRepeat {
			e.held[entry] |= bit
		}
	case edited && !slices.Equal(earlier, v.corrections), e.held[entry]&bit != 0:
		delete(e.lines, s.line)
		e.varies[entry] |= bit
		if v.message == "" {
			return s.subject() + ": failed earlier in this repeat" + varies
		}
		return v.message + varies
	case len(correct(s.text, v.corrections)) > MaxLine:
		return v.message + "; not updated, since the line would be too long"
	default:
		e.lines[s.line] = v.corrections
	}
	return ""
}

func correct(line []byte, corrections []correction) []byte {
	var mended []byte
	from := 0
	for _, c := range corrections {
		mended = append(append(mended, line[from:c.from]...), c.text...)
		from = c.to
	}
	return append(mended, line[from:]...)
}

// Apply copies the script that was run, with its edits and no other change, and shows each changed line.
func (e *Edits) Apply(to io.Writer, from io.Reader, show func(line int, before, after string)) error {
	source := bufio.NewReader(from)
	encoded := textfile.NewWriter(to, source)
	number := 0
	err := eachLine(textfile.NewReader(source), func(line []byte) error {
		number++
		if corrections := e.lines[number]; corrections != nil {
			if corrections[len(corrections)-1].to > len(line) {
				return io.ErrUnexpectedEOF
			}
			mended := correct(line, corrections)
			show(number, shorten(textfile.TrimEnding(line), 100), shorten(textfile.TrimEnding(mended), 100))
			line = mended
		}
		_, err := encoded.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return encoded.Close()
}
