package capture_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

// Half periods, in nanoseconds.
const at2MHz, at100kHz, at400kHz = 250, 5000, 1250

// A serialBus lets one test run on both links.
type serialBus struct {
	name  string
	half  uint64
	names map[bus.Pins]string
	send  func(*wires, ...step) *wires
}

var serialBuses = []serialBus{{"SPI", at2MHz, spiNames, (*wires).spi}, {"I2C", at400kHz, i2cNames, (*wires).i2c}}

func (b serialBus) draw(steps ...step) *wires { return b.send(newWires(b.half), steps...) }

func expect(t *testing.T, name string, got verdict, kinds string, phrases ...string) {
	t.Helper()
	if got.kinds != kinds || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(got.said, p) }) {
		t.Errorf("%s: want %q with %q, got %v", name, kinds, phrases, got)
	}
}

func TestEveryBitOfEveryReplyIsCompared(t *testing.T) {
	for _, b := range serialBuses {
		expect(t, b.name, checkSerial(b.draw(usual...).csv(b.names)), "", "3 of 3")
		for i, s := range usual {
			for bit := 0; bit < 16 && s.op == registers.Read; bit++ {
				wrong := slices.Clone(usual)
				wrong[i].value ^= 1 << bit
				expect(t, fmt.Sprint(b.name, " step ", i, " bit ", bit), checkSerial(b.draw(wrong...).csv(b.names)), "failed", "read "+bus.Name(s.at, s.op))
			}
		}
	}
}

