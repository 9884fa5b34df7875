package main

import (
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

type checkOptions struct {
	session
	tickPerClock bool
	mappings     []string
	scriptPath   string
	json         bool
}

func (a *app) checkCommand() *cobra.Command {
	o := &checkOptions{session: session{app: a}}
	c := &cobra.Command{
		Use:   "check [flags] CAPTURE.vcd",
		Short: "Check a capture of the parallel bus against the model",
		Long: `Read a VCD from a testbench or a logic analyser (- is standard input), decode the
commands, and replay them on the model. Each wrong value, wrong latency and broken
pin rule is reported with its time, and makes the exit status 1.

It needs G_CLK, DS, RW_, REG, DATA and RDY, and uses G_RESET_, CS_, ID_ and UNC_ if
they are there. It finds them by name in any scope, letter case or active-low
spelling, as vectors or as single wires.`,
		Example: `  nmsim check testbench.vcd
  nmsim check --chip cm1k --map DS=strobe,DATA=D,G_RESET_=!reset analyser.vcd
  nmsim check --load neurons.nmk --script decoded.nms late-start.vcd`,
		Args: needs(1, 1, "one capture"),
		RunE: func(_ *cobra.Command, args []string) error { return o.end(o.run(args[0])) },
	}
	o.addFlags(c)
	flags := c.Flags()
	_ = flags.MarkHidden("clock") // it is refused below, with the reason
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	flags.StringSliceVar(&o.mappings, "map", nil, "name a line's signal, as `LINE=SIGNAL`; a ! before the signal inverts it")
	flags.BoolVar(&o.tickPerClock, "tick-per-clock", false, "take each tick as one rising edge of G_CLK, as from an on-chip analyser")
	flags.StringVar(&o.scriptPath, "script", "", "write the decoded commands as a script to a `file`")
	return c
}

func (o *checkOptions) run(path string) error {
	if o.frequency != 0 {
		return errors.New("check takes no --clock: the capture has its own")
	}
	o.files.protect(path)
	if err := o.begin(report.To(o.out, o.json)); err != nil {
		return err
	}
	if err := o.check(path); err != nil {
		o.abandon(path, err)
	}
	return nil
}

func (o *checkOptions) check(path string) error {
	check := &capture.Check{File: path, TickPerClock: o.tickPerClock}
	for _, text := range o.mappings {
		m, err := capture.ParseMapping(text)
		if err != nil {
			return err
		}
		check.Map = append(check.Map, m)
	}
	source, err := o.open(path)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	reader, err := vcd.NewReader(source)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	scriptFile, err := o.files.createAs(o.scriptPath, scriptKind)
	if err != nil {
		return err
	}
	config := o.config(capture.Hardware(&reader.Header))
	config.Place = check.Place
	r, err := o.build(config)
	if err != nil {
		return err
	}
	r.Attach(check)
	check.OnFailure = func(message string) { o.fail(check.Place(), message) }
	var recorder *script.Recorder
	if scriptFile != nil {
		recorder = script.NewRecorder(scriptFile, r.Chip.Part(), r.Chip.Chips())
		check.OnCommand = recorder.Command
		if o.load != "" {
			recorder.Line(o.loadReminder())
		}
	}

	result, err := check.Run(reader)
	if err != nil {
		return err
	}
	o.log.Info("decoded", zap.Strings("signals", result.Signals))
	if result.Commands > 0 {
		r.Checker.MarkChecked()
	}
	r.Finish()
	if recorder != nil && !o.keepsOld(scriptFile, r) {
		recorder.Flush()
		if err := scriptFile.Commit(); err != nil {
			return err
		}
	}
	summary := report.Summarize(path, r, true)
	summary.Cycles, summary.Frequency, summary.Remarks = result.Cycles, result.Frequency, result.Remarks
	summary.ChipSeconds = summary.Seconds
	if result.WrongResults > 0 && config.Part.Name == "" {
		summary.Remarks = append(summary.Remarks, "the capture was checked as one nm500; if it is of another part or a chain, say so with --chip and --chips")
	}
	if result.WrongResults > 0 && !result.BeganWithReset && o.load == "" {
		summary.Remarks = append(summary.Remarks, "the capture does not begin with a reset; if the chip already held neurons, give them with --load")
	}
	if result.WrongResults > 0 && result.BeganWithReset && o.load != "" {
		summary.Remarks = append(summary.Remarks, "the capture begins with a reset, which clears the neurons of --load")
	}
	if result.LostTrack && o.save != "" {
		o.remark("%s is not written, since a gap in the capture may hide what the neurons learned", o.save)
		o.save = ""
	}
	return o.conclude(summary, r)
}
