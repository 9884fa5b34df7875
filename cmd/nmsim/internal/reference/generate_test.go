package reference

import (
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

// RegistersPage is the generated part of docs/registers.md.
func RegistersPage() string {
	var table, sections strings.Builder
	table.WriteString("| Address | Name | Normal mode | SR mode | After reset | Holds |\n|---|---|---|---|---|---|\n")
	for _, r := range registers.All() {
		fmt.Fprintf(&table, "| %s | [%s](#%s) | %s | %s | %s | %s |\n", address(&r), r.Name, strings.ToLower(r.Name), access(r.Normal), access(r.SR), r.AfterReset, r.Summary)
		fmt.Fprintf(&sections, "\n### %s\n\nClocks: %s.", r.Name, clocks(&r))
		for _, f := range r.Fields {
			fmt.Fprintf(&sections, " Bits %s: %s.", f.Bits, f.Meaning)
		}
		sections.WriteString("\n\n| Rule | Evidence |\n|---|---|\n")
		for _, rule := range r.Rules {
			fmt.Fprintf(&sections, "| %s | %s |\n", rule.Text, rule.Evidence)
		}
	}
	return table.String() + sections.String()
}

// RulesPage is the generated part of docs/checker.md.
func RulesPage() string {
	var page strings.Builder
	page.WriteString("| Rule | Level | Cause | Cure |\n|---|---|---|---|\n")
	for _, r := range checker.Rules() {
		fmt.Fprintf(&page, "| `%s` | %v | %s | %s |\n", r.Name, r.Level, r.Cause, r.Cure)
	}
	return page.String()
}

// AssumptionsPage is the generated part of docs/assumptions.md.
func AssumptionsPage() string {
	var page strings.Builder
	page.WriteString("| Name | nmsim assumes |\n|---|---|\n")
	for _, a := range registers.AllAssumptions() {
		fmt.Fprintf(&page, "| `%s` | %s |\n", a.Name, a.Text)
	}
	return page.String()
}

// CConstants is the generated part of the C header.
func CConstants() string {
	var list strings.Builder
	for _, r := range bus.Registers() {
		name := "NMSIM_" + strings.ReplaceAll(r.Name, ".", "_")
		fmt.Fprintf(&list, "    %-20s = 0x%04X, /* %s */\n", name, uint16(r.Address), r.Summary)
	}
	return list.String()
}