func TestMakersDriversPass(t *testing.T) {
	for _, name := range []string{"gv", "nepes"} {
		text, err := os.ReadFile("../../testdata/data/spi/" + name + "_simplescript.spi.txt")
		if err != nil {
			t.Fatal(err)
		}
		w := newWires(at2MHz)
		for line := range strings.Lines(string(text)) {
			if frame := strings.Fields(line); len(frame) == 2 {
				w.hexFrame(frame[0], frame[1])
			}
		}
		got := checkSerial(w.sampled(1e3/24).vcd(analyser(1e3/24), spiNames))
		if !got.passed || got.Replies < 576 || got.Compared != got.Replies || strings.Contains(got.kinds, "capture") {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// Whatever the rate, a good capture passes or is said to be sampled too slowly, and one with a wrong reply never passes.
func TestSamplingAtEveryRate(t *testing.T) {
	wrong := append(slices.Clone(usual), read(registers.MINIF, 3))
	for _, b := range serialBuses {
		good, bad := b.draw(usual...), b.draw(wrong...)
		for perBit := 0.3; perBit < 20; perBit *= 1.013 {
			period := float64(2*b.half) / perBit
			for format, save := range map[string]func(*wires) []byte{
				"with a rate": func(w *wires) []byte { return w.sampled(period).vcd(analyser(period), b.names) },
				"without":     func(w *wires) []byte { return w.sampled(period).csv(b.names) },
			} {
				got := checkSerial(save(good))
				switch {
				case perBit >= 4 && got.kinds != "",
					got.passed && got.Compared != 3,
					!got.passed && !strings.Contains(got.said, "too slowly"),
					checkSerial(save(bad)).passed:
					t.Errorf("%s at %.3f samples a bit, %s: %v", b.name, perBit, format, got)
				}
			}
		}
	}
}

func TestCaptureMayBeginAnywhere(t *testing.T) {
	// Until the FORGET, the board holds a neuron that the capture may not show being learned.
	before := slices.Concat(query[:4], query[:4])
	for _, b := range serialBuses {
		w := b.draw(before...)
		end := w.now
		b.send(w, usual...)
		for from := uint64(0); from < end; from += b.half*3 + 7 {
			got := checkSerial(w.between(from, w.now).csv(b.names), func(c *capture.Check) { c.UnknownState = true })
			if !got.passed || got.Compared != 3 || got.Replies > 3 && !strings.Contains(got.kinds, "warning:replies-unchecked") {
				t.Fatalf("%s from %d: %v", b.name, from, got)
			}
		}
	}
}

func TestLateStartInsideAVector(t *testing.T) {
	long := append([]step{write(registers.COMP, 1)}, query[:4]...)
	for _, b := range serialBuses {
		late := func(steps ...step) verdict {
			w := b.draw(steps...)
			return checkSerial(w.between(40*b.half, w.now).csv(b.names))
		}
		expect(t, b.name, late(slices.Concat(long, lesson, query)...), "warning:capture-cut warning:replies-unchecked", "begins inside", "3 of 5")
		expect(t, b.name, late(long...), "error:replies-unchecked warning:capture-cut", "no reply could be compared")
		expect(t, b.name, late(slices.Concat(long, query[2:], query[2:], lesson, query)...), "error:replies-unchecked warning:capture-cut", "3 of 11")
		expect(t, b.name, late(slices.Concat(lesson, query)...), "error:replies-unchecked warning:capture-cut", "after the vector that write CAT learns")
		expect(t, b.name, late(slices.Concat(long, lesson, query, []step{read(registers.GCR, 2)})...), "failed warning:capture-cut warning:replies-unchecked")
		// Between frames, only an answer with no vector before it shows that the start is late.
		expect(t, b.name, checkSerial(b.draw(slices.Concat(query[2:4], usual)...).csv(b.names)), "warning:capture-cut warning:replies-unchecked", "3 of 5")
	}
}

func TestCaptureMayEndAnywhere(t *testing.T) {
	for _, b := range serialBuses {
		w := b.draw(usual...)
		from := w.now
		b.send(w, query[:4]...)
		cut := 0
		for to := from; to < w.now; to += b.half/2 + 3 {
			short := w.between(0, to)
			got := checkSerial(short.csv(b.names))
			last := short.levels[len(short.levels)-1].Lines
			if !got.passed || last&(bus.SCK|bus.SCL) != bus.SCL && got.kinds != "warning:capture-cut" || got.kinds != "" && got.kinds != "warning:capture-cut" {
				t.Fatalf("%s to %d: %v", b.name, to, got)
			}
			cut += min(1, len(got.kinds))
		}
		if cut == 0 {
			t.Errorf("%s was never cut", b.name)
		}
	}
}

func TestBoardThatHoldsNeurons(t *testing.T) {
	for _, b := range serialBuses {
		file := b.draw(query...).csv(b.names)
		if got := checkSerial(file); got.kinds != "failed" || got.ClearedInTime {
			t.Errorf("%s: %v", b.name, got)
		}
		expect(t, b.name, checkSerial(file, func(c *capture.Check) { c.UnknownState = true }), "error:replies-unchecked")
	}
}

func TestNothingComparedIsNoFullPass(t *testing.T) {
	noMISO := maps.Clone(spiNames)
	delete(noMISO, bus.MISO)
	expect(t, "no MISO", checkSerial(newWires(at2MHz).spi(usual...).csv(noMISO)), "error:replies-unchecked", "no MISO", "0 of 3")
	expect(t, "no MISO, and a mistake", checkSerial(newWires(at2MHz).spi(usual...).hexFrame("018100000600000100", "").csv(noMISO)), "error:replies-unchecked error:spi-cut")
	for _, b := range serialBuses {
		expect(t, b.name+" only writes", checkSerial(b.draw(lesson...).csv(b.names)), "warning:replies-unchecked")
		expect(t, b.name+" is idle", checkSerial(b.draw().csv(b.names)), "error:nothing-checked")

		gap := string(b.draw(usual...).vcd("", b.names))
		w := b.draw(usual...)
		from := w.now + 2
		_, rest, _ := strings.Cut(string(b.send(w, query...).between(from, w.now).vcd("", b.names)), "$enddefinitions $end\n")
		gap += "$dumpoff $end\n" + strings.Replace(rest, "\n", " $dumpon\n", 1)
		expect(t, b.name+" has a gap", checkSerial([]byte(gap)), "error:replies-unchecked warning:capture-cut", "3 of 6")
	}
}

func TestWrongReplyInACoarseCSVNamesTheSampling(t *testing.T) {
	got := checkSerial(newWires(at2MHz).spi(read(registers.MINIF, 3)).sampled(190).csv(spiNames))
	if got.passed || !strings.Contains(got.said, "under 4 samples a bit") {
		t.Error(got)
	}
}

func TestIdleSelectBeforeTheFirstFrameIsNoGlitch(t *testing.T) {
	w := newWires(at2MHz).wait(20000).set(bus.CS, false).wait(200000).set(bus.CS, true).wait(4000)
	expect(t, "idle select", checkSerial(w.spi(usual...).csv(spiNames)), "")
}

func TestModeOneIsKeptFromFrameToFrame(t *testing.T) {
	w := newWires(at2MHz)
	w.mode, w.delay = 1, 10
	expect(t, "mode 1", checkSerial(w.spi(usual...).sampled(41.67).csv(spiNames)), "error:spi-mode", "3 of 3")
}

func TestSPIModes(t *testing.T) {
	for _, delay := range []uint64{0, 10, 100} {
		for mode := range 4 {
			w := newWires(at2MHz)
			w.mode, w.delay = mode, delay
			got := checkSerial(w.spi(usual...).vcd(simulation, spiNames))
			switch {
			case mode == 0:
				expect(t, fmt.Sprint("delay ", delay), got, "", "3 of 3")
			case delay > 0 || mode != 1:
				expect(t, fmt.Sprint("delay ", delay), got, "error:spi-mode", fmt.Sprintf("mode %d", mode), "3 of 3")
			case !strings.Contains(got.said, "as it does in mode 1"):
				t.Errorf("mode 1 with no delay: %v", got)
			}
		}
	}
	w := newWires(at2MHz)
	w.lsb = true
	expect(t, "LSB first", checkSerial(w.spi(usual...).csv(spiNames)), "error:spi-mode", "least significant")

	// A host that bit-bangs sets MOSI so shortly before the edge that an analyser often sees both at once.
	w = newWires(2000)
	w.delay = 1940
	for i := range w.spi(usual...).levels {
		w.levels[i].Lines &^= bus.MISO
	}
	noMISO := map[bus.Pins]string{bus.CS: "CS", bus.SCK: "SCK", bus.MOSI: "MOSI"}
	expect(t, "bit-banged", checkSerial(w.sampled(83.3).csv(noMISO)), "error:replies-unchecked")
}

func TestLinkSpeed(t *testing.T) {
	const period = 1e3 / 24
	sampled := func(w *wires, names map[bus.Pins]string) []byte {
		return w.sampled(period).vcd(analyser(period), names)
	}
	expect(t, "2 MHz", checkSerial(sampled(newWires(at2MHz).spi(usual...), spiNames)), "", "SPI at 2 MHz")
	expect(t, "2.1 MHz", checkSerial(sampled(newWires(238).spi(usual...), spiNames)), "warning:link-too-fast")
	fast := sampled(newWires(125).spi(usual...), spiNames)
	expect(t, "4 MHz", checkSerial(fast), "warning:link-too-fast", "SPI runs at 4 MHz")
	expect(t, "4 MHz on a BrainCard", checkSerial(fast, func(c *capture.Check) { c.Board = bus.BrainCard }), "")
	expect(t, "50 MHz", checkSerial(func() []byte {
		w := newWires(10)
		w.delay = 2
		return w.spi(usual...).vcd(simulation, spiNames)
	}()), "warning:link-too-fast", "50 MHz", "3 of 3")
	expect(t, "400 kHz", checkSerial(sampled(newWires(at400kHz).i2c(usual...), i2cNames)), "", "I2C at 400 kHz")
	expect(t, "1 MHz", checkSerial(sampled(newWires(500).i2c(usual...), i2cNames)), "warning:link-too-fast", "I2C runs at 1 MHz")
}

func TestGlitchAnywhereIsLeftOutAndReported(t *testing.T) {
	const period = 40
	for _, b := range serialBuses {
		w := b.draw(usual[:len(usual)-2]...)
		from := w.now
		b.send(w, usual[len(usual)-2])
		to := w.now
		w = b.send(w, usual[len(usual)-1]).sampled(period)
		for _, line := range linesOf(b.names)[:2] {
			reported := 0
			for at := from / period * period; at < to; at += period * (1 + b.half/200) {
				got := checkSerial(w.withPulse(line, at, period).vcd(analyser(period), b.names))
				if !got.passed || got.Compared != 3 || got.kinds != "" && got.kinds != "warning:capture-glitch" {
					t.Fatalf("%s at %d: %v", b.names[line], at, got)
				}
				reported += min(1, len(got.kinds))
			}
			if reported == 0 {
				t.Errorf("no glitch on %s was reported", b.names[line])
			}
		}
	}
}

func TestSPIMistakes(t *testing.T) {
	after := func(mosi, miso string) verdict {
		return checkSerial(newWires(at2MHz).spi(usual...).hexFrame(mosi, miso).csv(spiNames))
	}
	expect(t, "cut", after("018100000600000100", ""), "error:spi-cut")
	expect(t, "joined", after("0181000006000001000501010000060000010000", ""), "error:spi-joined")
	expect(t, "length", after("01810000060000020005", ""), "warning:spi-length")
	expect(t, "module", after("01090000060000010000", ""), "warning:unknown-module")
	expect(t, "MISO in a header", after("01010000060000010000", "ff000000000000000002"), "note:unpromised", "miso-low")
	expect(t, "version", after("01020000010000010000", "00000000000000000003"), "", "4 of 4")
	expect(t, "another version", after("01020000010000010000", "00000000000000000007"), "failed")

	w := newWires(at2MHz).spi(usual...)
	w.clockBytes([]byte{1, 0x81, 0, 0, 6, 0, 0, 1, 0, 5}, make([]byte, 10))
	expect(t, "no select", checkSerial(w.csv(spiNames)), "error:spi-unselected")

	w = newWires(at2MHz).spi(usual...).set(bus.CS, false)
	w.clockBytes([]byte{1, 0x81, 0, 0, 6, 0, 0, 1, 0, 5}, make([]byte, 10))
	expect(t, "left selected", checkSerial(w.wait(1e6).vcd(simulation, spiNames)), "warning:spi-left-selected")
	w.wait(at2MHz).set(bus.SCK, true).wait(at2MHz).set(bus.SCK, false).wait(at2MHz).set(bus.CS, true)
	expect(t, "a spare clock", checkSerial(w.csv(spiNames)), "error:spi-cut", "81 clocks")

	w = newWires(at2MHz).spi(usual...)
	for i := range w.levels {
		w.levels[i].Lines &^= bus.CS
	}
	if got := checkSerial(w.csv(spiNames)); !strings.Contains(got.kinds, "error:spi-joined") {
		t.Errorf("CS tied low: %v", got)
	}

	floating := bytes.Replace(newWires(at2MHz).spi(usual...).vcd(simulation, spiNames), []byte("1D\n"), []byte("zD\n"), 1)
	expect(t, "MISO floats", checkSerial(floating), "failed", "MISO held x or z")
}

func TestOtherDevicesAreLeftAlone(t *testing.T) {
	w := newWires(at2MHz)
	for _, s := range usual {
		w.half, w.mode = 20, 3
		w.set(bus.SCK, true).wait(100).clockBytes([]byte{0x51, 0, 1, 1, 0, 0, 0x81, 0xFF, 0xFF}, bytes.Repeat([]byte{0xA5}, 9))
		w.half, w.mode = at2MHz, 0
		w.wait(100).spi(s)
		w.half = at400kHz
		w.message("yy", 0xD0, 0x3B).message("yyyn", 0xD1, 1, 2, 3).stop().message("n", 0x78).stop()
	}
	both := maps.Clone(spiNames)
	maps.Copy(both, i2cNames)
	expect(t, "beside SPI", checkSerial(w.csv(both)), "", "3 of 3", "I2C address 0x68 40", "SPI with CS high 9")

	w = newWires(at100kHz)
	w.stretch = 70000
	for _, s := range usual {
		w.i2c(s).message("yyy", 0xD0, writeAddress, 4).stop()
	}
	expect(t, "beside I2C, with stretching", checkSerial(w.csv(i2cNames)), "", "3 of 3", "I2C at 100 kHz", "I2C address 0x68 20")
}

func TestI2CMistakes(t *testing.T) {
	after := func(acks string, data ...byte) verdict {
		return checkSerial(newWires(at100kHz).i2c(usual...).message(acks, data...).stop().i2c(read(registers.MINIF, 2)).csv(i2cNames))
	}
	expect(t, "address refused", after("n", writeAddress), "error:i2c-nack")
	expect(t, "register refused", after("ynnn", writeAddress, 6, 0, 9), "error:i2c-nack", "byte 1")
	expect(t, "last byte acknowledged", after("yyy", readAddress, 0, 1), "warning:i2c-nack")
	expect(t, "half a word", after("yyy", writeAddress, 6, 0), "error:i2c-cut")
	expect(t, "no read", after("yy", writeAddress, 7), "error:i2c-cut")
	expect(t, "powering up", checkSerial(newWires(at100kHz).message("n", writeAddress).stop().i2c(usual...).csv(i2cNames)), "warning:i2c-nack")
	expect(t, "absent", checkSerial(newWires(at100kHz).message("n", writeAddress).stop().csv(i2cNames)), "error:nothing-checked warning:i2c-nack")

	w := newWires(at100kHz).i2c(usual...).message("y", writeAddress)
	for range 3 {
		w.i2cBit(false)
	}
	expect(t, "stop inside a byte", checkSerial(w.stop().csv(i2cNames)), "error:i2c-cut", "3 bits")

	w = newWires(at100kHz).i2c(usual...)
	expect(t, "triggered on the start", checkSerial(w.between(w.levels[1].Time, w.now).csv(i2cNames)), "")
}

func TestCaptureMayBeginBeforePowerComes(t *testing.T) {
	for _, b := range serialBuses {
		w := b.draw(append([]step{read(registers.MINIF, 2)}, usual...)...)
		w.levels[0].Time = 2 * b.half
		w.levels = append([]bus.Levels{{}, {Time: b.half, Lines: bus.SCL}}, w.levels...)
		expect(t, b.name, checkSerial(w.csv(b.names)), "", "4 of 4")
	}
}

func TestTrafficPastTheLimitsIsAnError(t *testing.T) {
	w := newWires(at2MHz).spi(usual...)
	w.frame(append([]byte{1, 0x81, 0, 0, 1, 1, 0, 0}, make([]byte, capture.MaxFrameChanges/16)...), make([]byte, 8+capture.MaxFrameChanges/16))
	expect(t, "SPI", checkSerial(w.session(at2MHz/2, spiNames)), "error:capture-cut", "more than the limit")
	long := append([]byte{writeAddress}, make([]byte, i2c.MaxDecoded)...)
	w = newWires(at400kHz).i2c(usual...).message(strings.Repeat("y", len(long)), long...).stop()
	expect(t, "I2C", checkSerial(w.session(at400kHz/2, i2cNames)), "error:capture-cut", "more than the limit")
}

func TestSerialChipMayDifferFromAnAssumption(t *testing.T) {
	for _, b := range serialBuses {
		board, _ := chip.New(registers.CM1K, 1)
		board.Deny(registers.BornDegenerated)
		steps := slices.Concat(lesson, vector(10, 21), []step{write(registers.CAT, 56)}, vector(10, 21), query[2:4])
		for i, s := range steps {
			steps[i].value = board.Do(s.op, s.at, s.value).Value
		}
		if got := checkSerial(b.draw(steps...).csv(b.names)); !got.passed || !strings.Contains(got.said, "born-degenerated") || got.Compared != 2 {
			t.Errorf("%s: %v", b.name, got)
		}
	}
}

func TestSerialSignalsAreFoundByName(t *testing.T) {
	w := newWires(at2MHz).spi(usual...)
	named := func(cs, sck, mosi, miso string, others ...string) []byte {
		names := map[bus.Pins]string{bus.CS: cs, bus.SCK: sck, bus.MOSI: mosi, bus.MISO: miso}
		for i, name := range others {
			names[bus.SCL<<i] = name
		}
		return w.csv(names)
	}
	for _, names := range [][]string{
		{"nss", "sclk", "copi", "cipo"}, {"SPI1_CS_n", "SPI1_CLK", "SPI1_MOSI", "SPI1_MISO"}, {"/CS", "Clock", "SDI", "SDO"},
		{"SPI - ENABLE", "SPI - CLOCK", "SPI - MOSI", "SPI - MISO"}, {"0-CE0", "1-SCLK", "2-MOSI", "3-MISO"},
		{"nm_cs", "sck", "mosi", "miso", "sd_cs"}, {"cs_n", "spi_clk", "mosi_o", "miso_i", "clk", "rst_n"},
		{"board_ss", "board_sck", "board_mosi", "board_miso", "sys_clk"}, {"SS", "SCK", "MOSI", "MISO", "ready", "data"},
	} {
		expect(t, fmt.Sprint(names), checkSerial(named(names[0], names[1], names[2], names[3], names[4:]...)), "", "3 of 3")
	}
	expect(t, "two selects", checkSerial(named("CS0", "SCK", "MOSI", "MISO", "CS1")), "", "CS1 would fit too")
	expect(t, "no CS", checkSerial(named("D3", "SCK", "MOSI", "MISO")), "refused", "no signal for CS", "--map CS=D3,SCK=SCK")
	numbered := named("D4", "D1", "D7", "D0", "D2", "D3")
	expect(t, "numbered", checkSerial(numbered), "refused", "--map CS=D4,SCK=D1,MOSI=D7,MISO=D0.")
	expect(t, "mapped", checkSerial(numbered, mapped("ss=D4", "SCLK=D1", "MOSI=D7", "miso=d0")), "", "3 of 3")
	expect(t, "mapped wrongly", checkSerial(numbered, mapped("CS=D4", "SCK=D1", "MOSI=D7", "MISO=D2")), "failed note:unpromised")
	expect(t, "mapped over other names", checkSerial(named("CS", "SCL", "SDA", "MISO"), mapped("SCK=SCL", "MOSI=SDA")), "", "3 of 3")
	twoWires := newWires(at100kHz).i2c(usual...).csv(map[bus.Pins]string{bus.SCL: "Channel 1", bus.SDA: "Channel 0"})
	expect(t, "numbered I2C", checkSerial(twoWires), "refused", "--map 'SCL=Channel 1,SDA=Channel 0'")
	expect(t, "a name with a quote", checkSerial(bytes.Replace(twoWires, []byte("Channel 1"), []byte("a'`b`"), 1)), "refused", `'SCL=a'\''`+"`b`,")
	expect(t, "mapped I2C", checkSerial(twoWires, mapped("SCL=Channel 1", "SDA=Channel 0")), "", "3 of 3")
}

// FuzzSerial plays any levels at all, each byte of the input being a step in time and the lines that change.
func FuzzSerial(f *testing.F) {
	names := maps.Clone(spiNames)
	maps.Copy(names, i2cNames)
	for _, b := range serialBuses {
		var seed []byte
		levels := b.draw(read(registers.MINIF, 2)).levels
		for i, l := range levels[1:] {
			seed = append(seed, byte(l.Lines^levels[i].Lines)|1)
		}
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, changes []byte, isSimulated bool) {
		w, preamble := newWires(1), analyser(40)
		for _, change := range changes {
			w.now += 40 + 360*uint64(change&1)
			w.levels = append(w.levels, bus.Levels{Time: w.now, Lines: w.levels[len(w.levels)-1].Lines ^ bus.Pins(change&^1)})
		}
		if isSimulated {
			preamble = simulation
		}
		got := checkSerial(w.vcd(preamble, names), func(c *capture.Check) { c.Board = bus.BrainCard })
		if got.kinds == "refused" || got.Compared > got.Replies || got.kinds == "" && got.Compared == 0 && !got.FoundByScan {
			t.Error(got)
		}
	})
}

// session is sigrok's format, with a sample each period.
func (w *wires) session(period uint64, names map[bus.Pins]string) []byte {
	var file bytes.Buffer
	archive, lines := zip.NewWriter(&file), linesOf(names)
	metadata, _ := archive.Create("metadata")
	fmt.Fprintf(metadata, "[device 1]\ncapturefile=logic-1\nunitsize=1\nsamplerate=%d Hz\n", uint64(1e9)/period)
	for _, line := range lines {
		fmt.Fprintf(metadata, "probe%d=%s\n", len(fmt.Sprintf("%b", line)), names[line])
	}
	var raw []byte
	for i, l := range w.levels[1:] {
		for uint64(len(raw))*period < l.Time {
			raw = append(raw, byte(w.levels[i].Lines))
		}
	}
	chunk, _ := archive.Create("logic-1-1")
	_, _ = chunk.Write(append(raw, byte(w.levels[len(w.levels)-1].Lines)))
	_ = archive.Close()
	return file.Bytes()
}

// BenchmarkSerialCapture runs the whole check, with the checker, on queries of 64 bytes, each word in a frame of its own.
func BenchmarkSerialCapture(b *testing.B) {
	for _, link := range serialBuses {
		w := link.draw(start...)
		for i := range 100 {
			for component := range 63 {
				link.send(w, write(registers.COMP, uint16(i*component*37%256)))
			}
			link.send(w, write(registers.LCOMP, 1), read(registers.DIST, 0xFFFF))
		}
		period := link.half / 5
		w = w.sampled(float64(period))
		edges := 0
		for i, l := range w.levels[1:] {
			edges += strings.Count(fmt.Sprintf("%b", l.Lines^w.levels[i].Lines), "1")
		}
		for _, format := range []struct {
			name string
			file []byte
		}{{"vcd", w.vcd("", link.names)}, {"csv", w.csv(link.names)}, {"sr", w.session(period, link.names)}} {
			b.Run(link.name+"/"+format.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if got := checkSerial(format.file); got.kinds != "" || got.Compared != 100 {
						b.Fatal(got)
					}
				}
				b.ReportMetric(float64(edges*b.N)/b.Elapsed().Seconds()/1e6, "Medges/s")
			})
		}
	}
}
