package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/dataset"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/registers"
)

// rowPrinter gives what prints each verdict as it comes.
func (c *classifier) rowPrinter() func(*verdict) {
	if c.json {
		return (&jsonRows{classifier: c, quoted: map[string][]byte{}}).print
	}
	return newPlainRows(c).print
}

// plainRows is a table whose widths are known before its rows are.
type plainRows struct {
	*classifier
	rowWidth, nameWidth int
	line                []byte
}

func newPlainRows(c *classifier) *plainRows {
	const widestName = 24
	p := &plainRows{classifier: c, rowWidth: max(len("row"), len(strconv.Itoa(c.vectors[0].Len()))), nameWidth: len("answer")}
	widen := func(name string) { p.nameWidth = max(p.nameWidth, min(widestName, utf8.RuneCountInString(name))) }
	for _, name := range c.knowledge.Names {
		widen(name)
	}
	p.right(p.rowWidth, "row")
	if c.labels != nil {
		for _, text := range c.labels.Texts {
			widen(text)
		}
		p.left(p.nameWidth, "label")
	}
	p.left(len("identified"), "status")
	p.left(p.nameWidth, "answer")
	p.left(0, "distance")
	if c.dyn {
		p.left(p.nameWidth, "dyn")
		p.left(0, "clocks")
	}
	c.out.Printf("%s\n", c.out.Paint(console.Bold, p.take()))
	return p
}

func (p *plainRows) pad(width int, text string) {
	for range width - utf8.RuneCountInString(text) {
		p.line = append(p.line, ' ')
	}
}

func (p *plainRows) left(width int, text string) {
	p.line = append(append(p.line, text...), "  "...)
	p.pad(width, text)
}

func (p *plainRows) right(width int, text string) {
	p.pad(width, text)
	p.left(0, text)
}

func (p *plainRows) take() string {
	line := strings.TrimRight(string(p.line), " ")
	p.line = p.line[:0]
	return line
}

func (p *plainRows) name(category uint16) string {
	if category == 0 {
		return "-"
	}
	return console.Safe(p.knowledge.Name(category))
}

func (p *plainRows) print(v *verdict) {
	p.right(p.rowWidth, strconv.Itoa(v.row+1))
	wrong := false
	if p.labels != nil {
		label, category := p.label(v.row)
		wrong = category != v.decision.Category && v.status != registers.Unknown
		p.left(p.nameWidth, console.Safe(label))
	}
	distance := "-"
	if v.status != registers.Unknown {
		distance = strconv.Itoa(int(v.decision.Distance))
	}
	p.left(len("identified"), v.status.String())
	p.left(p.nameWidth, p.name(v.decision.Category))
	p.right(len("distance"), distance)
	if p.dyn {
		p.left(p.nameWidth, p.name(v.recall.Category))
		p.right(len("clocks"), strconv.Itoa(int(v.recall.Clocks)))
	}
	mark := func(holds bool, style console.Style, text string) {
		if holds {
			p.left(0, p.out.Paint(style, text))
		}
	}
	mark(wrong, console.Red, "wrong")
	mark(v.exact(), console.Green, "exact")
	mark(v.clipped, console.Yellow, "clipped")
	mark(v.decision.Degenerated, console.Yellow, "degenerated")
	mark(v.settled, console.Cyan, "settled by the second context")
	if len(v.answers) > 1 {
		mark(true, console.Faint, "answers: "+strings.Join(namesOf(v.answers, p.answer), ", "))
	}
	if p.dyn {
		mark(!v.recall.Sure(), console.Yellow, "dyn: "+(v.recall.Status&^dyn.Done).String())
		mark(v.recall.Category != 0, console.Faint, "recalled: "+components(v.recalled).join(' '))
	}
	p.out.Printf("%s\n", p.take())
}

func (p *plainRows) answer(a firmware.Answer) string {
	text := p.name(a.Category) + " at " + strconv.Itoa(int(a.Distance))
	if a.Degenerated {
		return text + " (degenerated)"
	}
	return text
}

// jsonRows lays its objects out by hand, since reflection takes longer than the neurons do.
type jsonRows struct {
	*classifier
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
		_ = errors.Join(printer.JSON(value), printer.Flush()) // A string always encodes.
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
	j.text(`,"answer":`, j.knowledge.Name(category))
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

func (j *jsonRows) print(v *verdict) {
	j.line = j.line[:0]
	j.number(`{"type":"row","row":`, v.row+1)
	j.text(`,"status":`, v.status.String())
	j.raw(",")
	j.answer(v.decision, v.exact())
	j.number(`,"clocks":`, int(v.clocks))
	j.flag(`,"clipped":`, v.clipped)
	if j.labels != nil {
		label, category := j.label(v.row)
		j.text(`,"label":`, label)
		j.flag(`,"correct":`, category == v.decision.Category)
	}
	if len(j.gcrs) > 1 {
		j.flag(`,"settled":`, v.settled)
	}
	if j.k > 1 {
		j.raw(`,"answers":[`)
		for i, a := range v.answers {
			if i > 0 {
				j.raw(",")
			}
			j.raw("{")
			j.answer(a, a.Exact() && j.vectors[0].Excess(v.row) == 0)
			j.raw("}")
		}
		j.raw("]")
	}
	if j.dyn {
		j.recall(v)
	}
	j.raw("}\n")
	_, _ = j.out.Write(j.line) // The printer keeps its error.
}

func (j *jsonRows) recall(v *verdict) {
	j.raw(`,"dyn":{`)
	j.category(v.recall.Category)
	j.number(`,"neuron":`, v.recall.NID)
	j.number(`,"clocks":`, int(v.recall.Clocks))
	j.flag(`,"sure":`, v.recall.Sure())
	j.text(`,"status":`, v.recall.Status.String())
	if v.recall.Category != 0 {
		j.raw(`,"recalled":` + components(v.recalled).list())
	}
	j.raw("}")
}

// eachWithResponses is each, and also writes every row's response vector: the
// categories of its K answers, with 0 where there were fewer, and its label.
func (c *classifier) eachWithResponses(w io.Writer, visitors []func(*verdict)) error {
	table := csv.NewWriter(w)
	cells := make([]string, c.k)
	for i := range cells {
		cells[i] = fmt.Sprintf("answer %d", i+1)
	}
	if c.labels != nil {
		cells = append(cells, dataset.TextCell(cmp.Or(c.vectors[0].Context.Label, "label")))
	}
	// The writer keeps its first error.
	_ = table.Write(cells)
	err := c.each(append(visitors, func(v *verdict) {
		for i := range c.k {
			cells[i] = "0"
			if i < len(v.answers) {
				cells[i] = strconv.Itoa(int(v.answers[i].Category))
			}
		}
		if c.labels != nil {
			label, _ := c.label(v.row)
			cells[c.k] = dataset.TextCell(label)
		}
		_ = table.Write(cells)
	})...)
	table.Flush()
	return cmp.Or(err, table.Error())
}
