package script

import (
	"fmt"
	"io"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

// A Recorder writes commands as a script that replays them, and expects each value that was read. It
// ignores write errors, so give it a writer that remembers them, such as a bufio.Writer.
type Recorder struct {
	w io.Writer

	// The line that is being gathered.
	op      registers.Op
	address registers.Address
	values  valueList
	last    uint16
	count   int
	wide    bool // it holds a value that a vector cannot

	part registers.Part
}

// NewRecorder begins a script for that hardware.
func NewRecorder(w io.Writer, part registers.Part, chips int) *Recorder {
	fmt.Fprintf(w, "chip %s %d\n", part.Name, chips)
	return &Recorder{w: w, part: part}
}

// Observe records an event.
func (r *Recorder) Observe(e *registers.Event) {
	e.Each(func(_, _ uint64, value uint16) { r.Command(e.Op, e.Address, value) })
}

// Command records one read, write or reset.
func (r *Recorder) Command(op registers.Op, a registers.Address, value uint16) {
	const valuesPerLine = 256
	if op == registers.Reset {
		r.Line("reset")
		return
	}
	components := r.op == registers.Write && r.address == registers.COMP && !r.wide && r.count < r.part.Length
	endsVector := op == registers.Write && a == registers.LCOMP && value <= 0xFF
	sameLine := endsVector && components || op == r.op && a == r.address && r.count < valuesPerLine &&
		(op == registers.Read || value == r.last || !keepsLastWrite(a))
	if !sameLine {
		r.Flush()
	}
	r.op, r.address, r.last, r.wide = op, a, value, r.wide || value > 0xFF
	r.values.Add(value, func(v uint16) string { return bus.Format(a, v) })
	r.count++
	if a == registers.LCOMP {
		r.Flush()
	}
}

// Idle records that clocks passed.
func (r *Recorder) Idle(clocks uint64) {
	for ; clocks > 0; clocks -= min(clocks, MaxCount) {
		r.Line(fmt.Sprintf("idle %d", min(clocks, MaxCount)))
	}
}

// Line writes one line of text to the script as it is.
func (r *Recorder) Line(text string) {
	r.Flush()
	fmt.Fprintln(r.w, text)
}

// Flush ends the line that is being gathered.
func (r *Recorder) Flush() {
	switch name := bus.Name(r.address, r.op); {
	case r.count == 0:
	case r.address >= 1<<r.part.RegLines && bus.Find(r.address, r.op) == nil:
		fmt.Fprintf(r.w, "idle %d # %v %s, which does not exist\n", r.count, r.op, name)
	case r.op == registers.Read:
		fmt.Fprintf(r.w, "read %s == %v\n", name, &r.values)
	case r.address == registers.LCOMP && !r.wide:
		fmt.Fprintf(r.w, "vector %v\n", &r.values)
	default:
		fmt.Fprintf(r.w, "write %s %v\n", name, &r.values)
	}
	r.values, r.count, r.wide, r.op = valueList{text: r.values.text[:0]}, 0, false, 0
}
