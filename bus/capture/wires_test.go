package capture_test

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// wires draws SPI and I2C as a host and a board might drive them, in nanoseconds. It shares no code with the product's waveforms.
type wires struct {
	levels []bus.Levels
	now    uint64
	half   uint64 // of the clock's period
	// delay is from the edge that shifts a bit until the bit is out.
	delay uint64
	mode  int
	lsb   bool
	// stretch is how long the slave holds SCL low after each acknowledge.
	stretch uint64
}

func newWires(half uint64) *wires {
	return &wires{levels: []bus.Levels{{Lines: bus.SerialIdle}}, now: 10 * half, half: half, delay: 10}
}

func (w *wires) wait(ns uint64) *wires {
	w.now += ns
	return w
}

func (w *wires) set(line bus.Pins, high bool) *wires {
	last := &w.levels[len(w.levels)-1]
	if lines := last.Lines.With(line, high); last.Time == w.now {
		last.Lines = lines
	} else if lines != last.Lines {
		w.levels = append(w.levels, bus.Levels{Time: w.now, Lines: lines})
	}
	return w
}

func (w *wires) clockBytes(mosi, miso []byte) {
	idle := w.mode >= 2
	for i := range 8 * len(mosi) {
		mask := byte(0x80 >> (i % 8))
		if w.lsb {
			mask = 1 << (i % 8)
		}
		if w.mode%2 == 1 {
			w.set(bus.SCK, !idle)
		}
		w.wait(w.delay).set(bus.MOSI, mosi[i/8]&mask != 0).set(bus.MISO, miso[i/8]&mask != 0).wait(w.half - w.delay)
		w.set(bus.SCK, idle == (w.mode%2 == 1)).wait(w.half).set(bus.SCK, idle)
	}
}

func (w *wires) frame(mosi, miso []byte) *wires {
	w.set(bus.SCK, w.mode >= 2).wait(2*w.half).set(bus.CS, false).wait(w.half)
	w.clockBytes(mosi, miso)
	return w.wait(w.half).set(bus.CS, true).wait(2 * w.half)
}

// A step is one command. A read has the value that the board gives.
type step struct {
	op    registers.Op
	at    registers.Address
	value uint16
}

func write(a registers.Address, value uint16) step { return step{registers.Write, a, value} }
func read(a registers.Address, value uint16) step  { return step{registers.Read, a, value} }

func vector(first, last uint16) []step {
	return []step{write(registers.COMP, first), write(registers.LCOMP, last)}
}

var (
	start  = []step{write(registers.NSR, 0), write(registers.FORGET, 0)}
	lesson = append(vector(10, 20), write(registers.CAT, 55))
	query  = append(vector(11, 23), read(registers.DIST, 4), read(registers.CAT, 55), read(registers.NCOUNT, 1))
	usual  = slices.Concat(start, lesson, query)
)

func (w *wires) spi(steps ...step) *wires {
	for _, s := range steps {
		mosi, miso := []byte{1, 1, 0, 0, byte(s.at), 0, 0, 1, 0, 0}, make([]byte, 10)
		word := miso[8:]
		if s.op == registers.Write {
			mosi[1], word = 0x81, mosi[8:]
		}
		word[0], word[1] = byte(s.value>>8), byte(s.value)
		w.frame(mosi, miso)
	}
	return w
}

func (w *wires) hexFrame(mosi, miso string) *wires {
	out, _ := hex.DecodeString(mosi)
	in, _ := hex.DecodeString(miso)
	return w.frame(out, append(in, make([]byte, len(out)-len(in))...))
}

func (w *wires) i2cBit(high bool) {
	w.wait(w.delay).set(bus.SDA, high).wait(w.half-w.delay).set(bus.SCL, true).wait(w.half).set(bus.SCL, false)
}

// message has a start or a repeated one, and no stop. acks has a letter for each byte: y or n.
func (w *wires) message(acks string, data ...byte) *wires {
	w.wait(w.delay).set(bus.SDA, true).wait(w.half).set(bus.SCL, true).wait(w.half).set(bus.SDA, false).wait(w.half).set(bus.SCL, false)
	for i, b := range data {
		for bit := 7; bit >= 0; bit-- {
			w.i2cBit(b>>bit&1 != 0)
		}
		w.i2cBit(acks[i] == 'n')
		w.wait(w.stretch)
	}
	return w
}

func (w *wires) stop() *wires {
	return w.wait(w.delay).set(bus.SDA, false).wait(w.half).set(bus.SCL, true).wait(w.half).set(bus.SDA, true).wait(2 * w.half)
}

const writeAddress, readAddress = 0x94, 0x95

func (w *wires) i2c(steps ...step) *wires {
	for _, s := range steps {
		if s.op == registers.Write {
			w.message("yyyy", writeAddress, byte(s.at), byte(s.value>>8), byte(s.value))
		} else {
			w.message("yy", writeAddress, byte(s.at)).message("yyn", readAddress, byte(s.value>>8), byte(s.value))
		}
		w.stop()
	}
	return w
}

