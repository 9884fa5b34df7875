// Package reference presents the tables of registers and rules: at the
// terminal. Its tests generate pages of the docs, and the C header's constants, from the same tables.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

const evidenceKey = "S: seen on silicon. D: stated by a maker, at that manual's page (N NM500, C CM1K, API, RBF). I: inferred. A: assumed."

// Topics lists what can be explained.
func Topics() []string {
	var topics []string
	for _, r := range bus.Registers() {
		topics = append(topics, r.Name)
	}
	return slices.Concat(topics, assumptionNames(), checker.RuleNames())
}

// Explain prints what a name stands for, or with none, a list of the names.
func Explain(p *console.Printer, name string) error {
	if name == "" {
		list(p)
		return nil
	}
	if r, err := bus.Named(name); err == nil {
		explainRegister(p, r)
		return nil
	}
	if r, err := checker.RuleNamed(name); err == nil {
		explainRule(p, r)
		return nil
	}
	for _, a := range registers.AllAssumptions() {
		if strings.EqualFold(a.Name, name) {
			p.Printf("%s (assumption)\n\n", p.Paint(console.Bold, a.Name))
			p.Paragraph("", strings.ReplaceAll(a.Text, "`", "")+" No source settles this, so a real chip may differ.")
			return nil
		}
	}
	var address registers.Address
	if _, err := fmt.Sscanf(name+"\n", "%v\n", &address); err == nil && address <= registers.NCOUNT {
		read, written := bus.Find(address, registers.Read), bus.Find(address, registers.Write)
		explainRegister(p, read)
		if written != read {
			p.Printf("\n")
			explainRegister(p, written)
		}
		return nil
	}
	return phrase.UnknownName("register or rule", name, Topics())
}

func list(p *console.Printer) {
	rows := [][]string{{"register", "address", "normal", "SR", ""}}
	for _, r := range bus.Registers() {
		rows = append(rows, []string{r.Name, address(&r), access(r.Normal), access(r.SR), r.Summary})
	}
	p.Table("lllll", rows)
	p.Printf("\n")
	for level := registers.Error; level >= registers.Note; level-- {
		var names []string
		for _, r := range checker.Rules() {
			if r.Level == level {
				names = append(names, r.Name)
			}
		}
		p.Paragraph(p.Paint(console.Bold, fmt.Sprintf("%-10s", level.String()+"s")), strings.Join(names, ", "))
	}
	p.Paragraph(p.Paint(console.Bold, "assumed   "), strings.Join(assumptionNames(), ", "))
}

func assumptionNames() (names []string) {
	for _, a := range registers.AllAssumptions() {
		names = append(names, a.Name)
	}
	return names
}

func address(r *registers.Register) string {
	if r.Address.Module() == registers.ModuleChip {
		return fmt.Sprintf("0x%02X", r.Address.Offset())
	}
	return fmt.Sprintf("%d:0x%02X", r.Address.Module(), r.Address.Offset())
}

func access(ops registers.Op) string {
	return [...]string{"-", "read", "write", "read, write"}[ops]
}

func clocks(r *registers.Register) string { return cmp.Or(r.Clocks, "1") }

func explainRegister(p *console.Printer, r *registers.Register) {
	p.Printf("%s (%s): %s\n\n", p.Paint(console.Bold, r.Name), address(r), r.Summary)
	fact := func(label, text string) {
		if text != "" {
			p.Paragraph(fmt.Sprintf("  %-13s", label), strings.ReplaceAll(text, "`", ""))
		}
	}
	fact("Normal mode", access(r.Normal))
	fact("SR mode", access(r.SR))
	fact("Clocks", clocks(r))
	fact("After reset", r.AfterReset)
	for _, f := range r.Fields {
		fact("Bits "+f.Bits, f.Meaning)
	}
	p.Printf("\n")
	for _, rule := range r.Rules {
		p.Paragraph("  - ", strings.ReplaceAll(rule.Text+" ["+rule.Evidence+"]", "`", ""))
	}
	if len(r.Rules) > 0 {
		p.Printf("\n")
		p.Paragraph("", evidenceKey+" No clock count was measured on silicon.")
	}
}

func explainRule(p *console.Printer, r checker.Rule) {
	p.Printf("%s (%v)\n\n", p.Paint(console.Bold, r.Name), r.Level)
	p.Paragraph("Cause: ", r.Cause)
	p.Paragraph("Cure:  ", r.Cure)
	for _, example := range [][2]string{{"This script trips it:", r.Trips}, {"This one does not:", r.Avoids}, {"No script can trip it. This does:", r.Otherwise}} {
		if example[1] != "" {
			p.Printf("\n%s\n\n    %s\n", example[0], strings.ReplaceAll(strings.TrimSpace(example[1]), "\n", "\n    "))
		}
	}
	p.Printf("\nSilence it with --allow %s, or in a script with: allow %[1]s\n", r.Name)
}
