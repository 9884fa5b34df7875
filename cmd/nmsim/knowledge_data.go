package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/dataset"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

// dataFlags say how to read a CSV file.
type dataFlags struct {
	dataset.Options
	dataset.Choice
	exactLabels bool
}

func (d *dataFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&d.Label, "label", "", "the `column` of labels, by name or number (default: the one learned before, or the last)")
	flags.StringSliceVar(&d.Features, "features", nil, "the `columns` of the features, in order (default: those learned before, or all others)")
	flags.StringSliceVar(&d.Ignore, "ignore", nil, "`columns` to leave out, such as an ID")
	flags.BoolVar(&d.Header, "header", false, "the first row names the columns, though it has numbers")
	flags.BoolVar(&d.NoHeader, "no-header", false, "the first row is an example")
	c.MarkFlagsMutuallyExclusive("header", "no-header")
	marks := map[byte]string{'.': "point", ',': "comma"}
	parsedFlag(c, &d.Decimal, "decimal", "the decimal `mark`, where the numbers leave it open: point or comma", func(text string) (byte, error) {
		return phrase.Choose("decimal mark", text, []byte{'.', ','}, func(mark byte) string { return marks[mark] })
	}, "point", "comma")
	flags.BoolVar(&d.exactLabels, "exact-labels", false, "take every label as it is written, such as NA, or Red beside red")
}

// addForQueries is add for a file that need not have labels.
func (d *dataFlags) addForQueries(c *cobra.Command) {
	d.add(c)
	c.Flags().BoolVar(&d.NoLabel, "no-label", false, "the rows have no labels")
	c.MarkFlagsMutuallyExclusive("label", "no-label")
}

// readData has read choose the columns of a CSV file and read them. It checks
// the labels that read gives against k's, and passes on the file's notes.
func (a *app) readData(path string, flags *dataFlags, k *knowledgefile.Knowledge, read func(*dataset.Table) (*dataset.Labels, error)) (*dataset.Labels, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	if path == "-" {
		path = "standard input"
	}
	table, err := dataset.Open(path, file, flags.Options)
	if err != nil {
		return nil, err
	}
	labels, err := read(table)
	if err == nil && labels != nil && !flags.exactLabels {
		err = labels.Check(k)
	}
	if err != nil {
		return nil, err
	}
	for _, note := range table.Notes {
		a.remark("%s", console.Safe(note))
	}
	return labels, nil
}

// readQueries reads a CSV file as vectors for each of k's contexts with those NCRs, and its labels if it has any.
func (a *app) readQueries(path string, flags *dataFlags, k *knowledgefile.Knowledge, part registers.Part, ncrs ...uint8) ([]*dataset.Vectors, *dataset.Labels, error) {
	sets := make([]*dataset.Vectors, len(ncrs))
	labels, err := a.readData(path, flags, k, func(t *dataset.Table) (*dataset.Labels, error) {
		label, err := t.LabelToCheck(flags.Choice, k, ncrs[0])
		choice := flags.Choice
		for i := 0; i < len(ncrs) && err == nil; i++ {
			sets[i], err = t.Features(choice, label, k, ncrs[i], part)
			choice.Features = nil // They were the first context's.
		}
		if err != nil {
			return nil, err
		}
		return t.Read(label, sets...)
	})
	return sets, labels, err
}

// contextFlags are --context and --norm.
type contextFlags struct {
	context int            // 0 unless given
	norm    *firmware.Norm // nil unless given
}

// upTo makes a parser of whole numbers from 1, decimal or 0x...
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

// gcr gives the context and norm that the flags mean. Where they are silent it
// goes by k's GCR, and by the norm under which that context has neurons.
func (f *contextFlags) gcr(k *knowledgefile.Knowledge) uint8 {
	context := cmp.Or(uint8(f.context), k.GCR&registers.ContextMask, registers.DefaultGCR)
	if f.norm != nil {
		return context | uint8(*f.norm)
	}
	used := k.NCRs()
	for _, gcr := range []uint8{context | k.GCR&registers.NormLsup, context, context | registers.NormLsup} {
		if slices.Contains(used, gcr) {
			return gcr
		}
	}
	return context
}

// taught is gcr for a context that must have neurons.
func (f *contextFlags) taught(path string, k *knowledgefile.Knowledge) (uint8, error) {
	gcr, used := f.gcr(k), k.NCRs()
	switch {
	case len(used) == 0:
		return 0, fmt.Errorf("%s has no neurons", path)
	case slices.Contains(used, gcr):
		return gcr, nil
	case len(used) == 1 && *f == contextFlags{}:
		return used[0], nil
	}
	return 0, fmt.Errorf("%s has no neurons in %s; it has %s", path, registers.DescribeContext(gcr),
		strings.Join(namesOf(used, registers.DescribeContext), " and "))
}

// progressStride is how many rows pass between looks at a progress bar, which takes longer than a row does.
const progressStride = 256
