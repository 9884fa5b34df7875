package capture

import (
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// track says whether the model knows the state of the capture's chip. While it does
// not, the pin rules are still judged, but a result that differs is only counted.
type track struct {
	lost lostUntil
	// late is set while a capture that began in the middle of a run has had no vector of its own.
	late          bool
	inGap, hadGap bool
	gapBegan      uint64
	normalMode    bool // a Write NSR has chosen it since the gap
	unjudged      uint64
}

// lostUntil is what will bring the model and the chip together again.
type lostUntil uint8

const (
	notLost    lostUntil = iota
	nextVector           // the capture began inside one
	freshChip            // a reset, or a FORGET in normal mode
)

func (c *Check) loseTrack(until lostUntil) {
	if c.track.lost == notLost && c.OnTrack != nil {
		c.OnTrack(false)
	}
	c.track.lost = max(c.track.lost, until)
}

func (c *Check) regainTrack() {
	if c.track.lost != notLost && c.OnTrack != nil {
		c.OnTrack(true)
	}
	c.track.lost = notLost
}

func (c *Check) resetModel() {
	c.regainTrack()
	c.track.late = false
	c.Model.Reset()
	c.history.add(c.Model, outcome{Command: parallel.Command{Op: registers.Reset}}, 0)
	c.result.BeganWithReset = c.result.BeganWithReset || c.result.Commands == 0
	c.tell(registers.Reset, 0, 0)
}

// noteGap is for a $dumpoff, or an analyser's gap.
func (c *Check) noteGap() {
	c.track.inGap, c.track.hadGap, c.track.gapBegan, c.track.normalMode = true, true, c.at, false
}

func (c *Check) endGap() {
	if !c.track.inGap {
		return
	}
	c.track.inGap = false
	c.Report.About("$dumpoff").Reportf("capture-cut", "dumping was off from %s to %s; up to the next reset or FORGET, only the bus's own rules can fail",
		c.moment(c.track.gapBegan), c.moment(c.at))
	c.loseTrack(freshChip)
}

func (c *Check) beginInsideVector() {
	if c.track.lost == notLost {
		c.Report.About("start").Reportf("capture-cut", "the capture begins inside a vector, so its answers were not checked")
	}
	c.loseTrack(nextVector)
}

// seekTrack looks at a command that is about to reach the model.
func (c *Check) seekTrack(command parallel.Command) {
	t := &c.track
	t.late = t.late && !command.IsComponent() && !command.Is(registers.Write, registers.FORGET)
	switch {
	case t.late && command.Is(registers.Write, registers.CAT) && c.Model.Mode()&registers.ModeSR == 0:
		c.Report.About("start").Reportf("capture-cut", "the capture begins after the vector that %v learns; up to the next reset or FORGET, only the bus's own rules can fail", command)
		c.loseTrack(freshChip)
	case t.lost == nextVector && command.IsComponent():
		c.regainTrack()
	case command.Is(registers.Write, registers.NSR):
		t.normalMode = command.Value&registers.ModeSR == 0
	case t.normalMode && command.Is(registers.Write, registers.FORGET):
		c.regainTrack()
	}
}

// excuseLateStart leaves out of an outcome what rests on the vector before the capture.
func (c *Check) excuseLateStart(seen *outcome) {
	e := c.command.expected
	seen.judged &^= identified | uncertain
	isAnswer := e.Address == registers.DIST || e.Address == registers.CAT || e.Address == registers.NID ||
		e.Address == registers.NSR && (seen.lines.Data()^e.Value)&^statusBits == 0
	if e.Op == registers.Read && e.Mode&registers.ModeSR == 0 && isAnswer && seen.differences(e) != 0 {
		c.Report.About("start").Reportf("capture-cut", "the capture begins after the vector that %v answers, so that was not checked", seen.Command)
		seen.judged = 0
	}
}

func (c *Check) endTrack(end uint64) {
	c.result.LostTrack = c.track.inGap || c.track.lost == freshChip
	if c.track.inGap && end > c.track.gapBegan {
		c.Report.About("$dumpoff").Reportf("capture-cut", "dumping was off from %s to the end, at %s", c.moment(c.track.gapBegan), c.moment(end))
	}
	if c.track.unjudged > 0 {
		c.remark("%s differed from the model after a stretch that the capture lacks, and could not be judged", phrase.Plural(c.track.unjudged, "command"))
	}
}
