package firmware

import (
	"sync"

	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/cores"
)

// A Cloner copies a simulated chain, to be queried from another goroutine. It returns the copy's port and clock.
type Cloner func() (registers.Port, func() uint64)

// SetCloner lets [Driver.Classify] share its rows among the cores, on copies of a chain of that many neurons.
// The verdicts and their clocks stay the same, but the chain's own clock counts only its share.
func (d *Driver) SetCloner(clone Cloner, neurons int) {
	// A copy takes memory for each neuron. A very long chain needs few, since it shares each query among the cores.
	const mostCopiedNeurons = 2 << 20
	d.clone, d.mostClones = clone, mostCopiedNeurons/max(1, neurons)
}

// rowsBeforeCloning is enough for a long chain to begin pruning. Copies then share that work, and its memory.
const rowsBeforeCloning = 128

// A rowBatch is the verdicts on consecutive rows. If err is set, the row after them failed.
type rowBatch struct {
	verdicts []Verdict
	err      error
}

// eachVerdict has judge fill in a verdict for each row, on any goroutine, and passes them to take in order.
func (d *Driver) eachVerdict(rows int, judge func(*Driver, *Verdict) error, take func(*Verdict)) error {
	workers := min(cores.Count(), 1+d.mostClones, rows/rowsBeforeCloning)
	var v Verdict
	for v.Row = 0; v.Row < rows; v.Row++ {
		if v.Row == rowsBeforeCloning && workers > 1 {
			return d.shareRows(v.Row, rows, workers, judge, take)
		}
		if err := judge(d, &v); err != nil {
			return err
		}
		take(&v)
	}
	return nil
}

// shareRows deals batches to the workers in turn, so that they can be taken in the same order.
func (d *Driver) shareRows(first, rows, workers int, judge func(*Driver, *Verdict) error, take func(*Verdict)) error {
	// A worker can be this many batches ahead. It reuses a batch's memory once two more have been taken.
	const lead, largestBatch, batchesEach = 4, 1024, 32
	size := min(largestBatch, 1+(rows-first)/(workers*batchesEach))
	drivers := []*Driver{d}
	for range workers - 1 {
		twin := *d
		twin.port, twin.clock = d.clone()
		drivers = append(drivers, &twin)
	}

	var running sync.WaitGroup
	defer running.Wait()
	stop := make(chan struct{})
	defer close(stop)
	results := make([]chan rowBatch, workers)
	for w, driver := range drivers {
		results[w] = make(chan rowBatch, lead)
		running.Go(func() {
			ring := make([]Verdict, (lead+2)*size)
			for turn, row := 0, first+w*size; row < rows; turn, row = turn+1, row+workers*size {
				select {
				case results[w] <- driver.judgeBatch(row, ring[turn%(lead+2)*size:][:min(size, rows-row)], judge):
				case <-stop:
					return
				}
			}
		})
	}
	for turn := 0; first+turn*size < rows; turn++ {
		batch := <-results[turn%workers]
		for i := range batch.verdicts {
			take(&batch.verdicts[i])
		}
		if batch.err != nil {
			return batch.err
		}
	}
	return nil
}

func (d *Driver) judgeBatch(first int, verdicts []Verdict, judge func(*Driver, *Verdict) error) rowBatch {
	for i := range verdicts {
		verdicts[i].Row = first + i
		if err := judge(d, &verdicts[i]); err != nil {
			return rowBatch{verdicts[:i], err}
		}
	}
	return rowBatch{verdicts: verdicts}
}
