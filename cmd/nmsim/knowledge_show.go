package main

import (
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

// How much of a knowledge is shown without --all.
const (
	shownRows       = 20
	shownComponents = 16
)

// tablePage is the number of rows of a long table that are kept in memory and aligned together.
const tablePage = 10000

type showOptions struct {
	*app
	all, json bool
}

func (a *app) showCommand() *cobra.Command {
	o := &showOptions{app: a}
	c := &cobra.Command{
		Use:     "show [flags] FILE",
		Short:   "Show a knowledge file's settings, features, categories and neurons",
		Example: "  nmsim knowledge show iris.nmk\n  nmsim knowledge show --all NEURONS.KNF",
		Args:    needs(1, 1, "one knowledge file"),
		RunE: func(_ *cobra.Command, args []string) error {
			k, err := a.openKnowledge(args[0])
			if err != nil {
				return err
			}
			if o.json {
				o.showJSON(args[0], k)
				return k.Err()
			}
			o.showSettings(args[0], k)
			o.showContexts(k)
			o.showCategories(k)
			o.showNeurons(k)
			return k.Err()
		},
	}
	c.Flags().BoolVar(&o.all, "all", false, "show every row and component of the tables")
	c.Flags().BoolVar(&o.json, "json", false, "print JSON Lines: each neuron, then a summary")
	return c
}

func (o *showOptions) showSettings(path string, k *knowledgefile.Knowledge) {
	o.out.Printf("%s: %s", console.Safe(path), phrase.Plural(k.Len(), "neuron"))
	if k.Part != "" {
		o.out.Printf(", for %s", k.Part)
	}
	if k.WordSize != 0 {
		o.out.Printf(", in %d-byte words", k.WordSize)
	}
	o.out.Printf("\nGCR %d (%s), MINIF %d, MAXIF %d\n", k.GCR, registers.DescribeContext(k.GCR), k.MINIF, k.MAXIF)
	if len(k.Project) > 0 {
		o.out.Printf("CogniSight project: %s\n", k.DescribeProject())
	}
}

// table prints the first rows of a table, or all of them with --all. A long table is printed in pages to save memory.
// It asks for the rows in order.
func (o *showOptions) table(align string, heading []string, rows int, row func(int) []string) {
	shown := rows
	if !o.all {
		shown = min(rows, shownRows)
	}
	for first := 0; first < shown; first += tablePage {
		cells := [][]string{heading}
		for i := first; i < min(shown, first+tablePage); i++ {
			cells = append(cells, row(i))
		}
		o.out.Printf("\n")
		o.out.Table(align, cells)
	}
	if shown < rows {
		o.out.Printf("and %d more; --all shows them\n", rows-shown)
	}
}

func (o *showOptions) showContexts(k *knowledgefile.Knowledge) {
	for i := range k.Contexts {
		c := &k.Contexts[i]
		scaling := "as they are"
		if len(c.Scaling) > 0 {
			scaling = "scaled"
		}
		o.out.Printf("\n%s: %s, %s\n", registers.DescribeContext(c.NCR), phrase.Plural(c.Length, "feature"), scaling)
		if recipe := c.Recipe.String(); recipe != "" {
			o.out.Paragraph("", recipe)
		}
		row := c.Row()
		if len(row.Scaling) == 0 && len(row.Features) > 0 {
			o.out.Paragraph("", console.Safe(strings.Join(row.Features, ", ")))
		}
		o.table("l", []string{"feature", "becomes 0", "becomes 255"}, len(row.Scaling), func(i int) []string {
			return []string{console.Safe(row.FeatureName(i)), fmt.Sprint(row.Scaling[i].Min), fmt.Sprint(row.Scaling[i].Max)}
		})
	}
	for _, ncr := range k.NCRs() {
		if k.Context(ncr) == nil {
			o.out.Printf("\n%s: its features are not described\n", registers.DescribeContext(ncr))
		}
	}
}

func (o *showOptions) showCategories(k *knowledgefile.Knowledge) {
	categories := k.Categories()
	o.table("rl", []string{"category", "label", "neurons", "degenerated"}, len(categories), func(i int) []string {
		c := categories[i]
		label := console.Safe(k.Name(c.Category))
		if c.Category == 0 {
			label += " (counter-examples)"
		}
		return []string{fmt.Sprint(c.Category), label, fmt.Sprint(c.Neurons), fmt.Sprint(c.Degenerated)}
	})
}

func (o *showOptions) showNeurons(k *knowledgefile.Knowledge) {
	next, stop := iter.Pull2(k.All())
	defer stop()
	o.table("rrlrrl", []string{"neuron", "NCR", "label", "AIF", "MINIF", "memory"}, k.Len(), func(int) []string {
		id, r, ok := next()
		if !ok {
			return nil // k.Err says why.
		}
		label, memory, more := console.Safe(k.Name(r.Category())), k.Vector(r), ""
		if r.Degenerated() {
			label += " (degenerated)"
		}
		if !o.all && len(memory) > shownComponents {
			memory, more = memory[:shownComponents], " ..."
		}
		return []string{fmt.Sprint(id), fmt.Sprint(r.NCR), label, fmt.Sprint(r.AIF), fmt.Sprint(r.MINIF), components(memory).join(' ') + more}
	})
}

// components are bytes that print as numbers.
type components []byte

func (c components) join(separator byte) string {
	text := make([]byte, 0, 4*len(c))
	for i, component := range c {
		if i > 0 {
			text = append(text, separator)
		}
		text = strconv.AppendUint(text, uint64(component), 10)
	}
	return string(text)
}

func (c components) list() string { return "[" + c.join(',') + "]" }

func (o *showOptions) showJSON(path string, k *knowledgefile.Knowledge) {
	for id, r := range k.All() {
		o.out.JSON(struct {
			Type        string          `json:"type"`
			ID          int             `json:"id"`
			NCR         uint8           `json:"ncr"`
			Category    uint16          `json:"category"`
			Label       string          `json:"label"`
			Degenerated bool            `json:"degenerated"`
			AIF         uint16          `json:"aif"`
			MINIF       uint16          `json:"minif"`
			Memory      json.RawMessage `json:"memory"`
		}{"neuron", id, r.NCR, r.Category(), k.Name(r.Category()), r.Degenerated(), r.AIF, r.MINIF, []byte(components(k.Vector(r)).list())})
	}
	o.out.JSON(struct {
		Type     string `json:"type"`
		File     string `json:"file"`
		Neurons  int    `json:"neurons"`
		WordSize int    `json:"word_size,omitempty"`
		knowledgefile.Description
	}{"summary", path, k.Len(), k.WordSize, k.Description})
}
