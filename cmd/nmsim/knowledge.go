package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

func (a *app) knowledgeCommand() *cobra.Command {
	var formats strings.Builder
	for _, f := range knowledgefile.Formats() {
		fmt.Fprintf(&formats, "\n  %-6s %s", f.Extension, f.Summary)
		if !f.Readable() {
			formats.WriteString(" (written only)")
		}
	}
	files := &cobra.Command{
		Use:   "knowledge",
		Short: "Show, convert and compare knowledge files",
		Long:  "Show, convert and compare knowledge files. The extension picks the format:\n" + formats.String(),
	}
	files.AddCommand(a.showCommand(), a.convertCommand(), a.diffCommand())
	return files
}

// loadKnowledge reads a knowledge file, and protects it from being overwritten by an output.
func (a *app) loadKnowledge(path string) (*knowledgefile.Knowledge, error) {
	return a.readKnowledge(knowledgefile.Load, path)
}

// openKnowledge is loadKnowledge for a command that does not use Records. A long knowledge stays in its file.
func (a *app) openKnowledge(path string) (*knowledgefile.Knowledge, error) {
	return a.readKnowledge(knowledgefile.Open, path)
}

func (a *app) readKnowledge(read func(string) (*knowledgefile.Knowledge, error), path string) (*knowledgefile.Knowledge, error) {
	a.files.protect(path)
	k, err := read(path)
	if err != nil {
		return nil, err
	}
	a.log.Info("loaded", zap.String("file", path), zap.Int("neurons", k.Len()))
	for _, doubt := range k.Doubts {
		a.remark("%s: %s", path, doubt)
	}
	return k, nil
}

// A knowledgeOutput is a knowledge file that has been created but not yet written.
type knowledgeOutput struct {
	app    *app
	path   string
	format knowledgefile.Format
	file   *atomicfile.File
}

// createKnowledge creates an output early, so that a bad path is refused before the work. The only
// input that it may replace is toUpdate.
func (a *app) createKnowledge(path, toUpdate string) (out *knowledgeOutput, err error) {
	out = &knowledgeOutput{app: a, path: path}
	out.format, err = knowledgefile.FormatOf(path)
	if err != nil {
		return nil, err
	}
	create := a.files.create
	old, oldErr := os.Stat(toUpdate)
	if target, err := os.Stat(path); err == nil && oldErr == nil && os.SameFile(old, target) {
		create = a.files.replace
	}
	out.file, err = create(path)
	return out, err
}

// save finishes the file, and says what its format has dropped.
func (o *knowledgeOutput) save(k *knowledgefile.Knowledge, with ...knowledgefile.Option) error {
	var dropped []string
	err := o.file.Fill(func(w io.Writer) (err error) {
		dropped, err = o.format.Write(w, k, with...)
		if err != nil {
			return fmt.Errorf("%s: %w", o.path, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(dropped) > 0 {
		o.app.remark("%s has no room for %s", o.path, strings.Join(dropped, ", "))
	}
	for _, caution := range o.format.Cautions(k) {
		o.app.remark("%s: %s", o.path, caution)
	}
	return nil
}

// chainFor configures a chain that holds k. Unless the flags say otherwise, it is the shortest
// chain of the part that learned k.
func (h *hardwareFlags) chainFor(k *knowledgefile.Knowledge) rig.Config {
	part, _ := k.Chain()
	part = cmp.Or(h.part, part)
	config := h.config(part, k.Chips(part))
	config.Knowledge, config.Unchecked = k, true
	return config
}

// drive builds a rig, and a driver that counts its clocks.
func drive(config rig.Config) (*rig.Rig, *firmware.Driver, error) {
	r, err := rig.New(config)
	if err != nil {
		return nil, nil, err
	}
	driver, err := firmware.New(r.Port, r.Chip.Part())
	if err != nil {
		return nil, nil, err
	}
	driver.SetClock(r.Chip.Clock)
	driver.SetCloner(r.CloneForQueries, r.Chip.Size())
	return r, driver, nil
}

// chipTime is what a command's work would take on the real chip.
type chipTime struct {
	Part      string              `json:"part"`
	Chips     int                 `json:"chips"`
	Frequency registers.Frequency `json:"hertz"`
	Clocks    uint64              `json:"clocks"`
	Seconds   registers.Seconds   `json:"seconds"`

	chain string
}

func timeOn(r *rig.Rig, clocks uint64) chipTime {
	c := r.Chip
	return chipTime{c.Part().Name, c.Chips(), c.Frequency(), clocks, c.Frequency().Seconds(clocks), c.Part().Describe(c.Chips())}
}

func (t chipTime) sentence() string {
	return fmt.Sprintf("%s, %v on %s at %v", phrase.Plural(t.Clocks, "clock"), t.Seconds, t.chain, t.Frequency)
}

func wordSizeFlag(c *cobra.Command, into *int) {
	parsedFlag(c, into, "word-size", "the `bytes` in an int of the board that reads a .knf or .csp: 2 (the default) or 4", func(text string) (int, error) {
		return phrase.Choose("word size", text, []int{2, 4}, func(size int) string { return fmt.Sprint(size) })
	}, "2", "4")
	*into = 2
}

func (a *app) convertCommand() *cobra.Command {
	var target hardwareFlags
	var wordSize int
	c := &cobra.Command{
		Use:   "convert [flags] FROM TO",
		Short: "Write a knowledge file in another format",
		Long: `Write a knowledge file in another format, chosen by the extension of TO.

It lists what the format cannot store, and refuses a conversion that would change
the neurons' answers. With --chip or --chips it also checks that the neurons fit that chain.`,
		Example: `  nmsim knowledge convert iris.nmk iris.h
  nmsim knowledge convert --word-size 4 iris.nmk NEURONS.KNF
  nmsim knowledge convert --chip cm1k iris.nmk restore.nms`,
		Args: needs(2, 2, "the file to read and the file to write"),
		RunE: func(c *cobra.Command, args []string) error {
			k, err := a.openKnowledge(args[0])
			if err != nil {
				return err
			}
			out, err := a.createKnowledge(args[1], "")
			if err != nil {
				return err
			}
			if err := target.retarget(k); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if err := out.save(k, knowledgefile.WordSize(wordSize)); err != nil {
				return err
			}
			if out.format.HasWords() && k.WordSize == 4 && !c.Flags().Changed("word-size") {
				a.remark("%s has 4-byte words and %s has 2-byte ones; --word-size 4 keeps them", args[0], args[1])
			}
			a.out.Printf("wrote %s to %s\n", phrase.Plural(k.Len(), "neuron"), console.Safe(args[1]))
			return nil
		},
	}
	wordSizeFlag(c, &wordSize)
	target.addChainFlags(c)
	return c
}

// retarget checks that k fits the chain that the flags name, if they name one, and records that part in k.
func (h *hardwareFlags) retarget(k *knowledgefile.Knowledge) error {
	if h.part.Name == "" && h.chips == 0 {
		return nil
	}
	part, chips := h.chainFor(k).Part, max(1, h.chips)
	if err := part.CheckChain(chips); err != nil {
		return err
	}
	k.Part = part.Name
	return k.CheckChain(part, chips)
}
