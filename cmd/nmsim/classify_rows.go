package main

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/registers"
)

// rowPrinter returns the function that prints a verdict.
func (c *classifyRun) rowPrinter() func(*firmware.Verdict) {
	switch {
	case c.onlySummary:
		return func(*firmware.Verdict) {}
	case c.json:
		return (&jsonRows{classifyRun: c, quoted: map[string][]byte{}}).print
	}
	return newPlainRows(c).print
}

// plainRows prints each row as it is classified, so the columns' widths are fixed beforehand.
type plainRows struct {
	*classifyRun
	table *console.Table
}

func newPlainRows(c *classifyRun) *plainRows {
	const widestName = 24
	nameWidth := len("answer")
	widen := func(name string) { nameWidth = max(nameWidth, min(widestName, utf8.RuneCountInString(name))) }
	for _, name := range c.names {
		widen(name)
	}
	for _, label := range c.rows.Labels {
		widen(label.Text)
	}
	columns := []console.Column{c.sourceColumn()}
	if c.rows.Labels != nil {
		columns = append(columns, console.Column{Heading: "label", Width: nameWidth})
	}
	columns = append(columns, console.Column{Heading: "status", Width: len("identified")},
		console.Column{Heading: "answer", Width: nameWidth}, console.Column{Heading: "distance", Right: true})
	if c.how.Recall {
		columns = append(columns, console.Column{Heading: "dyn", Width: nameWidth}, console.Column{Heading: "clocks", Right: true})
	}
	return &plainRows{c, c.out.StartTable(columns)}
}

// source says where an example came from: a picture's file, a window's rows, or else its number.
func (c *classifyRun) source(row int) string {
	if file := c.rows.File(row); file != "" {
		return console.Safe(file)
	}
	if first, last := c.rows.Span(row); first > 0 {
		return strconv.Itoa(first) + "-" + strconv.Itoa(last)
	}
	return strconv.Itoa(row + 1)
}

func (c *classifyRun) sourceColumn() console.Column {
	column := console.Column{Heading: c.rows.Noun(), Width: len(c.source(c.rows.Len() - 1)), Right: true}
	if first, _ := c.rows.Span(0); first > 0 {
		column.Heading = "rows"
	}
	if c.rows.File(0) != "" {
		column.Right, column.Width = false, 0
		for row := range c.rows.Len() {
			column.Width = max(column.Width, utf8.RuneCountInString(c.source(row)))
		}
	}
	return column
}

func (p *plainRows) name(category uint16) string {
	if category == 0 {
		return "-"
	}
	return console.Safe(p.rows.CategoryName(category))
}

func (p *plainRows) print(v *firmware.Verdict) {
	p.table.Cell(p.source(v.Row))
	wrong := false
	if p.rows.Labels != nil {
		label := p.rows.Label(v.Row)
		wrong = label.Text != "" && label.Category != v.Decision.Category && v.Status != registers.Unknown
		p.table.Cell(cmp.Or(console.Safe(label.Text), "-"))
	}
	distance := "-"
	if v.Status != registers.Unknown {
		distance = strconv.Itoa(int(v.Decision.Distance))
	}
	p.table.Cell(v.Status.String())
	p.table.Cell(p.name(v.Decision.Category))
	p.table.Cell(distance)
	if p.how.Recall {
		p.table.Cell(p.name(v.Recall.Category))
		p.table.Cell(strconv.Itoa(int(v.Recall.Clocks)))
	}
	mark := func(holds bool, style console.Style, text string) {
		if holds {
			p.table.Cell(p.out.Paint(style, text))
		}
	}
	mark(wrong, console.Red, "wrong")
	mark(v.Exact(), console.Green, "exact")
	mark(v.Clipped, console.Yellow, "clipped")
	mark(v.Decision.Degenerated, console.Yellow, "degenerated")
	mark(v.Settled, console.Cyan, "settled by the second context")
	if len(v.Answers) > 1 {
		mark(true, console.Faint, "answers: "+strings.Join(namesOf(v.Answers, p.answer), ", "))
	}
	if p.how.Recall {
		mark(!v.Recall.Sure(), console.Yellow, "dyn: "+(v.Recall.Status&^dyn.Done).String())
		mark(v.Recall.Category != 0, console.Faint, "recalled: "+components(v.Recalled).join(' '))
	}
	p.table.EndRow()
}

