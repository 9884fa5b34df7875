package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

type checkOptions struct {
	session
	board        bus.Board
	tickPerClock bool
	unknownState bool
	mappings     []string
	scriptPath   string
	json         bool
}

func (a *app) checkCommand() *cobra.Command {
	o := &checkOptions{session: session{app: a}}
	c := &cobra.Command{
		Use:   "check [flags] CAPTURE",
		Short: "Check a capture of SPI, I2C or the parallel bus against the model",
		Long: `Read a capture from a logic analyser or a testbench (- is standard input), decode the
commands, and replay them on the model. Each wrong reply, wrong latency and broken
rule is reported with its time, and makes the exit status 1.

A capture is a VCD, a sigrok session (.sr), or the CSV of samples that Saleae Logic
or sigrok exports. It may be gzipped. The bus is found by its signals:

  SPI        CS, SCK, MOSI and MISO
  I2C        SCL and SDA
  parallel   G_CLK, DS, RW_, REG, DATA and RDY; also G_RESET_, CS_, ID_ and UNC_

Their usual other names are understood, in any scope or letter case, and --map names
the rest. The model starts empty, unless --load gives it the board's neurons.`,
		Example: `  nmsim check testbench.vcd
  nmsim check --map CS=D0,SCK=D1,MOSI=D2,MISO=D3 board.sr
  nmsim check --board braincard --unknown-state digital.csv.gz
  nmsim check --chip cm1k --map DS=strobe,DATA=D,G_RESET_=!reset analyser.vcd
  nmsim check --load neurons.nmk --script decoded.nms late-start.vcd`,
		Args: needs(1, 1, "one capture"),
		RunE: func(_ *cobra.Command, args []string) error { return o.end(o.run(args[0])) },
	}
	addBoardFlag(c, &o.board, "default: neuroshield for SPI, and cm1k-i2c for I2C alone")
	o.addFlags(c)
	flags := c.Flags()
	_ = flags.MarkHidden("clock") // it is refused below, with the reason
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	flags.StringSliceVar(&o.mappings, "map", nil, "name a line's signal, as `LINE=SIGNAL`; a ! before the signal inverts it")
	flags.BoolVar(&o.tickPerClock, "tick-per-clock", false, "take each tick as one rising edge of G_CLK, as from an on-chip analyser")
	flags.BoolVar(&o.unknownState, "unknown-state", false, "for a chip that was already in use: judge no result before the first reset or FORGET")
	flags.StringVar(&o.scriptPath, "script", "", "write the decoded commands as a script to a `file`")
	return c
}

func (o *checkOptions) run(path string) error {
	if o.frequency != 0 {
		return errors.New("check takes no --clock: the capture has its own")
	}
	if o.unknownState && o.load != "" {
		return errors.New("--load gives the chip's state, so it does not go with --unknown-state")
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
	check := &capture.Check{File: path, TickPerClock: o.tickPerClock, UnknownState: o.unknownState}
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
	file, err := samples.Open(source)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer file.Close() //nolint:errcheck // only read
	scriptFile, err := o.files.createAs(o.scriptPath, scriptKind)
	if err != nil {
		return err
	}
	part, chips := capture.Hardware(file.Declared())
	config := o.configOn(o.board, part, chips)
	config.Board, config.Place = cmp.Or(o.board, capture.Board(file.Declared(), check.Map)), check.Place
	r, err := o.build(config)
	if err != nil {
		return err
	}
	check.OnFailure = func(message string) { o.fail(check.Place(), message) }
	var recorder *script.Recorder
	if scriptFile != nil {
		recorder = script.NewRecorder(scriptFile, r.Chip.Part(), r.Chip.Chips())
		check.OnCommand = recorder.Command
		if o.load != "" {
			recorder.Line(o.loadReminder())
		}
	}

	result, err := r.Check(check, file.Source)
	if err != nil {
		return err
	}
	o.log.Info("decoded", zap.Strings("signals", result.Signals))
	if recorder != nil && !o.keepsOld(scriptFile, r) {
		if result.Compared < result.Replies {
			recorder.Line(fmt.Sprintf("# Only %d of the %d replies were compared. One that the capture does not show has the model's value.", result.Compared, result.Replies))
		}
		recorder.Flush()
		if err := scriptFile.Commit(); err != nil {
			return err
		}
	}
	summary := report.Summarize(path, r, !result.IsSerial)
	summary.Cycles, summary.Frequency, summary.Remarks = result.Cycles, result.Frequency, result.Remarks
	summary.Frames, summary.LinkSeconds, summary.Others = result.Frames, result.LinkSeconds, r.IO.Others()
	if !result.IsSerial {
		summary.ChipSeconds = summary.Seconds
	}
	if result.WrongResults > 0 {
		summary.Remarks = append(summary.Remarks, o.likelyCauses(&result, config, r)...)
	}
	if result.LostTrack && o.save != "" {
		o.remark("%s is not written, since a gap in the capture may hide what the neurons learned", o.save)
		o.save = ""
	}
	return o.conclude(summary, r)
}

// likelyCauses lists what the user may not have said, for a capture with a wrong result.
func (o *checkOptions) likelyCauses(result *capture.Result, asked rig.Config, r *rig.Rig) (remarks []string) {
	if asked.Part.Name == "" && o.board.Name == "" {
		flags := "--chip and --chips"
		if result.IsSerial {
			flags = "--board, or " + flags
		}
		remarks = append(remarks, fmt.Sprintf("the capture was checked as %s; if it is of another part or a chain, say so with %s",
			r.Chip.Part().Describe(r.Chip.Chips()), flags))
	}
	switch {
	case result.BeganWithReset && o.load != "":
		remarks = append(remarks, "the capture begins with a reset, which clears the neurons of --load")
	case !result.BeganWithReset && !result.ClearedInTime && o.load == "" && !o.unknownState:
		remarks = append(remarks, "the capture does not begin with a reset; if the chip already held neurons, give them with --load, or add --unknown-state")
	}
	return remarks
}
