package dataset

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// cellStart matches where a spreadsheet may start a cell. One that is set to semicolons or tabs
// starts a cell after each of those and after a line end, even inside quotes.
const cellStart = `((?:^|[;\t\n])[\s"]*)`

var (
	formula       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(cellStart + `('*[-=+@])`) })
	quotedFormula = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(cellStart + `'('*[-=+@])`) })
)

// TextCell makes text safe to write to a CSV file. It puts an apostrophe before
// whatever a spreadsheet would run as a formula, and spells out terminal controls.
func TextCell(text string) string {
	if numeric(text) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			fmt.Fprintf(&shown, `\x%02x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	return formula().ReplaceAllString(shown.String(), "$1'$2")
}

// withoutApostrophes removes the apostrophes that TextCell added.
func withoutApostrophes(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return quotedFormula().ReplaceAllString(cell, "$1$2")
}
