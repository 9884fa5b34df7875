package waveform

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// maxDiagramCycles is the most that a diagram draws.
const maxDiagramCycles = 1000

// A diagram is a short run, to be drawn as in a datasheet.
type diagram struct {
	wires   []vcd.Wire
	caption string
	first   uint64 // edge
	lines   []bus.Pins
	values  [][]uint32 // by edge, then wire
	tooLong bool
}

// Diagram starts to collect the probe's samples for a timing diagram, and returns the function that draws it.
func (p *Probe) Diagram() func(io.Writer) error {
	c := p.rig.Chip
	d := &diagram{wires: p.wires, caption: fmt.Sprintf("%s at %v: a cycle is %v. DATA is hexadecimal, and dashed while nothing pulls it low.",
		c.Part().Describe(c.Chips()), c.Frequency(), c.Frequency().Seconds(1))}
	p.sinks = append(p.sinks, func(edge uint64, lines bus.Pins, values []uint32) {
		if d.lines == nil {
			d.first = edge
		}
		d.tooLong = len(d.lines) > 2*maxDiagramCycles
		if !d.tooLong {
			d.lines, d.values = append(d.lines, lines), append(d.values, slices.Clone(values))
		}
	})
	return d.writeSVG
}

// Sizes, in pixels.
const (
	edgeWidth, slope = 18, 2
	rowHeight, swing = 32, 18
	top, letterWidth = 62, 6.1
)

// A canvas places a diagram's edges in a picture.
type canvas struct {
	svg
	*diagram
	left int
}

func (c *canvas) x(edge int) int { return c.left + edge*edgeWidth }

// fitted centres the first of the texts that fits between two edges.
func (c *canvas) fitted(from, to, y int, class string, texts ...string) {
	for _, text := range texts {
		if float64(len([]rune(text)))*letterWidth <= float64((to-from)*edgeWidth-2*slope) {
			c.text((c.x(from)+c.x(to))/2, y, class, text)
			return
		}
	}
}

func (d *diagram) writeSVG(w io.Writer) error {
	if d.tooLong {
		return fmt.Errorf("a diagram holds at most %d cycles; choose them with --from and --to, or use --vcd", maxDiagramCycles)
	}
	rows, longestName := d.rows()
	c := &canvas{diagram: d, left: 24 + 8*longestName}
	bottom := top + len(rows)*rowHeight
	width := max(c.x(len(d.lines))+16, 16+int(letterWidth*float64(len(d.caption))))
	c.svg = beginSVG(w, width, bottom+40)
	for edge := 1; edge < len(d.lines); edge += 2 {
		c.path("grid", "M%d %dV%d", c.x(edge), top-8, bottom)
		c.fitted(edge-1, edge+1, bottom+12, "note", fmt.Sprint((d.first+uint64(edge))/2))
	}
	c.text(c.left-30, bottom+12, "note", "cycle")
	c.commands(bottom)
	for i, wire := range rows {
		y := top + i*rowHeight
		c.text(c.left-12, y+swing-4, "name", d.wires[wire].Name)
		if d.wires[wire].Width == 1 {
			c.line(wire, y)
		} else {
			c.words(wire, y)
		}
	}
	return c.end(bottom+32, d.caption)
}

// rows leaves out the side lines that never move.
func (d *diagram) rows() (rows []int, longestName int) {
	for i, wire := range d.wires {
		moves := slices.ContainsFunc(d.values, func(v []uint32) bool { return v[i] != d.values[0][i] })
		side := slices.Contains([]string{"G_RESET_", "CS_", "DYN_BUSY"}, wire.Name) || strings.Contains(wire.Name, "DC")
		if moves || !side {
			rows, longestName = append(rows, i), max(longestName, len(wire.Name))
		}
	}
	return rows, longestName
}

// runs visits each stretch of edges over which key stays the same.
func (c *canvas) runs(key func(edge int) uint32, visit func(from, to int)) {
	for from, to := 0, 1; from < len(c.lines); to++ {
		if to == len(c.lines) || key(to) != key(from) {
			visit(from, to)
			from = to
		}
	}
}

func (c *canvas) line(wire, y int) {
	var path strings.Builder
	c.runs(func(edge int) uint32 { return c.values[edge][wire] }, func(from, to int) {
		verb := "L"
		if from == 0 {
			verb = "M"
		}
		fmt.Fprintf(&path, "%s%d %dH%d", verb, c.x(from)+slope/2, y+swing*int(1-c.values[from][wire]), c.x(to)-slope/2)
	})
	c.path("wire", "%s", path.String())
}

func (c *canvas) words(wire, y int) {
	name := c.wires[wire].Name
	key := func(edge int) uint32 {
		if name == "REG" {
			// A register's name depends on the direction.
			return uint32(c.lines[edge] & (bus.REG | bus.RWN))
		}
		return c.values[edge][wire]
	}
	c.runs(key, func(from, to int) {
		value := c.values[from][wire]
		texts := []string{fmt.Sprint(value)}
		switch {
		case name == "DATA" && value == registers.Undriven:
			c.path("free", "M%d %dH%d", c.x(from), y+swing/2, c.x(to))
			return
		case name == "DATA":
			texts = []string{fmt.Sprintf("%04X", value), fmt.Sprintf("%X", value)}
		case name == "REG":
			command := parallel.Decode(c.lines[from])
			texts = []string{bus.Name(command.Address, command.Op), fmt.Sprintf("%X", value)}
		case strings.HasSuffix(name, "_state"):
			texts = []string{registers.State(value).String()}
		}
		c.path("word", "M%d %dl%d %dH%dl%d %dl%d %dH%dz", c.x(from), y+swing/2, slope, -swing/2, c.x(to)-slope, slope, swing/2, -slope, swing/2, c.x(from)+slope)
		c.fitted(from, to, y+swing-5, "value", texts...)
	})
}

// commands labels each period in which RDY is low. A run of components is one period.
func (c *canvas) commands(bottom int) {
	for from := 1; from < len(c.lines); from += 2 {
		if !c.lines[from].High(bus.DS) {
			continue
		}
		command := parallel.Decode(c.lines[from])
		op, a := command.Op, command.Address
		to, strobes := from+2, 1
		for ; to < len(c.lines) && !c.lines[to].High(bus.RDY); to += 2 {
			if c.lines[to].High(bus.DS) && (c.lines[to] ^ c.lines[from]).High(bus.REG) {
				break
			} else if c.lines[to].High(bus.DS) {
				strobes++
			}
		}
		if to >= len(c.lines) {
			return
		}
		name, times := bus.Name(a, op), ""
		if strobes > 1 {
			times = fmt.Sprintf(" ×%d", strobes)
		}
		c.path("strobe", "M%d %dV%d", c.x(from), top-26, bottom)
		c.path("span", "M%d %dv8m0 -4H%dm0 -4v8", c.x(from), top-26, c.x(to))
		// A lone short command may spread into the cycle that the host spends after it.
		spread := int(level(c.lines[from-1].High(bus.RDY) && c.lines[to].High(bus.RDY)))
		c.fitted(from-spread, to+spread, top-44, "command", op.String()+" "+name+times, name+times, name)
		c.fitted(from-spread, to+spread, top-30, "latency", phrase.Plural((to-from)/2, "clock"), fmt.Sprint((to-from)/2))
		from = to - 2
	}
}
