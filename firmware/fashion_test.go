package firmware_test

import (
	"testing"
	"time"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// BenchmarkFashionMNIST asks 60,000 neurons one query at a time. Debian's dataset-fashion-mnist has the pictures.
func BenchmarkFashionMNIST(b *testing.B) {
	const directory, round = "/usr/share/datasets/fashion-mnist/", 100
	k := knowledgefile.New()
	examples, err := dataset.LoadExamples(directory+"train-images-idx3-ubyte.gz", k, dataset.Options{})
	if err != nil {
		b.Skip(err)
	}
	queries, err := dataset.LoadExamples(directory+"t10k-images-idx3-ubyte.gz", k, dataset.Options{})
	check(b, err)
	c, err := chip.New(registers.CM1K, 59)
	check(b, err)
	d, err := firmware.New(c, registers.CM1K)
	check(b, err)
	_, err = d.Memorize(examples, nil)
	check(b, err)
	check(b, d.SetKNN(true))

	var asking, reading time.Duration
	for row := 0; b.Loop(); {
		start := time.Now()
		for range round {
			_, _, err = d.BestMatch(queries.Vector(row % queries.Len()))
			row++
		}
		asking += time.Since(start)
		start = time.Now()
		for range round {
			c.ReadLoop()
		}
		reading += time.Since(start)
	}
	check(b, err)
	b.ReportMetric(float64(asking)/float64(b.N*round), "ns/op")
	b.ReportMetric(float64(reading)/float64(asking), "x-read-loop")
}