func (p *plainRows) answer(a firmware.Answer) string {
	text := p.name(a.Category) + " at " + strconv.Itoa(int(a.Distance))
	if a.Degenerated {
		return text + " (degenerated)"
	}
	return text
}

// jsonRows builds its objects by hand, because encoding/json takes longer for a row than the neurons do.
type jsonRows struct {
	*classifyRun
	quoted map[string][]byte
	line   []byte
}

func (j *jsonRows) raw(text string) { j.line = append(j.line, text...) }

func (j *jsonRows) number(before string, value int) {
	j.line = strconv.AppendInt(append(j.line, before...), int64(value), 10)
}

func (j *jsonRows) flag(before string, value bool) {
	j.line = strconv.AppendBool(append(j.line, before...), value)
}

func (j *jsonRows) text(before, value string) {
	if j.quoted[value] == nil {
		var text bytes.Buffer
		printer := console.New(&text)
		printer.JSON(value)
		_ = printer.Flush() // A string always encodes.
		j.quoted[value] = bytes.TrimSpace(text.Bytes())
	}
	j.line = append(append(j.line, before...), j.quoted[value]...)
}

func (j *jsonRows) category(category uint16) {
	if category == 0 {
		j.raw(`"category":null,"answer":null`)
		return
	}
	j.number(`"category":`, int(category))
	j.text(`,"answer":`, j.rows.CategoryName(category))
}

func (j *jsonRows) answer(a firmware.Answer, exact bool) {
	j.category(a.Category)
	if a.Category == 0 {
		j.raw(`,"distance":null`)
	} else {
		j.number(`,"distance":`, int(a.Distance))
	}
	j.flag(`,"exact":`, exact)
	j.flag(`,"degenerated":`, a.Degenerated)
}

func (j *jsonRows) print(v *firmware.Verdict) {
	j.line = j.line[:0]
	j.number(`{"type":"row","row":`, v.Row+1)
	if file := j.rows.File(v.Row); file != "" {
		j.text(`,"file":`, file)
	}
	if first, last := j.rows.Span(v.Row); first > 0 {
		j.number(`,"first_row":`, first)
		j.number(`,"last_row":`, last)
	}
	j.text(`,"status":`, v.Status.String())
	j.raw(",")
	j.answer(v.Decision, v.Exact())
	j.number(`,"clocks":`, int(v.Clocks))
	j.flag(`,"clipped":`, v.Clipped)
	if label := j.rows.Label(v.Row); label.Text != "" {
		j.text(`,"label":`, label.Text)
		j.flag(`,"correct":`, label.Category == v.Decision.Category)
	}
	if j.secondGCR != 0 {
		j.flag(`,"settled":`, v.Settled)
	}
	if j.how.Answers() > 1 {
		j.raw(`,"answers":[`)
		for i, a := range v.Answers {
			if i > 0 {
				j.raw(",")
			}
			j.raw("{")
			j.answer(a, a.Exact() && j.rows.Excess(v.Row) == 0)
			j.raw("}")
		}
		j.raw("]")
	}
	if j.how.Recall {
		j.recall(v)
	}
	j.raw("}\n")
	_, _ = j.out.Write(j.line) // The printer keeps its error.
}

func (j *jsonRows) recall(v *firmware.Verdict) {
	j.raw(`,"dyn":{`)
	j.category(v.Recall.Category)
	j.number(`,"neuron":`, v.Recall.NID)
	j.number(`,"clocks":`, int(v.Recall.Clocks))
	j.flag(`,"sure":`, v.Recall.Sure())
	j.text(`,"status":`, v.Recall.Status.String())
	if v.Recall.Category != 0 {
		j.raw(`,"recalled":` + components(v.Recalled).list())
	}
	j.raw("}")
}
