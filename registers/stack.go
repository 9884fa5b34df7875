package registers

import (
	"fmt"
	"strings"
)

// A Call is one level of the firmware's call stack. What is not known of it is empty.
type Call struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Function string `json:"function,omitempty"`
	Source   string `json:"source,omitempty"` // the start of that line
	// Address places a call that has no line, as in "driver+0x11d4".
	Address string `json:"address,omitempty"`
}

func (c Call) String() string {
	where := c.Address
	if c.Line > 0 {
		where = fmt.Sprintf("%s:%d", c.File, c.Line)
	}
	if c.Function == "" {
		return where
	}
	return where + " in " + c.Function
}

// A Stack is where the firmware was when it made a mistake.
type Stack struct {
	// Calls begin with the innermost, and leave out those of the system and the Arduino core.
	Calls []Call
	// Hint says why lines are missing, and how to get them.
	Hint string
	// Register is the one that the mistaken command accessed. It is empty for a mistake on a link.
	Register string
}

// Culprit returns the index of the innermost call whose line names the register, or -1 if none does.
// The calls inside that one are the driver's helpers, which every command passes through.
func (s *Stack) Culprit() int {
	for i, call := range s.Calls {
		if s.Register != "" && names(call.Source, s.Register) {
			return i
		}
	}
	return -1
}

// names finds CAT in NM_CAT, getCAT, getCat and cat, but not in allocate or CATEGORY.
func names(source, register string) bool {
	isLower := func(at int) bool { return at >= 0 && at < len(source) && 'a' <= source[at] && source[at] <= 'z' }
	isUpper := func(at int) bool { return at >= 0 && at < len(source) && 'A' <= source[at] && source[at] <= 'Z' }
	beginsWord := func(at int) bool {
		return !isLower(at) && !isUpper(at) || !isLower(at-1) && !isUpper(at-1) || isLower(at-1) && isUpper(at)
	}
	register = register[strings.LastIndex(register, ".")+1:]
	for at := 0; at+len(register) <= len(source); at++ {
		if strings.EqualFold(source[at:at+len(register)], register) && beginsWord(at) && beginsWord(at+len(register)) {
			return true
		}
	}
	return false
}

// Blamed returns the one call to point at: the culprit, or else the innermost that has a line. s may be nil.
func (s *Stack) Blamed() (call Call, found bool) {
	if s == nil {
		return Call{}, false
	}
	for _, call := range s.Calls[max(0, s.Culprit()):] {
		if call.Line > 0 {
			return call, true
		}
	}
	return Call{}, false
}

// Lines lays the stack out for a report. It quotes the culprit's line, or every line if there is no culprit. s may be nil.
func (s *Stack) Lines() (lines []string) {
	if s == nil {
		return nil
	}
	// One long path must not push every quotation off the screen.
	const widest = 60
	culprit, width := s.Culprit(), 0
	for _, call := range s.Calls {
		width = max(width, min(widest, len([]rune(call.String()))))
	}
	for i, call := range s.Calls {
		if call.Source != "" && (culprit == i || culprit < 0) {
			lines = append(lines, fmt.Sprintf("%-*s   %s", width, call, call.Source))
		} else {
			lines = append(lines, call.String())
		}
	}
	if s.Hint != "" {
		lines = append(lines, "("+s.Hint+")")
	}
	return lines
}

// A Suspicion is why a stack is wanted. Any but Certain is for a command that only a later one can show to be a mistake.
type Suspicion uint8

// The suspicions.
const (
	Certain Suspicion = iota
	OfAnswer
	OfVector
	OfSetting
	OfMode
	OfRecord
	OfTransfer
	Suspicions // their number
)

// A Capture keeps the firmware's present call stack. It should be quick, and leave the work to the trace,
// which is seldom called. It returns nil if the firmware is making no call.
type Capture func(Suspicion) Trace

// A Trace fills in the calls and the hint of a stack that was captured.
type Trace func(into *Stack)
