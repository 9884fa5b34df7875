package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

// dataFlags say how to read a CSV file.
type dataFlags struct{ dataset.Options }

func (d *dataFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&d.Label, "label", "", "the `column` of labels, by name or number (default: the one learned before, or the last)")
	flags.StringSliceVar(&d.Features, "features", nil, "the `columns` of the features, in order (default: those learned before, or all others)")
	flags.StringSliceVar(&d.Ignore, "ignore", nil, "`columns` to leave out, such as an ID")
	flags.BoolVar(&d.Header, "header", false, "the first row names the columns, even if it has numbers")
	flags.BoolVar(&d.NoHeader, "no-header", false, "the first row is an example")
	c.MarkFlagsMutuallyExclusive("header", "no-header")
	marks := map[byte]string{'.': "point", ',': "comma"}
	parsedFlag(c, &d.Decimal, "decimal", "the decimal `mark`, if the numbers are ambiguous: point or comma", func(text string) (byte, error) {
		return phrase.Choose("decimal mark", text, []byte{'.', ','}, func(mark byte) string { return marks[mark] })
	}, "point", "comma")
	flags.BoolVar(&d.ExactLabels, "exact-labels", false, "take every label as it is written, such as NA, or Red beside red")
}

// addForQueries adds the same flags as add, and --no-label.
func (d *dataFlags) addForQueries(c *cobra.Command) {
	d.add(c)
	c.Flags().BoolVar(&d.NoLabel, "no-label", false, "the rows have no labels")
	c.MarkFlagsMutuallyExclusive("label", "no-label")
}

// readRows reads a CSV file with dataset.ReadExamples or dataset.ReadQueries, and prints its notes.
func (a *app) readRows(read func(string, io.Reader, *knowledgefile.Knowledge, dataset.Options) (*dataset.Set, error),
	path string, k *knowledgefile.Knowledge, options dataset.Options,
) (*dataset.Set, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	if path == "-" {
		path = "standard input"
	}
	rows, err := read(path, file, k, options)
	if err != nil {
		return nil, err
	}
	for _, note := range rows.Notes {
		a.remark("%s", console.Safe(note))
	}
	return rows, nil
}

// contextFlags are --context and --norm.
type contextFlags struct {
	context int            // 0 unless given
	norm    *firmware.Norm // nil unless given
}

// upTo returns a parser of whole numbers from 1 to high, in decimal or with 0x in hexadecimal.
func upTo(high int) func(string) (int, error) {
	return func(text string) (int, error) {
		digits, base := strings.ToLower(text), 10
		if rest, hex := strings.CutPrefix(digits, "0x"); hex {
			digits, base = rest, 16
		}
		n, err := strconv.ParseInt(digits, base, 32)
		if err != nil || n < 1 || int(n) > high {
			return 0, fmt.Errorf("%q is not a whole number from 1 to %d", text, high)
		}
		return int(n), nil
	}
}

func (f *contextFlags) add(c *cobra.Command) {
	parsedFlag(c, &f.context, "context", "the neurons' `context`, from 1 to 127 (default: the knowledge's, or 1)", upTo(registers.ContextMask))
	parsedFlag(c, &f.norm, "norm", "the `norm`: l1 or lsup (default: the context's, or l1)", func(text string) (*firmware.Norm, error) {
		norm, err := phrase.Choose("norm", text, []firmware.Norm{firmware.L1, firmware.Lsup}, firmware.Norm.String)
		return &norm, err
	}, "l1", "lsup")
}

// gcr returns the context and norm that the flags select. What they leave open comes from k.
func (f *contextFlags) gcr(k *knowledgefile.Knowledge) uint8 {
	gcr := k.GCRFor(uint8(f.context))
	if f.norm != nil {
		return gcr&registers.ContextMask | uint8(*f.norm)
	}
	return gcr
}

// queryGCR is like gcr, but the context must have neurons.
func (f *contextFlags) queryGCR(path string, k *knowledgefile.Knowledge) (uint8, error) {
	gcr := f.gcr(k)
	if *f == (contextFlags{}) {
		gcr = k.QueryGCR()
	}
	return gcr, k.CheckContext(path, gcr)
}

// progressStride is the number of rows between updates of a progress bar, because an update takes longer than a row.
const progressStride = 256
