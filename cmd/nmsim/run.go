package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

type runOptions struct {
	session
	deviceFlags
	waveformFlags
	via                rig.Interface
	json, pins, update bool
	restorePath        string
}

func (a *app) runCommand() *cobra.Command {
	o := &runOptions{session: session{app: a}}
	c := &cobra.Command{
		Use:   "run [flags] SCRIPT...",
		Short: "Run register scripts",
		Long: `Run register scripts (.nms), each on a fresh chip; - is standard input.

It prints the reads that have no expected value, the failures, the checker's
findings and a summary. A failed expectation or an error of the checker makes the
exit status 1, and so does a script that checks nothing. "nmsim example" has scripts to start from.

With --device, each script runs on a real board and on the model together, and any read
that differs fails. The board's own neurons are saved to a file first, and put back afterwards.`,
		Example: `  nmsim example simple | nmsim run -
  nmsim run --strict --junit report.xml tests/*.nms
  nmsim run --trace --chip cm1k --chips 4 learn.nms
  nmsim run --vcd learn.vcd --neuron 1,2 learn.nms
  nmsim run --board braincard --link-speed 1MHz learn.nms
  nmsim run --device /dev/spidev0.0 learn.nms`,
		Args: func(c *cobra.Command, scripts []string) error {
			if c.Flags().Changed("restore") {
				return needs(0, 0, "no script with --restore")(c, scripts)
			}
			return needs(1, -1, "one or more scripts, or - for standard input")(c, scripts)
		},
		RunE: func(c *cobra.Command, scripts []string) error {
			if err := o.checkDeviceFlags(c); err != nil {
				return err
			}
			if o.restorePath != "" {
				return o.restoreBoard()
			}
			if o.linkGiven() && !o.pins && !c.Flags().Changed("via") {
				o.via = o.link()
			}
			return o.end(o.runAll(scripts))
		},
	}
	o.addFlags(c)
	flags := c.Flags()
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	flags.BoolVar(&o.update, "update", false, "rewrite each script's expected values to what came")
	parsedFlag(c, &o.via, "via", "the `interface` to the chip: direct, pins, spi or i2c", rig.InterfaceNamed, namesOf(rig.Interfaces(), rig.Interface.String)...)
	o.addDeviceFlags(c, "default: none, or the usual one for --via or --device")
	flags.StringVar(&o.restorePath, "restore", "", "run no script, but put a backup or other knowledge `file` on the --device for good")
	flags.BoolVar(&o.pins, "pins", false, "drive the pins edge by edge, and count cycles (--via pins)")
	o.addWaveformFlags(c)
	return c
}

func (o *runOptions) check(scripts []string) (err error) {
	o.via, err = o.interfaceToProbe(o.via, o.pins)
	if err != nil {
		return err
	}
	switch {
	case len(scripts) > 1 && (o.save != "" || o.wanted()):
		return errors.New("--save, --vcd and --wave take one script, since each script has a chip of its own")
	case o.update && slices.Contains(scripts, "-"):
		return errors.New("--update rewrites files, so it cannot take standard input")
	}
	return nil
}

func (o *runOptions) runAll(scripts []string) (err error) {
	defer func() { err = errors.Join(err, o.giveBack(o.app)) }()
	if err := o.check(scripts); err != nil {
		return err
	}
	o.files.protect(scripts...)
	if err := o.begin(report.To(o.out, o.json)); err != nil {
		return err
	}
	if err := o.createWaveformFiles(&o.files); err != nil {
		return err
	}
	for _, path := range scripts {
		if err := o.runOne(path); err != nil {
			o.abandon(path, err)
		}
	}
	return nil
}

func (o *runOptions) runOne(path string) error {
	o.log.Info("running", zap.String("script", path))
	text, err := o.open(path)
	if err != nil {
		return err
	}
	defer text.Close() //nolint:errcheck // only read

	var r *rig.Rig
	var mirror *device.Mirror
	var boardErr error // no line of the script is to blame for it
	events := 0
	runner := &script.Runner{File: path}
	runner.Open = func(part registers.Part, chips int) (_ script.Target, err error) {
		config := o.configOn(o.board, part, chips)
		config.Via, config.LinkSpeed, config.Place = o.via, o.linkSpeed, runner.Place
		config.Observers = append(config.Observers, func(*registers.Event) {
			events++
			if events%1024 == 0 && o.writeError() != nil {
				runner.Interrupt.Store(true)
			}
		})
		if o.devicePath != "" {
			boardErr = o.prepareBoard(&config)
		}
		if boardErr != nil {
			return script.Target{}, boardErr
		}
		r, err = o.build(config)
		if err != nil {
			return script.Target{}, err
		}
		if o.device != nil {
			mirror = o.device.Mirror(r)
			return mirror.Target(), nil
		}
		return r.Target(), o.attach(r)
	}
	runner.OnRead = func(a registers.Address, value uint16) { o.formats[0].Read(runner.Place(), a, value) }
	runner.OnFailure = func(message string) { o.fail(runner.Place(), message) }
	if o.update {
		runner.Edits = script.NewEdits()
	}
	if err := runner.Run(text); err != nil {
		return cmp.Or(o.writeError(), boardErr, err)
	}
	r.Finish()
	if err := o.commitWaveforms(func(file *atomicfile.File) bool { return file != nil && !o.keepsOld(file, r) }); err != nil {
		return err
	}

	summary := report.Summarize(path, r, runner.Timed())
	if mirror != nil {
		summary.Remarks = append(summary.Remarks, o.judgeMirror(path, mirror, runner)...)
	}
	sound, _ := checker.Outcome{Findings: summary.Findings, Strict: o.strict}.Verdict()
	if o.update && runner.Edits.Len() > 0 && !sound {
		summary.Remarks = append(summary.Remarks, "left "+phrase.Plural(runner.Edits.Len(), "line")+" to update, since the values came from a run with a mistake")
	} else if o.update && runner.Edits.Len() > 0 {
		if err := o.rewrite(path, runner.Edits); err != nil {
			return err
		}
		summary.Remarks = append(summary.Remarks, "updated "+phrase.Plural(runner.Edits.Len(), "line"))
	}
	return o.conclude(summary, r)
}

// writeError is why a long run need not go on, as on a full disk.
func (o *runOptions) writeError() error {
	if _, err := o.out.Write(nil); err != nil || o.vcdFile == nil {
		return err
	}
	return o.vcdFile.Err()
}

func (o *runOptions) rewrite(path string, edits *script.Edits) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot update %s: it is not a regular file", path)
	}
	file, err := o.files.replace(path)
	if err != nil {
		return err
	}
	return file.Fill(func(w io.Writer) error {
		old, err := os.Open(path)
		if err != nil {
			return err
		}
		defer old.Close() //nolint:errcheck // only read
		return edits.Apply(w, old, func(line int, before, after string) {
			if !o.json {
				report.Diagnose(o.out, registers.Place{File: path, Line: line, Source: after}, console.Green, "updated", "was "+before)
			}
		})
	})
}
