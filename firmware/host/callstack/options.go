package callstack

import (
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

// Options say how a host is to show where a mistake was made.
type Options struct {
	Lines Lines
	// BreakOn names the rules whose findings stop the firmware for a debugger. Tell then takes remarks on that.
	BreakOn []string
	Tell    func(remark string)
}

// BreakWith has the checker call stop for those rules. stop reports false if the firmware is no longer running.
// A mistake that the next command could excuse stops it at once, since by then the debugger would show another line.
func (o Options) BreakWith(c *checker.Checker, stop func(registers.Finding) bool) {
	if o.BreakOn == nil {
		return
	}
	announce, suspected := c.OnFinding, map[string]bool{}
	c.OnSuspicion = func(f registers.Finding) {
		if slices.Contains(o.BreakOn, f.Rule) && stop(f) {
			suspected[f.Message] = true
			o.Tell(fmt.Sprintf("stopping at what is %s, unless a Write CAT follows: %s", f.Rule, f.Message))
		}
	}
	c.OnFinding = func(f registers.Finding) {
		if announce != nil {
			announce(f)
		}
		if slices.Contains(o.BreakOn, f.Rule) && !suspected[f.Message] && !stop(f) {
			o.Tell(f.Rule + " showed only at the end, so --break-on could not stop there")
		}
	}
}
