// Package ending decides when the run of a sketch is over, and says why. A sketch never ends
// by itself, so every host that runs one tells a [Watch] what it does, and asks [Watch.Over].
package ending

import (
	"fmt"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// These times are simulated, and apply only without --for.
const (
	// IdleTime is how long loop() may keep returning with no bus traffic or output.
	IdleTime = 10 * time.Second
	// LongestWait is how long one call of setup() or loop() may poll something that does not change.
	LongestWait = time.Minute
	// LongestCall is how long one call of setup() or loop() may take, whatever it does.
	LongestCall = time.Hour
	// LongestSleep is the most that one delay counts towards the times above.
	LongestSleep = time.Second
)

// A Wait names what a sketch polls.
type Wait string

// The waits that need no number.
const (
	Nothing Wait = ""
	Serial  Wait = "input on Serial"

	sameRead Wait = "a register" // The message names it.
)

// Pin is the wait for a change of a digital input.
func Pin(p board.Pin) Wait { return Wait("a change of " + p.String()) }

// Analog is the wait for a change of an analog input.
func Analog(channel int) Wait { return Wait(fmt.Sprint(analogPrefix, channel)) }

const analogPrefix = "a change of A"

// A Watch follows one run. It sees the chip's commands by itself.
type Watch struct {
	// InputPending is set by the host while it has typed input that the sketch is still to be offered.
	InputPending bool
	// LongestSilence, unless 0, is how long one call may go with no bus traffic or output.
	LongestSilence time.Duration

	rig                  *rig.Rig
	loops                int
	isCurie, hasStimulus bool
	over                 bool
	remarks              []string

	returns       int  // of setup() and loop()
	activeLoops   int  // since the last input
	active        bool // this call has had bus traffic or output
	loopUsedBus   bool
	loopUsedChip  bool
	tookInput     bool
	loopTookInput bool
	loopSawInput  bool

	// These are readings of effort.
	callBegan, lastActive, lastProgress, lastPoll, asksUntil, lastBusy time.Duration
	// adjustment is effort less the simulated time.
	adjustment time.Duration
	// The chip's events set these, and Over turns them into times, since reading the clock is slow.
	progressed, reread, busy bool

	polled     Wait
	lastRead   registers.Address
	valuesRead map[registers.Address]uint16
}

// New starts to watch a sketch that is about to run setup(). loops is the value of --loops.
func New(r *rig.Rig, loops int) *Watch {
	w := &Watch{rig: r, loops: loops, valuesRead: map[registers.Address]uint16{}}
	w.isCurie, w.hasStimulus = r.Config.Board.Name == bus.Arduino101.Name, r.Config.Stimulus != nil
	r.Chip.Observe(w.observe)
	return w
}

// effort is the simulated time, with long delays cut short and output counted.
func (w *Watch) effort() time.Duration { return w.rig.Clock.Elapsed() + w.adjustment }

func (w *Watch) inLoop() bool { return w.returns > 0 }

func (w *Watch) observe(e *registers.Event) {
	// A Curie's commands cross no link, and an endless loop of them would take hours to fill a simulated minute.
	const spiCommandTime = 40 * time.Microsecond
	if w.isCurie {
		w.adjustment += spiCommandTime
	}
	w.Traffic()
	w.loopUsedChip = w.inLoop()
	if e.Op != registers.Read {
		w.progressed = true
		return
	}
	if last, known := w.valuesRead[e.Address]; known && last == e.Value {
		w.reread, w.lastRead = true, e.Address
		return
	}
	w.valuesRead[e.Address], w.progressed = e.Value, true
}

// Traffic is for a transfer on a bus, to any device.
func (w *Watch) Traffic() { w.active, w.busy, w.loopUsedBus = true, true, w.inLoop() }

// Output is for bytes that the sketch printed. instant says that the host's clock did not count their time.
func (w *Watch) Output(bytes int, instant bool) {
	const byteAt9600Baud = time.Millisecond
	if instant {
		w.adjustment += time.Duration(bytes) * byteAt9600Baud
	}
	w.active, w.busy = true, true
}

// Slept is for one call of delay(), once the clock has counted it.
func (w *Watch) Slept(d time.Duration) { w.adjustment -= max(0, d-LongestSleep) }

// Polled is for a look at Serial that found nothing, and for any read of an input pin.
func (w *Watch) Polled(what Wait) {
	w.polled, w.lastPoll = what, w.effort()
	if what == Serial {
		w.asksUntil = w.lastPoll + IdleTime
	}
}

// AsksForInput reports whether the sketch has lately looked at Serial, so that typed input would be taken.
func (w *Watch) AsksForInput() bool { return w.effort() < w.asksUntil }

// SawInput is for a look at Serial that found typed input.
func (w *Watch) SawInput() { w.loopSawInput = w.inLoop() }

// TookInput is for typed input that the sketch has read.
func (w *Watch) TookInput() {
	w.tookInput, w.loopTookInput = true, w.inLoop()
	w.restart()
}

// restart begins every count again, since new input may change what the sketch does.
func (w *Watch) restart() {
	now := w.effort()
	w.activeLoops, w.callBegan, w.lastActive, w.lastProgress = 0, now, now, now
}

// Returned is for each return of setup() or loop(). One call may stand for many idle loops.
func (w *Watch) Returned() {
	now := w.effort()
	switch {
	case !w.inLoop():
		w.polled, w.lastActive, w.asksUntil = Nothing, now, 0
	case w.active:
		w.activeLoops, w.lastActive = w.activeLoops+1, now
	}
	w.returns++
	w.active, w.callBegan, w.lastProgress = false, now, now
	if !w.expectsMore() && w.activeLoops >= w.loops {
		w.endLoops()
	}
	if !w.expectsMore() && now-w.lastActive >= IdleTime {
		w.endIdle()
		w.remarkOnUnusedChip()
	}
}

// expectsMore reports whether --for, the stimulus or typed input keeps the run going.
func (w *Watch) expectsMore() bool {
	_, changes := w.rig.IO.NextChange()
	if changes || w.InputPending {
		w.restart()
	}
	return changes || w.InputPending || w.rig.IO.Limit() != 0
}

// Over reports whether the run has ended. Call it after Returned, and at least once a simulated second.
func (w *Watch) Over() bool {
	if w.over {
		return true
	}
	now := w.effort()
	if w.progressed {
		w.lastProgress = now
	} else if w.reread {
		w.polled, w.lastPoll = sameRead, now
	}
	if w.busy {
		w.lastBusy = now
	}
	w.progressed, w.reread, w.busy = false, false, false
	switch {
	case w.rig.IO.TimeIsUp():
		w.endAtLimit()
	case w.expectsMore():
	case now-w.lastProgress >= LongestWait && w.waitsFor() != Nothing, now-w.callBegan >= LongestCall:
		w.Stuck(w.waitsFor())
	case w.LongestSilence != 0 && now-max(w.lastBusy, w.callBegan) >= w.LongestSilence && w.end():
		w.fail("%s has had no bus traffic or output for %v, and has not returned", w.function(), w.LongestSilence)
	}
	return w.over
}

// waitsFor gives what the sketch has polled since it last made progress, if it still does.
func (w *Watch) waitsFor() Wait {
	if w.lastPoll < w.lastProgress || w.effort()-w.lastPoll > IdleTime {
		return Nothing
	}
	return w.polled
}

// Remarks says how the run ended, where that is no mistake.
func (w *Watch) Remarks() []string { return w.remarks }
