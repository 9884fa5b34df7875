package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/timing"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// linkBudget is the budget of a board, with its link.
func (o *timingOptions) linkBudget() error {
	config := o.config(registers.Part{}, 0)
	config.Board, config.Via, config.LinkSpeed, config.Allow = o.board, o.link(), o.linkSpeed, o.allow
	budget, err := timing.BudgetOnLink(config, o.length, o.k)
	if err != nil {
		return err
	}
	o.printLinkBudget(budget)
	report.Findings(o.out, o.json, budget.Findings)
	// Figures for a link that is too fast for its board are no promise, so here that warning fails too.
	o.overclocked = checker.Failed(budget.Findings)
	if o.overclocked {
		o.raise(statusFailed)
	}
	for _, cost := range budget.Costs {
		o.judgeRate(budget.Config.Board.Name, cost.Operation, cost.PerSecond)
	}
	o.printVerdicts()
	return nil
}

func (o *timingOptions) printLinkBudget(budget *timing.LinkBudget) {
	c := &budget.Config
	if o.json {
		for _, cost := range budget.Costs {
			o.out.JSON(struct {
				timingHead
				Chips     int                 `json:"chips"`
				Board     string              `json:"board"`
				Link      string              `json:"link"`
				LinkHertz registers.Frequency `json:"link_hertz,omitempty"`
				Vector    int                 `json:"vector"`
				timing.LinkCost
			}{timingHead{"budget", c.Part.Name, c.Frequency}, c.Chips, c.Board.Name, c.Via.String(), c.LinkSpeed, budget.Length, cost})
		}
		return
	}
	link := fmt.Sprintf("%s at %v", strings.ToUpper(c.Via.String()), c.LinkSpeed)
	leftOut := "the host's own gaps between bytes and between frames, and the time that it takes to make a vector"
	if c.Via == rig.Direct {
		link, leftOut = "no serial link", "the processor's own time for each access, and to make a vector"
	}
	o.out.Printf("%s: %s at %v, %s\n", c.Board.Name, c.Part.Describe(c.Chips), c.Frequency, link)
	table := [][]string{{phrase.Plural(budget.Length, "byte"), "frames", "link µs", "chip µs", "total µs", "a second"}}
	microseconds := func(s registers.Seconds) string { return fmt.Sprintf("%.2f", s*1e6) }
	for _, cost := range budget.Costs {
		table = append(table, []string{
			"  " + cost.Operation, fmt.Sprint(cost.Frames),
			microseconds(cost.LinkSeconds), microseconds(cost.ChipSeconds), microseconds(cost.Seconds), timing.FormatRate(cost.PerSecond),
		})
	}
	o.out.Table("l", table)
	o.out.Printf("\n")
	o.out.Paragraph("", "These time the reference driver on the model, at the datasheet's slowest latencies. They leave out "+
		leftOut+", so a real host is slower. None was measured on silicon.")
}

// A rateVerdict says whether some hardware reaches --rate.
type rateVerdict struct {
	Type      string  `json:"type"`
	Hardware  string  `json:"hardware"`
	Operation string  `json:"operation"`
	Needed    float64 `json:"needed_per_second"`
	Possible  float64 `json:"per_second"`
	Passed    bool    `json:"passed"`
}

// judgeRate holds an operation against --rate, if it is the recognition that --k asks for.
func (o *timingOptions) judgeRate(hardware, operation string, possible float64) {
	if o.rate != 0 && operation == timing.Recognition(o.k) {
		o.verdicts = append(o.verdicts, rateVerdict{"rate", hardware, operation, o.rate, possible, possible >= o.rate})
	}
}

func (o *timingOptions) printVerdicts() {
	for _, v := range o.verdicts {
		word, relation, proviso := o.out.Paint(console.Green, "ok  "), "enough for", ""
		if !v.Passed {
			relation = "short of"
		} else if o.overclocked {
			v.Passed, proviso = false, ", but only with a clock beyond its limit"
		}
		if !v.Passed {
			word = o.out.Paint(console.Red, "FAIL")
			o.raise(statusFailed)
		}
		if o.json {
			o.out.JSON(v)
			continue
		}
		o.out.Printf("%s %s: %s allows at most %s a second, which is %s %s%s\n",
			word, v.Hardware, strings.ToLower(v.Operation), timing.FormatRate(v.Possible), relation, strconv.FormatFloat(v.Needed, 'f', -1, 64), proviso)
	}
}
