package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/timing"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

type timingOptions struct {
	*app
	hardwareFlags
	linkFlags
	verdictFlags
	length, k int
	rate      float64
	json      bool

	counts      map[timing.Verdict]int // of the datasheet's figures; nil for a budget
	verdicts    []rateVerdict
	overclocked bool
}

func (a *app) timingCommand() *cobra.Command {
	o := &timingOptions{app: a}
	c := &cobra.Command{
		Use:   "timing [flags]",
		Short: "Check the model's timing against the datasheet, or work out a budget",
		Long: `Measure each command and operation in the datasheet by watching RDY on the model's
pins, and show both figures. This shows agreement with the datasheet, not with silicon.

With --vector, --k, --chips or --rate it prints a budget instead, in recognitions per second
on the parallel bus. With --board or --link-speed, the budget is that of the reference driver
through the board's link. If it falls short of --rate, the exit status is 1.`,
		Example: "  nmsim timing\n  nmsim timing --chip cm1k --clock 16MHz\n  nmsim timing --chip nm500 --chips 4 --vector 64 --k 5\n  nmsim timing --board neuroshield --vector 64 --k 3 --rate 2kHz",
		Args:    needs(0, 0, "no arguments"),
		RunE:    func(*cobra.Command, []string) error { return o.run() },
	}
	o.add(c)
	o.addLinkFlags(c, "default: none, but the parallel bus")
	o.addAllowFlag(c)
	parsedFlag(c, &o.length, "vector", "budget for a vector of that many `bytes` (default: a neuron's length)", positive)
	parsedFlag(c, &o.k, "k", "budget for that `number` of answers", positive)
	parsedFlag(c, &o.rate, "rate", "fail unless this `rate` of recognitions is possible, such as 500 or 2kHz", timing.ParseRate)
	c.Flags().BoolVar(&o.json, "json", false, "print JSON Lines")
	return c
}

func (o *timingOptions) maker(part registers.Part) timing.Maker {
	return func(chips int) (*chip.Chip, error) {
		frequency := o.frequency
		if chips > max(1, o.chips) {
			// The datasheet's rows about chains keep to a chain's limit.
			frequency = min(frequency, part.ChainClock)
		}
		return chip.New(part, chips, chip.WithFrequency(frequency))
	}
}

// parts returns the part given with --chip, or else every part that fits the other flags.
func (o *timingOptions) parts() []registers.Part {
	if o.part.Name != "" {
		return []registers.Part{o.part}
	}
	able := slices.DeleteFunc(registers.Parts(), func(p registers.Part) bool {
		return o.length > p.Length || o.chips > p.MaxChips() || o.k > max(1, o.chips)*p.Neurons
	})
	if fast := slices.DeleteFunc(slices.Clone(able), func(p registers.Part) bool { return o.frequency > p.MaxClock(o.chips) }); len(fast) > 0 {
		return fast
	}
	if len(able) == 0 {
		// The largest part gives the clearest error message.
		return []registers.Part{registers.CM1K}
	}
	return able
}

type timingHead struct {
	Type  string              `json:"type"`
	Part  string              `json:"part"`
	Hertz registers.Frequency `json:"hertz,omitempty"`
}

func (o *timingOptions) run() error {
	if o.linkGiven() {
		return o.linkBudget()
	}
	show := o.verify
	if o.length+o.k+o.chips > 0 || o.rate != 0 {
		show = o.budget
	}
	if err := show(); err != nil {
		return err
	}
	before := o.status
	err := o.judgeClock(o.app, o.json, o.frequency, max(1, o.chips), o.parts()...)
	o.overclocked = o.status != before
	o.printVerdicts()
	if o.json && o.counts != nil && err == nil {
		o.out.JSON(map[string]any{
			"type": "summary", "passed": o.status == 0,
			"agree": o.counts[timing.Agrees], "contradicted": o.counts[timing.Contradicted], "failures": o.counts[timing.Differs],
		})
	}
	return err
}

