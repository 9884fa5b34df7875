package dataset

import (
	"encoding/csv"
	"iter"
)

// A batch is consecutive rows, and the error that follows them, if any.
type batch struct {
	rows  []row
	cells []string
	err   error
}

func (b *batch) fill(reader *csv.Reader) {
	const mostCells, mostBytes = 1 << 14, 1 << 18
	b.rows, b.cells = b.rows[:0], b.cells[:0]
	for start := reader.InputOffset(); len(b.cells) < mostCells && reader.InputOffset()-start < mostBytes; {
		var r row
		r, b.err = readRow(reader)
		if b.err != nil {
			return
		}
		b.cells = append(b.cells, r.cells...)
		r.cells = b.cells[len(b.cells)-len(r.cells):]
		b.rows = append(b.rows, r)
	}
}

// readAhead yields batches until one has an error, such as io.EOF. Splitting rows into cells takes
// longer than all that follows, so it runs on another core, and has stopped when the loop ends.
func readAhead(reader *csv.Reader) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		const batches = 3
		empty, full := make(chan *batch, batches), make(chan *batch, batches)
		for range batches {
			empty <- new(batch)
		}
		go func() {
			defer close(full)
			for b := range empty {
				b.fill(reader)
				full <- b
				if b.err != nil {
					return
				}
			}
		}()
		for b := range full {
			if !yield(b) {
				break
			}
			empty <- b
		}
		close(empty)
		for range full { // It waits for the goroutine.
		}
	}
}
