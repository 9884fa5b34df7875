package ending

import (
	"fmt"
	"strings"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// Rule is the checker's rule for a sketch that stopped short.
const Rule = "sketch-unfinished"

func (w *Watch) remark(format string, args ...any) {
	w.remarks = append(w.remarks, fmt.Sprintf(format, args...))
}

// end reports whether the run was still going.
func (w *Watch) end() bool {
	going := !w.over
	w.over = true
	return going
}

func (w *Watch) function() string {
	if w.inLoop() {
		return "loop()"
	}
	return "setup()"
}

func (w *Watch) name(what Wait) string {
	if what == sameRead {
		return "a change of " + bus.Name(w.lastRead, registers.Read) + ", which it reads over and over"
	}
	return string(what)
}

// Interrupted ends the run at Ctrl-C, which is no failure.
func (w *Watch) Interrupted() {
	w.stop(fmt.Sprintf("the run was interrupted at %v", w.rig.Clock.Elapsed().Round(time.Microsecond)))
}

func (w *Watch) endAtLimit() { w.stop(fmt.Sprintf("--for ended the run at %v", w.rig.IO.Limit())) }

func (w *Watch) stop(how string) {
	if !w.end() {
		return
	}
	w.remark("%s, in %s", how, w.function())
	switch what := w.waitsFor(); {
	case !w.inLoop() && what != Nothing:
		w.remark("setup() was waiting for %s", w.name(what))
	case w.loopWasStarved():
		w.remark("%s", w.starvedLoop())
	}
	w.rig.IO.Stop()
}

// came reports whether the sketch was ever given the input that it now polls.
func (w *Watch) came(what Wait) bool {
	for _, p := range w.rig.IO.DrivenPins() {
		if what == Pin(p) {
			return true
		}
	}
	return what == Serial && w.tookInput || w.hasStimulus && strings.HasPrefix(string(what), analogPrefix)
}

// loopWasStarved reports whether loop() may have left the chip alone only for want of input.
func (w *Watch) loopWasStarved() bool {
	given := w.came(w.polled) && (w.polled != Serial || w.loopTookInput)
	return w.inLoop() && !w.loopUsedChip && w.polled != Nothing && w.polled != sameRead && !given
}

// ignoredInput reports whether the input that loop() polls for came, and was not what it wanted.
func (w *Watch) ignoredInput() bool { return w.polled == Serial && w.loopSawInput }

func (w *Watch) starvedLoop() string {
	if w.ignoredInput() {
		return "loop() left its input on Serial unread, and sent the chip nothing"
	}
	return fmt.Sprintf("loop() polled for %s, which never came, and sent the chip nothing", w.polled)
}

// noteStarvedLoop fails no run, since the makers' examples do their work in setup() and then offer a prompt.
func (w *Watch) noteStarvedLoop() {
	switch {
	case !w.loopWasStarved():
	case w.ignoredInput():
		w.remark("%s", w.starvedLoop())
	default:
		w.rig.IO.Report.ReportAs(registers.Note, Rule, "%s", w.starvedLoop())
	}
}

func (w *Watch) endLoops() {
	if !w.end() {
		return
	}
	w.noteStarvedLoop()
	// A loop() that only prints has not been cut off from finishing what setup() began.
	if w.loopUsedBus {
		w.remark("the run ended after %s of loop(); --loops or --for runs it longer", phrase.Plural(w.loops, "active call"))
		w.rig.IO.Stop()
	} else if w.activeLoops > 0 {
		w.remarkOnUnusedChip()
	}
}

// remarkOnUnusedChip is for a loop() that nmsim ended while it might still have done more.
func (w *Watch) remarkOnUnusedChip() {
	if !w.loopUsedChip && !w.loopWasStarved() {
		w.remark("the run ended at %v, and loop() had sent the chip nothing; --for runs it longer", w.rig.Clock.Elapsed().Round(time.Millisecond))
	}
}

func (w *Watch) endIdle() {
	if w.end() {
		w.noteStarvedLoop()
	}
}

// Settled is for a loop() that keeps returning, and can do nothing new until an input changes.
// It ends the run, unless --for, the stimulus or typed input keeps it going.
func (w *Watch) Settled() {
	if !w.expectsMore() {
		w.endIdle()
	}
}

// Hangs is for a sketch that will never do anything again, as at while (1);. It ends the run, at the time of --for if there is one.
func (w *Watch) Hangs() {
	if limit := w.rig.IO.Limit(); limit != 0 && !w.over {
		w.rig.Clock.Delay(limit - w.rig.Clock.Elapsed())
		w.endAtLimit()
		w.rig.IO.Report.ReportAs(registers.Warning, Rule, "the sketch hangs in %s, as at while (1);", w.function())
	} else if w.end() {
		w.rig.IO.Report.Reportf(Rule, "the sketch hangs in %s, as at while (1);, and waits for nothing at all", w.function())
		w.rig.IO.Stop()
	}
}

// Stuck ends the run of a setup() or loop() that will never return. Over calls it, and so may a host that knows sooner.
func (w *Watch) Stuck(what Wait) {
	if !w.end() {
		return
	}
	waits := "the sketch waits for " + w.name(what)
	switch {
	case what == Nothing:
		w.fail("%s has not returned after an hour of simulated time", w.function())
	case !w.inLoop():
		w.fail("%s, and never reached loop()", waits)
	case what == sameRead:
		w.fail("%s, and loop() never returns", waits)
	case !w.came(what):
		w.fail("%s in loop(), and was given none", waits)
	case w.returns == 1:
		w.rig.IO.Report.ReportAs(registers.Warning, Rule, "%s, which has ended, and never finished a loop()", waits)
	default:
		w.remark("%s, which has ended", waits)
	}
}

func (w *Watch) fail(format string, args ...any) {
	w.rig.IO.Report.Reportf(Rule, format+"; --for ends such a run normally", args...)
	w.rig.IO.Stop()
}