func (o *timingOptions) verify() error {
	o.counts = map[timing.Verdict]int{}
	for _, part := range o.parts() {
		rows, err := timing.Verify(part, o.maker(part))
		if err != nil {
			return err
		}
		for _, row := range rows {
			o.counts[row.Verdict]++
		}
		o.printRows(part, rows)
	}
	if o.counts[timing.Differs] > 0 {
		o.raise(statusFailed)
	}
	if o.json {
		return nil
	}
	o.out.Paragraph("", `"clocks" are counted from RDY on the model's pins; "cycles" are what a host that waits for RDY spends. `+
		`Where a total is 1 more than the sum of the datasheet's own latencies, the model follows the latencies. `+
		`The manual's microseconds for best match and top K fit neither figure, and NeuroMem API 6.3 (page 9) says 19 clocks an answer. `+
		`The NM500's figures stand for the other parts too. `+timing.Sources)
	o.out.Printf("\n%d figures agree with the datasheet, %d differ, and on %d it contradicts itself.\nNo clock count was measured on silicon.\n",
		o.counts[timing.Agrees], o.counts[timing.Differs], o.counts[timing.Contradicted])
	return nil
}

func (o *timingOptions) printRows(part registers.Part, rows []timing.Row) {
	if o.json {
		for _, row := range rows {
			o.out.JSON(struct {
				timingHead
				timing.Row
			}{timingHead{Type: "timing", Part: part.Name}, row})
		}
		return
	}
	title := fmt.Sprintf("%s at %v", part.Name, cmp.Or(o.frequency, part.Clock))
	if part.ChainClock != 0 && (o.frequency == 0 || o.frequency > part.ChainClock) {
		title += fmt.Sprintf(", and at %v in a chain", part.ChainClock)
	}
	table := [][]string{{title, "source", "datasheet", "clocks", "cycles", "µs", "verdict"}}
	styles := map[timing.Verdict]console.Style{timing.Agrees: console.Green, timing.Contradicted: console.Yellow, timing.Differs: console.Red}
	for i, row := range rows {
		if i == 0 || row.Section != rows[i-1].Section {
			table = append(table, []string{o.out.Paint(console.Faint, row.Section)})
		}
		verdict := string(row.Verdict)
		if row.Sum != 0 {
			verdict += fmt.Sprintf(": its latencies sum to %d", row.Sum)
		}
		table = append(table, []string{
			"  " + row.Operation, row.Source, fmt.Sprint(row.Datasheet), fmt.Sprint(row.Clocks), fmt.Sprint(row.Cycles),
			fmt.Sprintf("%.2f", row.Seconds*1e6), o.out.Paint(styles[row.Verdict], verdict),
		})
	}
	o.out.Table("llrrrrl", table)
	o.out.Printf("\n")
}

func (o *timingOptions) budget() error {
	for _, part := range o.parts() {
		chips, length := max(1, o.chips), cmp.Or(o.length, part.Length)
		costs, err := timing.Budget(part, o.maker(part), chips, length, o.k)
		if err != nil {
			return err
		}
		frequency := cmp.Or(o.frequency, part.MaxClock(chips))
		table := [][]string{{fmt.Sprintf("%s at %v, %d bytes", part.Describe(chips), frequency, length), "clocks", "µs", "a second", "cycles", "a second, waiting for RDY"}}
		for _, cost := range costs {
			table = append(table, []string{
				"  " + cost.Operation, fmt.Sprint(cost.Clocks), fmt.Sprintf("%.2f", cost.Seconds*1e6), fmt.Sprintf("%.0f", cost.PerSecond),
				fmt.Sprint(cost.Cycles), fmt.Sprintf("%.0f", cost.HostPerSecond),
			})
			o.judgeRate(part.Describe(chips), cost.Operation, cost.HostPerSecond)
			if o.json {
				o.out.JSON(struct {
					timingHead
					Chips  int `json:"chips"`
					Vector int `json:"vector"`
					timing.Cost
				}{timingHead{"budget", part.Name, frequency}, chips, length, cost})
			}
		}
		if !o.json {
			o.out.Table("l", table)
			o.out.Printf("\n")
		}
	}
	if !o.json {
		o.out.Printf("Recognitions a second at the datasheet's slowest latencies, on the parallel bus. None was measured on silicon.\n")
	}
	return nil
}
