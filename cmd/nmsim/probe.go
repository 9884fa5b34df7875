package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/probe"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/spf13/cobra"
)

type probeOptions struct {
	*app
	deviceFlags
	hardwareFlags
	reportPath string
	list       bool
}

var probeReportKind = atomicfile.BeginsLike("a report of nmsim probe", regexp.QuoteMeta(probe.Heading))

func (a *app) probeCommand() *cobra.Command {
	o := &probeOptions{app: a}
	c := &cobra.Command{
		Use:   "probe --device FILE [flags]",
		Short: "Try nmsim's assumed rules on a real board",
		Long: `Run one short experiment on a real board for each rule that nmsim assumes or infers.

It prints what the board did beside what nmsim does, and writes a report that you can send
in. The report is a script, which "nmsim run" passes exactly if the board agreed. The board's
neurons are saved to a file first, and put back afterwards, also after Ctrl-C.

The exit status is 1 if the board disagreed, and 2 if the board or its link is faulty.`,
		Example: `  nmsim probe --device /dev/spidev0.0
  nmsim probe --device /dev/spidev0.0 --board braincard --report braincard.nms
  nmsim probe --device /dev/i2c-1
  nmsim probe --list`,
		Args: needs(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			switch {
			case o.list == (o.devicePath != ""):
				return errors.New("probe takes either --device, such as /dev/spidev0.0 or /dev/i2c-1, or --list")
			case o.list:
				o.printList()
				return nil
			}
			return o.probe()
		},
	}
	o.addDeviceFlags(c, "default: neuroshield on SPI, and cm1k-i2c on I2C")
	o.addChainFlags(c)
	c.Flags().StringVar(&o.reportPath, "report", "report.nms", "write the report to a `file`")
	c.Flags().BoolVar(&o.list, "list", false, "list the experiments, and the rules that a link cannot observe")
	return c
}

func (o *probeOptions) probe() error {
	file, err := o.files.createAs(o.reportPath, probeReportKind)
	if err != nil {
		return err
	}
	d, err := o.borrow(o.app, o.part, o.chips)
	if err != nil {
		return err
	}
	// The backup is new, and may have taken the report's name.
	if err := probeReportKind.Admit(o.reportPath); err != nil {
		return errors.Join(err, o.giveBack(o.app))
	}
	report, err := probe.Run(probe.On(d))
	notBack := o.giveBack(o.app)
	if err != nil {
		return errors.Join(err, notBack)
	}
	o.printResults(report)
	about := fmt.Sprintf("%s; nmsim %s.", describeDevice(d), versionText())
	if err := file.Fill(func(w io.Writer) error { return report.WriteScript(w, about) }); err != nil {
		return errors.Join(err, notBack)
	}
	verdict := o.out.Paint(console.Green, "ok  ")
	if !report.Agreed() || notBack != nil {
		verdict = o.out.Paint(console.Red, "FAIL")
		o.raise(statusFailed)
	}
	o.out.Printf("%s %s: %s\n     wrote %s\n", verdict, console.Safe(describeDevice(d)), report.Summary(), console.Safe(o.reportPath))
	return notBack
}

func describeDevice(d *device.Device) string {
	text := fmt.Sprintf("%s with %s at %s", d.Config.Board.Name, d.Part.Describe(d.Chips), d.Config.Path)
	if d.Config.Via == rig.SPI {
		text += fmt.Sprintf(", %v", d.Config.LinkSpeed)
	}
	return text
}

var outcomeStyles = map[probe.Outcome]console.Style{
	probe.Agrees: console.Green, probe.Differs: console.Red, probe.Unsteady: console.Yellow, probe.Skipped: console.Faint,
}

// printResults gives a row to each reading, and then explains each outcome other than agreement.
func (o *probeOptions) printResults(report *probe.Report) {
	rows := [][]string{{"experiment", "grade", "outcome", "read", "nmsim", "board"}}
	for _, r := range report.Results {
		rows = append(rows, []string{r.Name, r.Grade(), o.out.Paint(outcomeStyles[r.Outcome], string(r.Outcome))})
		for i, reading := range r.Readings {
			if i > 0 {
				rows = append(rows, []string{"", "", ""})
			}
			if reading.Differs() {
				reading.Board = o.out.Paint(console.Red, reading.Board)
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], reading.Of, reading.Assumed, reading.Board)
		}
	}
	o.out.Table("llllll", rows)
	o.out.Printf("\n")
	for _, r := range report.Results {
		switch r.Outcome {
		case probe.Differs:
			o.out.Paragraph(r.Name+": ", "The board does not follow this rule of nmsim. "+r.Rule)
		case probe.Unsteady, probe.Skipped:
			o.out.Paragraph(r.Name+": ", r.Why)
		}
	}
}

func (o *probeOptions) printList() {
	rows := [][]string{{"experiment", "grade", "rule"}}
	for _, e := range probe.Experiments() {
		rows = append(rows, []string{e.Name, e.Grade(), e.Rule})
	}
	o.out.Table("lll", rows)
	o.out.Printf("\n")
	rows = [][]string{{"no experiment", "why"}}
	for _, u := range probe.Unobservables() {
		rows = append(rows, []string{u.Name, u.Why})
	}
	o.out.Table("ll", rows)
}
