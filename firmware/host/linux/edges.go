//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"slices"
	"time"

	"github.com/nmsim/nmsim/firmware/board"
)

// An edgeDetector follows one input, for add_event_detect or wait_for_edge.
type edgeDetector struct {
	pin           board.Pin
	channel, edge int
	bounceTime    time.Duration
	hasCallback   bool

	high, detected bool
	quietUntil     time.Duration
}

// detect reports whether the edge has come since the last call.
func (d *edgeDetector) detect(w *wiring) bool {
	wasHigh, now := d.high, w.rig.Clock.Elapsed()
	d.high = w.rig.IO.Level(d.pin)
	if d.high == wasHigh || d.edge != bothWays && d.high != (d.edge == rising) || now < d.quietUntil {
		return false
	}
	d.detected, d.quietUntil = true, now+d.bounceTime
	return true
}

// detectEdges reports whether a thread has an edge to act on.
func (g *gpio) detectEdges() (wakes bool) {
	for _, d := range g.waits {
		wakes = d.detect(g.wiring) || wakes
	}
	for _, m := range g.modules {
		earlier := len(m.callbacksDue)
		for _, d := range m.detectors {
			if d.detect(g.wiring) && d.hasCallback {
				m.callbacksDue, wakes = append(m.callbacksDue, d.channel), true
			}
		}
		slices.Sort(m.callbacksDue[earlier:])
	}
	return wakes
}

var errNotInput = runtimeError("You must setup() the GPIO channel as an input first")

// newDetector takes the channel, the edge and the bounce time in milliseconds.
func (g *gpioCall) newDetector() (*edgeDetector, error) {
	edge, bounceTime := g.arg(1), g.arg(2)
	switch {
	case !g.is(gpioIn):
		return nil, errNotInput
	case edge < rising || edge > bothWays:
		return nil, valueError("The edge must be set to RISING, FALLING or BOTH")
	case bounceTime <= 0 && bounceTime != unset:
		return nil, valueError("Bouncetime must be greater than 0")
	}
	return &edgeDetector{pin: g.pin, channel: g.arg(0), edge: edge, bounceTime: time.Duration(max(0, bounceTime)) * time.Millisecond, high: g.gpio.rig.IO.Level(g.pin)}, nil
}

func (g *gpioCall) addDetector() (int, error) {
	d, err := g.newDetector()
	switch {
	case err != nil:
		return 0, err
	case g.detectors[g.pin] != nil:
		return 0, runtimeError("Conflicting edge detection already enabled for this GPIO channel")
	}
	g.detectors[g.pin] = d
	return none, nil
}

func (g *gpioCall) addCallback() (int, error) {
	switch {
	case !g.is(gpioIn):
		return 0, errNotInput
	case g.detectors[g.pin] == nil:
		return 0, runtimeError("Add event detection using add_event_detect first before adding a callback")
	}
	g.detectors[g.pin].hasCallback = true
	return none, nil
}

func (g *gpioCall) removeDetector() (int, error) {
	delete(g.detectors, g.pin)
	return none, nil
}

func (g *gpioCall) eventDetected() (int, error) {
	defer g.poll()
	d := g.detectors[g.pin]
	if d == nil || !d.detected {
		return 0, nil
	}
	d.detected = false
	return 1, nil
}

func (g *gpioCall) nextCallback() (int, error) {
	if len(g.callbacksDue) == 0 {
		return 0, errDeferred
	}
	channel := g.callbacksDue[0]
	g.callbacksDue = g.callbacksDue[1:]
	return channel, nil
}

// waitForEdge is called again until it gives a result. The timeout is a sleep, which the edge cuts short.
func (g *gpioCall) waitForEdge() (int, error) {
	thread := g.caller.thread
	d := g.gpio.waits[thread]
	if d == nil {
		return 0, g.beginWait(thread)
	}
	if !d.detected && g.sleeps[thread] != nil {
		return 0, errDeferred
	}
	delete(g.gpio.waits, thread)
	delete(g.sleeps, thread)
	if !d.detected {
		return none, nil
	}
	return d.channel, nil
}

func (g *gpioCall) beginWait(thread task) error {
	d, err := g.newDetector()
	other, timeout := g.detectors[g.pin], time.Duration(g.arg(3))*time.Millisecond
	switch {
	case err != nil:
		return err
	case g.arg(3) <= 0 && g.arg(3) != none:
		return valueError("Timeout must be greater than 0")
	case other != nil && (other.hasCallback || other.edge != d.edge):
		return runtimeError("Conflicting edge detection events already exist for this GPIO channel")
	case g.arg(3) == none:
		timeout = forever
		_, changes := g.rig.IO.NextChange()
		if g.rig.IO.Limit() == 0 && (!changes || !slices.Contains(g.rig.IO.DrivenPins(), g.pin)) {
			g.onWait(fmt.Sprintf("the program waits for an edge on %v, which no --stimulus will give (--for or Ctrl-C ends the run)", g.pin))
		}
	}
	g.gpio.waits[thread] = d
	g.beginSleep(thread, timeout, 0)
	return errDeferred
}
