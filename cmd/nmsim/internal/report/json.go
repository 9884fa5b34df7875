package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

// jsonLines leaves the errors of writing to the printer, which keeps them.
type jsonLines struct{ p *console.Printer }

// head opens every object but a summary.
type head struct {
	Type    string            `json:"type"`
	File    string            `json:"file,omitempty"`
	Line    int               `json:"line,omitempty"`
	Frame   uint64            `json:"frame,omitempty"`
	Seconds registers.Seconds `json:"seconds,omitempty"`
	Tick    *uint64           `json:"tick,omitempty"`
}

func headOf(kind string, at registers.Place) head {
	h := head{Type: kind, File: at.File, Line: at.Line, Frame: at.Frame, Seconds: at.Time}
	if at.Tick > 0 {
		h.Tick = new(at.Tick - 1)
	}
	return h
}

// Command encodes what a burst's commands share only once.
func (f *jsonLines) Command(at registers.Place, e *registers.Event) {
	shared := struct {
		head
		Op       string `json:"op"`
		Register string `json:"register,omitempty"`
		ID       bool   `json:"id"`
		UNC      bool   `json:"unc"`
	}{head: headOf("command", at), Op: e.Op.String(), ID: e.Status == registers.Identified, UNC: e.Status == registers.Uncertain}
	if e.Op != registers.Reset {
		shared.Register = bus.Name(e.Address, e.Op)
	}
	object, _ := json.Marshal(shared)
	object = console.SafeJSON(object)
	e.Each(func(clock, clocks uint64, value uint16) {
		line := append(f.p.AvailableBuffer(), object[:len(object)-1]...)
		line = strconv.AppendUint(append(line, `,"value":`...), uint64(value), 10)
		line = strconv.AppendUint(append(line, `,"clock":`...), clock, 10)
		line = strconv.AppendUint(append(line, `,"clocks":`...), clocks, 10)
		_, _ = f.p.Write(append(line, "}\n"...))
	})
}

func (f *jsonLines) Read(at registers.Place, a registers.Address, value uint16) {
	f.p.JSON(struct {
		head
		Register string `json:"register"`
		Value    uint16 `json:"value"`
	}{headOf("read", at), bus.Name(a, registers.Read), value})
}

func (f *jsonLines) Failure(at registers.Place, message string) {
	f.p.JSON(struct {
		head
		Message string `json:"message"`
	}{headOf("failure", at), message})
}

// Finding waits for the summary, when its count is known.
func (f *jsonLines) Finding(registers.Finding) {}

func (f *jsonLines) findings(findings []registers.Finding) {
	for _, found := range findings {
		at, stack := found.Place, cmp.Or(found.Stack, new(registers.Stack))
		if blamed, known := stack.Blamed(); known {
			at.File, at.Line = blamed.File, blamed.Line
		}
		f.p.JSON(struct {
			head
			Rule    string           `json:"rule"`
			Level   string           `json:"level"`
			Message string           `json:"message"`
			Cure    string           `json:"cure"`
			Clock   uint64           `json:"clock"`
			Count   uint64           `json:"count"`
			Stack   []registers.Call `json:"stack,omitempty"`
			Hint    string           `json:"stack_hint,omitempty"`
		}{headOf("finding", at), found.Rule, fmt.Sprint(found.Level), found.Message, checker.Cure(found), found.Clock, found.Count, stack.Calls, stack.Hint})
	}
}

func (f *jsonLines) Summary(s *Summary) {
	f.findings(s.Findings)
	f.p.JSON(struct {
		Type string `json:"type"`
		*Summary
		Findings int `json:"findings"`
	}{"summary", s, len(s.Findings)})
}

func (f *jsonLines) Error(file string, err error) {
	f.p.JSON(struct {
		Type   string `json:"type"`
		File   string `json:"file"`
		Passed bool   `json:"passed"`
		Cause  string `json:"cause"`
	}{"summary", file, false, err.Error()})
}

// FailedJSON writes a whole report of a run that did not finish.
func FailedJSON(w io.Writer, cause error) error {
	p := console.New(w)
	To(p, true).Error("nmsim", cause)
	return p.Flush()
}
