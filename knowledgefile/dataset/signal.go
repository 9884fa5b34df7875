package dataset

import (
	"bytes"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A signal is first read as a table, a row at a time, and then cut into windows.
func (t *table) isSignal() bool { return t.options.Window.Rows > 0 }

// checkNoGap refuses an empty line inside a signal of one column, where it is a missing sample. A file may have an empty line after every row.
func (t *table) checkNoGap(r *row) error {
	last := t.lastLine
	t.lastLine = r.line
	if !t.isSignal() || t.width > 1 || last == 0 || r.line == last+1 {
		return nil
	}
	spacing := t.sample[1].line - t.sample[0].line
	if r.line-last == spacing && t.sample[len(t.sample)-1].line-t.sample[0].line == spacing*(len(t.sample)-1) {
		return nil
	}
	return t.errorf("row %d is empty, so a sample is missing; fill it in, or remove the line to join the signal", last+1)
}

// byRows returns k as if each context had learned single rows in place of its windows. It shares k's neurons.
func byRows(k *knowledgefile.Knowledge) *knowledgefile.Knowledge {
	view := *k
	view.Contexts = nil
	for _, c := range k.Contexts {
		view.Contexts = append(view.Contexts, c.Row())
	}
	return &view
}

// windows returns the first row of each window, and changes the labels, which may be nil, from
// the rows' to the windows'. A window that spans a change of label has none.
func (t *table) windows(rows int, labels *labelColumn) (starts []int, err error) {
	w := t.options.Window
	if rows < w.Rows {
		return nil, t.errorf("it has %s, too few for a window of %d", phrase.Plural(rows, "row"), w.Rows)
	}
	for start := 0; start <= rows-w.Rows; start += min(w.Step, rows) {
		starts = append(starts, start)
	}
	if labels == nil {
		return starts, nil
	}
	ofWindows := make([]uint16, len(starts))
	for i, start := range starts {
		ofRows := labels.rows[start:][:w.Rows]
		ofWindows[i] = ofRows[0]
		if slices.Min(ofRows) != slices.Max(ofRows) {
			ofWindows[i] = unlabelled
		}
	}
	labels.rows = ofWindows
	return starts, nil
}

// windowsToLearn is like windows, but leaves out those that span a change of label.
func (t *table) windowsToLearn(rows int, labels *labelColumn) ([]int, error) {
	all, err := t.windows(rows, labels)
	if err != nil || labels == nil {
		return all, err
	}
	var starts []int
	hasWindow := make([]bool, len(labels.texts))
	for i, label := range labels.rows {
		if label != unlabelled {
			starts, hasWindow[label] = append(starts, all[i]), true
		}
	}
	if i := slices.Index(hasWindow, false); i >= 0 {
		return nil, t.errorf("row %d: the label %s never lasts for a whole window of %d rows; choose a shorter --window or --step, or say that there are no labels with --no-label",
			labels.lines[i], quote(labels.texts[i]), t.options.Window.Rows)
	}
	if len(starts) < len(all) {
		t.notef("left out %s that would span a change of label", phrase.Plural(len(all)-len(starts), "window"))
	}
	labels.rows = slices.DeleteFunc(labels.rows, func(label uint16) bool { return label == unlabelled })
	return starts, nil
}

// cut turns a set of rows into one of windows. They share the rows' bytes, so a short step costs little memory.
func (s *Set) cut(w knowledgefile.Window, starts []int) {
	width, joined := len(s.columns), bytes.Join(s.blocks, nil)
	vectors := make([][]byte, len(starts))
	var excess []uint16
	for i, start := range starts {
		end := start + w.Rows
		vectors[i] = joined[start*width : end*width : end*width]
		if start < len(s.excess) {
			excess = append(excess, slices.Max(s.excess[start:min(end, len(s.excess))]))
		}
	}
	s.Context = s.Context.Windowed(w)
	s.rows, s.blocks, s.vectors, s.starts, s.excess = len(starts), nil, vectors, starts, excess
}

// isOneColumnOfDecimalCommas reports whether lines such as 0,05 are single numbers, not pairs. Each
// line below the header must be a number, and the user or one of the lines must show that it is no pair.
func isOneColumnOfDecimalCommas(start []byte, decimal mark) bool {
	sample, _ := readSample(newReader(bytes.NewReader(start), ';'), sampleRows)
	shown, numbers := decimal == comma, 0
	for _, r := range sample {
		line := r.cell(0)
		if _, ok := comma.parse(line); !ok {
			if numbers > 0 || strings.Contains(line, ",") {
				return false
			}
			continue
		}
		numbers++
		whole, fraction, paired := strings.Cut(line, ",")
		// A line of one word above the numbers names one column.
		shown = shown || paired && (whole == "-0" || len(fraction) > 1 && fraction[0] == '0' || !sample[0].hasNumbers())
	}
	return shown && decimal != point
}
