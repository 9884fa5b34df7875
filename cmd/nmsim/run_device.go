package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (o *runOptions) checkDeviceFlags(c *cobra.Command) (err error) {
	c.Flags().Visit(func(f *pflag.Flag) {
		switch f.Name {
		case "device", "board", "chip", "chips", "link-speed", "verbose":
		case "backup", "restore":
			if o.devicePath == "" {
				err = fmt.Errorf("--%s is for a real board, so it needs --device", f.Name)
			}
		case "via", "pins", "vcd", "wave":
			if o.devicePath != "" {
				err = fmt.Errorf("--%s is for a simulated link, so it does not go with --device", f.Name)
			}
		default:
			if o.restorePath != "" {
				err = fmt.Errorf("--restore runs no script, so it does not go with --%s", f.Name)
			}
		}
	})
	return err
}

// prepareBoard gives the real board the state in which a script starts, and makes config describe its model.
func (o *runOptions) prepareBoard(config *rig.Config) error {
	d, err := o.borrow(o.app, config.Part, config.Chips)
	if err != nil {
		return err
	}
	model := d.Model()
	config.Board, config.Via, config.LinkSpeed = model.Board, model.Via, model.LinkSpeed
	if err := d.Load(cmp.Or(o.knowledge, knowledgefile.New())); err != nil {
		return fmt.Errorf("cannot prepare the board: %w", err)
	}
	return nil
}

// judgeMirror fails a script that compared nothing, and says what the board did and did not check.
func (o *runOptions) judgeMirror(path string, m *device.Mirror, runner *script.Runner) []string {
	if m.Compared == 0 {
		o.fail(registers.Place{File: path}, "the script reads nothing from the board, so nothing was compared")
	}
	remarks := []string{fmt.Sprintf("compared %s with the board at %s", phrase.Plural(m.Compared, "read"), o.devicePath)}
	var unseen []string
	add := func(count uint64, noun, rest string) {
		if count > 0 {
			unseen = append(unseen, phrase.Plural(count, noun)+rest)
		}
	}
	add(runner.Expectations().Clocks, "expectation", " of clocks")
	add(runner.Expectations().Status, "expectation", " of the ID and UNC lines")
	add(runner.Expectations().Neurons, "expectation", " of a neuron's insides")
	add(m.ModelOnly, "command", " for the co-processor")
	add(m.ImitatedResets, "reset", ", imitated by commands")
	if unseen != nil {
		remarks = append(remarks, "not checked on the board, only on the model: "+strings.Join(unseen, "; "))
	}
	return remarks
}

// restoreBoard is --restore.
func (o *runOptions) restoreBoard() error {
	k, err := o.loadKnowledge(o.restorePath)
	if err != nil {
		return err
	}
	d, err := o.borrow(o.app, o.part, o.chips)
	if err != nil {
		return err
	}
	if err := d.Install(k); err != nil {
		return errors.Join(fmt.Errorf("cannot restore %s: %w", o.restorePath, err), o.giveBack(o.app))
	}
	o.remark("restored and verified the %s and the settings of %s", phrase.Plural(len(k.Records), "neuron"), o.restorePath)
	return d.Close()
}
