package samples

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

// timeLabel matches "Time [s]", "Time[s]", "Time (sample_rate)", "Sample" and "nanoseconds". Its groups hold the unit.
var timeLabel = regexp.MustCompile(`(?i)^(?:time(?:stamp)?[ _]*[\[(]?(\w*|µs)[\])]?|(samples?)(?: ?number)?|((?:milli|micro|nano|pico)?seconds))$`)

var secondsIn = map[string]float64{
	"": 1, "s": 1, "seconds": 1, "now_rel": 1, "ms": 1e-3, "milliseconds": 1e-3, "us": 1e-6, "µs": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nanoseconds": 1e-9, "ps": 1e-12, "picoseconds": 1e-12,
}

// A timeColumn turns a CSV's first column into ticks.
type timeColumn struct {
	present bool
	ignored bool // each row is a tick
	places  int  // a tick is that many decimal places of the column's unit
	origin  int64
	// For dates, which Logic 2 writes on request.
	dated bool
	epoch time.Time
}

// start sets the header's times from the column's label and its first cell.
func (c *timeColumn) start(h *vcd.Header, label, first string, p *preamble) error {
	if p.rate != 0 {
		h.Tick, h.SamplePeriod = p.rate.Seconds(1), p.rate.Seconds(1)
	}
	found := timeLabel.FindStringSubmatch(label)
	if found == nil {
		return nil
	}
	c.present = true
	unit := strings.ToLower(found[1] + found[2] + found[3])
	size, isTime := secondsIn[unit]
	epoch, notDate := time.Parse(time.RFC3339Nano, first)
	switch {
	case p.sigrok != "" && (p.rate == 0 || p.rateCameLate):
		c.ignored, h.Tick, h.SamplePeriod = true, 0, 0
		return nil
	case p.sigrok != "" && unit != "now_rel":
		h.Tick = sigrokTick(p)
	case notDate == nil:
		c.dated, c.epoch, h.Tick = true, epoch, 1e-9
		return nil
	case isTime:
		h.Tick, c.places = 1e-12, int(math.Round(math.Log10(size)))+12
	case !strings.HasPrefix(unit, "sample"):
		return fmt.Errorf("%.30q has no known unit of time, such as [s] or [ns]", label)
	}
	ticks, err := c.ticks([]byte(first))
	// Times before a trigger are negative.
	c.origin = min(0, ticks)
	h.Origin = registers.Seconds(c.origin) * h.Tick
	return err
}

// sigrokTick gives the unit that sigrok chooses: the largest power of 1000 that is no longer than a sample.
func sigrokTick(p *preamble) registers.Seconds {
	perSecond := registers.Frequency(1)
	for perSecond < p.rate {
		perSecond *= 1000
	}
	if strings.HasPrefix(p.sigrok, "0.5.") {
		// It rounds the period down before it adds it up, so that a sample at 24 MHz counts as 41 ns.
		perSecond -= perSecond % p.rate
	}
	return perSecond.Seconds(1)
}

func (c *timeColumn) parse(cell []byte, row uint64) (uint64, error) {
	switch {
	case c.ignored:
		return row, nil
	case c.dated:
		date, err := time.Parse(time.RFC3339Nano, string(cell))
		if err != nil || date.Before(c.epoch) {
			return 0, fmt.Errorf("%.40q is not a date after the first row's", cell)
		}
		return uint64(date.Sub(c.epoch)), nil
	}
	ticks, err := c.ticks(cell)
	if err == nil && ticks < c.origin {
		err = fmt.Errorf("time goes back to %.30s; the rows must be in order", cell)
	}
	return uint64(ticks - c.origin), err
}

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

// mostTicks is 11 days in picoseconds.
const mostTicks = 1e18

func (c *timeColumn) ticks(cell []byte) (int64, error) {
	if ticks, ok := c.plainTicks(cell); ok {
		return ticks, nil
	}
	value, err := parseNumber(cell)
	ticks := math.Round(value * float64(powersOfTen[c.places]))
	if err != nil || !(math.Abs(ticks) < mostTicks) {
		return 0, fmt.Errorf("%.30q is not a time within 11 days of 0", cell)
	}
	return int64(ticks), nil
}

// plainTicks reads digits with a decimal point, exactly, and several times as fast as strconv does.
func (c *timeColumn) plainTicks(cell []byte) (ticks int64, ok bool) {
	const mostDigits = 18
	at := 0
	for ; at < len(cell) && cell[at]-'0' <= 9; at++ {
		ticks = ticks*10 + int64(cell[at]-'0')
	}
	if at == 0 || at+c.places > mostDigits || at < len(cell) && cell[at] != '.' {
		return 0, false
	}
	missing := c.places
	for _, digit := range cell[min(at+1, len(cell)):] {
		if digit-'0' > 9 {
			return 0, false
		}
		if missing > 0 {
			ticks, missing = ticks*10+int64(digit-'0'), missing-1
		}
	}
	return ticks * powersOfTen[missing], true
}
