package waveform

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

const (
	maxDiagramBytes = 1000
	bytesInStrip    = 12
	bitWidth        = 10 // pixels
)

// A serialDiagram draws each frame as a strip of its own, and shortens the pauses. A nil one collects nothing.
type serialDiagram struct {
	probe  *SerialProbe
	strips []*strip
	frame  *strip // the first strip of the frame under way
	time   uint64 // at the end of the last strip
	bytes  int

	// The commands that the chip has taken since the last label.
	command  string
	commands int
}

type strip struct {
	began    uint64
	command  string
	commands int
	bytes    int
	points   []point
	values   []byteValue
	width    float64
	byteFrom float64
}

// A point is the lines from a place in a strip on.
type point struct {
	x     float64
	lines bus.Pins
}

type byteValue struct {
	from, to float64
	line     bus.Pins
	value    byte
}

func (d *serialDiagram) shows(time uint64) bool {
	return d != nil && time >= d.probe.from && time < d.probe.to && d.bytes+len(d.strips)/2 <= 2*maxDiagramBytes
}

func (d *serialDiagram) beginStrip(time uint64) {
	if d.shows(time) {
		d.frame = d.addStrip(time)
	}
}

func (d *serialDiagram) addStrip(time uint64) *strip {
	s := &strip{began: time, points: []point{{0, d.probe.lines}}, width: bitWidth}
	d.strips, d.time = append(d.strips, s), time
	return s
}

// reach extends the last strip to a time. It returns nil outside the window.
func (d *serialDiagram) reach(time uint64) *strip {
	if !d.shows(time) {
		return nil
	}
	if d.strips == nil {
		d.beginStrip(time)
	}
	s := d.strips[len(d.strips)-1]
	s.width += bitWidth * min(1, float64(time-d.time)/d.probe.period)
	d.time = time
	return s
}

func (d *serialDiagram) change(time uint64, lines bus.Pins) {
	if s := d.reach(time); s != nil {
		s.points = append(s.points, point{s.width, lines})
	}
}

func (d *serialDiagram) beginByte(time uint64) {
	s := d.reach(time)
	if s == nil {
		return
	}
	if s.bytes == bytesInStrip {
		s = d.addStrip(time)
	}
	s.byteFrom = s.width
	s.bytes++
	d.bytes++
}

func (d *serialDiagram) endByte(line bus.Pins, value byte) {
	if d == nil {
		return
	}
	if s := d.reach(d.probe.time); s != nil && s.bytes > 0 {
		s.values = append(s.values, byteValue{s.byteFrom, s.width, line, value})
	}
}

func (d *serialDiagram) note(e *registers.Event) {
	switch {
	case d == nil, d.probe.rig.Config.Via == rig.I2C && e.Address.Module() != registers.ModuleChip:
	case e.Op == registers.Reset:
		d.command = "reset"
	default:
		d.command, d.commands = e.Op.String()+" "+bus.Name(e.Address, e.Op), d.commands+e.Commands()
	}
}

// label gives the commands that were noted to the frame that has just carried them.
func (d *serialDiagram) label() {
	if d == nil || d.command == "" {
		return
	}
	if d.frame != nil && d.frame.command == "" {
		d.frame.command, d.frame.commands = d.command, d.commands
	}
	d.command, d.commands = "", 0
}

func (d *serialDiagram) writeSVG(w io.Writer) error {
	if d.bytes > maxDiagramBytes || len(d.strips) > 2*maxDiagramBytes {
		return fmt.Errorf("a diagram holds at most %d bytes; choose them with --from and --to, or use --vcd", maxDiagramBytes)
	}
	const left, heading, rowHeight = 88, 26, 36
	p := d.probe
	rows := slices.DeleteFunc(slices.Clone(p.signals), func(s bus.Signal) bool { return s.Lines == bus.ResetN && !d.moves(s.Lines) })
	caption := fmt.Sprintf("%s on %s at %v. Bytes are hexadecimal, and pauses are shortened.",
		p.rig.Chip.Part().Describe(p.rig.Chip.Chips()), strings.ToUpper(p.rig.Config.Via.String()), p.rig.Config.LinkSpeed)
	width, stripHeight := 16+int(letterWidth*float64(len(caption))), heading+len(rows)*rowHeight
	for _, s := range d.strips {
		width = max(width, left+int(s.width)+2*bitWidth+16)
	}
	c := beginSVG(w, width, len(d.strips)*stripHeight+32)
	for i, s := range d.strips {
		top := i * stripHeight
		c.path("grid", "M8 %dH%d", top+stripHeight, width-8)
		c.text(8, top+17, "caption", fmt.Sprintf("%.2f µs", float64(s.began)/1e3))
		title := s.command
		if s.commands > 1 {
			title += fmt.Sprintf(" ×%d", s.commands)
		}
		c.text(left+int(s.width)/2, top+17, "command", title)
		for row, signal := range rows {
			y := top + heading + row*rowHeight
			c.text(left-12, y+swing-4, "name", signal.Name)
			s.draw(c, signal.Lines, left, y)
		}
	}
	return c.end(len(d.strips)*stripHeight+22, caption)
}

func (d *serialDiagram) moves(line bus.Pins) bool {
	return slices.ContainsFunc(d.strips, func(s *strip) bool {
		return slices.ContainsFunc(s.points, func(p point) bool { return (p.lines ^ bus.SerialIdle).High(line) })
	})
}

func (s *strip) draw(c svg, line bus.Pins, left, top int) {
	y := func(p point) int { return top + swing*int(1-level(p.lines.High(line))) }
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", left, y(s.points[0]))
	for i, p := range s.points[1:] {
		if y(p) != y(s.points[i]) {
			fmt.Fprintf(&path, "H%.1fV%d", float64(left)+p.x, y(p))
		}
	}
	c.path("wire", "%sH%d", path.String(), left+int(s.width)+bitWidth)
	for _, v := range s.values {
		if v.line == line {
			c.path("strobe", "M%d %dv8M%d %[2]dv8", left+int(v.from), top+swing+4, left+int(v.to))
			c.text(left+int(v.from+v.to)/2, top+swing+12, "latency", fmt.Sprintf("%02X", v.value))
		}
	}
}
