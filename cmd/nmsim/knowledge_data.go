package main

import (
	"fmt"
	"io"
	"os"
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

// dataFlags say how to read examples or queries.
type dataFlags struct{ dataset.Options }

func (d *dataFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&d.Label, "label", "", "the `column` of labels, by name or number (default: the one learned before, or the last); for an IDX file, the file of labels")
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
	d.addNoLabel(c, "the examples have no labels")
}

func (d *dataFlags) addNoLabel(c *cobra.Command, usage string) {
	c.Flags().BoolVar(&d.NoLabel, "no-label", false, usage)
	c.MarkFlagsMutuallyExclusive("label", "no-label")
}

// addRecipe adds the flags that say how examples become vectors.
func (d *dataFlags) addRecipe(c *cobra.Command) {
	parsedFlag(c, &d.Size, "size", "average pictures down to this `size` (default 16x16, or 11x11 on a curie)", parseSize)
	parsedFlag(c, &d.Window.Rows, "window", "cut the table's columns into windows of this number of `rows`", positive)
	parsedFlag(c, &d.Window.Step, "step", "the `rows` from one window's start to the next (default 1)", positive)
	parsedFlag(c, &d.Scale, "scale", "the `range` that becomes 0 to 255: column, shared, none, or one such as -2:2 (default: none for bytes, or else column)",
		dataset.ParseScale, dataset.ScaleNames()...)
}

// parseSize reads a width and a height, or one side of a square.
func parseSize(text string) (knowledgefile.Size, error) {
	widthText, heightText, both := strings.Cut(strings.ToLower(text), "x")
	if !both {
		heightText = widthText
	}
	width, widthErr := positive(widthText)
	height, heightErr := positive(heightText)
	if widthErr != nil || heightErr != nil {
		return knowledgefile.Size{}, fmt.Errorf("%q is not a width and a height, such as 16x16", text)
	}
	return knowledgefile.Size{Width: width, Height: height}, nil
}

// protectData keeps outputs off a file of examples, or off the pictures of a directory.
func (a *app) protectData(path string) {
	a.files.protect(path)
	a.files.directories = append(a.files.directories, path)
}

// readRows reads a file or directory with dataset.ReadExamples or dataset.ReadQueries, and prints its notes.
func (a *app) readRows(read func(string, io.Reader, *knowledgefile.Knowledge, dataset.Options) (*dataset.Set, error),
	path string, k *knowledgefile.Knowledge, options dataset.Options,
) (*dataset.Set, error) {
	input := a.stdin
	if path == "-" {
		path = "standard input"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
		input = file
	}
	bar := a.startProgress("reading")
	options.Progress = func(done, total int64) { bar.show(float64(done) / float64(max(1, total))) }
	rows, err := read(path, input, k, options)
	bar.finish()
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