// between keeps the levels from one time until before another.
func (w *wires) between(from, to uint64) *wires {
	cut := &wires{now: to - 1}
	for _, l := range w.levels {
		if l.Time <= from {
			cut.levels = []bus.Levels{{Time: from, Lines: l.Lines}}
		} else if l.Time < to {
			cut.levels = append(cut.levels, l)
		}
	}
	return cut
}

// withPulse inverts a line for a while.
func (w *wires) withPulse(line bus.Pins, from, width uint64) *wires {
	before, during, after := w.between(0, from), w.between(from, from+width), w.between(from+width, w.now+1)
	for i := range during.levels {
		during.levels[i].Lines ^= line
	}
	return &wires{levels: slices.Concat(before.levels, during.levels, after.levels), now: w.now}
}

// sampled gives what an analyser with that period sees.
func (w *wires) sampled(period float64) *wires {
	seen := &wires{now: w.now + uint64(period) + 1}
	for _, l := range w.levels {
		l.Time = uint64(math.Round(math.Ceil(float64(l.Time)/period) * period))
		if n := len(seen.levels); n > 0 && seen.levels[n-1].Time == l.Time {
			seen.levels = seen.levels[:n-1]
		}
		seen.levels = append(seen.levels, l)
	}
	return seen
}

var (
	spiNames = map[bus.Pins]string{bus.CS: "CS", bus.SCK: "SCK", bus.MOSI: "MOSI", bus.MISO: "MISO"}
	i2cNames = map[bus.Pins]string{bus.SCL: "SCL", bus.SDA: "SDA"}
)

func linesOf(names map[bus.Pins]string) (lines []bus.Pins) {
	for line := range names {
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

const simulation = "$version Icarus Verilog $end\n"

func analyser(period float64) string {
	return fmt.Sprintf("$comment Acquisition with 8/8 channels at %.0f Hz $end\n", 1e9/period)
}

func (w *wires) vcd(preamble string, names map[bus.Pins]string) []byte {
	text, lines := []byte(preamble+"$timescale 1ns $end\n"), linesOf(names)
	for i, line := range lines {
		text = fmt.Appendf(text, "$var wire 1 %c %s $end\n", 'A'+i, names[line])
	}
	text = append(text, "$enddefinitions $end\n"...)
	last := ^w.levels[0].Lines
	for _, l := range w.levels {
		text = fmt.Appendf(text, "#%d\n", l.Time)
		for i, line := range lines {
			if (last ^ l.Lines).High(line) {
				text = append(text, digit(l.Lines, line), byte('A'+i), '\n')
			}
		}
		last = l.Lines
	}
	return fmt.Appendf(text, "#%d\n", max(w.now, w.levels[len(w.levels)-1].Time))
}

func digit(levels, line bus.Pins) byte { return '0' + byte(min(1, levels&line)) }

// csv is Saleae Logic 2's.
func (w *wires) csv(names map[bus.Pins]string) []byte {
	text, lines := []byte("Time [s]"), linesOf(names)
	for _, line := range lines {
		text = append(text, ","+names[line]...)
	}
	for _, l := range w.levels {
		text = fmt.Appendf(text, "\n%.9f", float64(l.Time)/1e9)
		for _, line := range lines {
			text = append(text, ',', digit(l.Lines, line))
		}
	}
	return append(text, '\n')
}

// A verdict is all that came of a serial capture.
type verdict struct {
	capture.Result
	passed bool
	// kinds lists "failed" and each finding as level:rule, once and sorted.
	kinds, said string
}

func (v verdict) String() string {
	return fmt.Sprintf("%q, %d of %d compared\n%s", v.kinds, v.Compared, v.Replies, v.said)
}

func checkSerial(file []byte, options ...func(*capture.Check)) (v verdict) {
	source, err := samples.Open(bytes.NewReader(file))
	if err != nil {
		return verdict{kinds: "refused", said: err.Error()}
	}
	defer source.Close() //nolint:errcheck // only read
	c := &capture.Check{File: "a"}
	for _, option := range options {
		option(c)
	}
	r, err := rig.New(rig.Config{Board: cmp.Or(c.Board, capture.Board(source.Declared(), c.Map)), Place: c.Place})
	if err != nil {
		return verdict{kinds: "refused", said: err.Error()}
	}
	var kinds []string
	var outcome checker.Outcome
	c.OnFailure = func(message string) {
		kinds, outcome.Failure = append(kinds, "failed"), message
		v.said += message + "\n"
	}
	v.Result, err = r.Check(c, source.Source)
	if err != nil {
		return verdict{kinds: "refused", said: err.Error()}
	}
	outcome.Findings = r.Checker.Findings()
	for _, f := range outcome.Findings {
		kinds, v.said = append(kinds, fmt.Sprintf("%v:%s", f.Level, f.Rule)), v.said+checker.Describe(f)+"\n"
	}
	slices.Sort(kinds)
	v.kinds, v.said = strings.Join(slices.Compact(kinds), " "), v.said+strings.Join(v.Remarks, "\n")+fmt.Sprint(r.IO.Others())
	v.passed, _ = outcome.Verdict()
	return v
}

func mapped(texts ...string) func(*capture.Check) {
	return func(c *capture.Check) {
		for _, text := range texts {
			m, err := capture.ParseMapping(text)
			if err != nil {
				panic(err)
			}
			c.Map = append(c.Map, m)
		}
	}
}
