package capture_test

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

var damages = flag.Int("damages", 2000, "how many damaged captures to try")

// A trace is the lines at each edge, falling first.
type trace []bus.Pins

// record gives the trace of some use of a chip, with idle cycles round it.
func record(core *chip.Chip, use func(*parallel.Master)) (edges trace) {
	m := parallel.NewMaster(parallel.New(core))
	m.Probe = func(_ uint64, lines bus.Pins) { edges = append(edges, lines) }
	m.Idle(1)
	use(m)
	m.Idle(2)
	return edges
}

// good is a reset, two vectors learned, and an answer. at has the edge at which each step's first strobe rises.
func good() (edges trace, at map[string]int) {
	core, _ := chip.New(registers.NM500, 1)
	m := parallel.NewMaster(parallel.New(core))
	m.Probe = func(_ uint64, lines bus.Pins) { edges = append(edges, lines) }
	at = map[string]int{}
	step := func(name string, do func()) {
		at[name] = len(edges)
		do()
		m.Idle(2)
	}
	m.Idle(1)
	step("reset", m.Reset)
	step("nothing", func() { m.Read(registers.DIST) })
	step("minif", func() { m.Write(registers.MINIF, 3) })
	for category, vector := range [][]byte{{10, 10}, {30, 30}} {
		registers.Broadcast(m, vector)
		m.Write(registers.CAT, uint16(category+1))
	}
	step("vector", func() { registers.Broadcast(m, []byte{5, 5}) })
	step("dist", func() { m.Read(registers.DIST) })
	step("cat", func() { m.Read(registers.CAT) })
	return edges, at
}

func (t trace) with(from, to int, lines, levels bus.Pins) trace {
	changed := slices.Clone(t)
	for i := from; i < to; i++ {
		changed[i] = changed[i]&^lines | levels&lines
	}
	return changed
}

func (t trace) without(from, to int) trace { return slices.Delete(slices.Clone(t), from, to) }

// A timing places the changes in picoseconds.
type timing struct {
	half       int // of the clock's period
	host, chip int // delays
	grain      int // of an analyser
	split      bool
}

const usualHalf = 20001

func (t trace) vcd(tm timing) string {
	type change struct {
		time          int
		lines, levels bus.Pins
	}
	var changes []change
	half, host := cmp.Or(tm.half, usualHalf), bus.HostLines&^bus.CLK
	for i, levels := range t {
		at := (i + 2) * half
		dataDelay := tm.chip
		if levels.High(bus.DS) || i > 0 && t[i-1].High(bus.DS) {
			dataDelay = tm.host
		}
		changes = append(changes, change{at, bus.CLK, levels}, change{at + tm.chip, bus.RDY | bus.IDN | bus.UNCN, levels})
		if i%2 == 0 || (levels ^ t[i-1]).High(host) {
			changes = append(changes, change{at + tm.host, host, levels}, change{at + dataDelay, bus.DATA, levels})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.time - b.time })

	var text strings.Builder
	out, signals := bufio.NewWriter(&text), bus.Signals(4)[:10]
	wires := make([]vcd.Wire, len(signals))
	for i, s := range signals {
		wires[i] = vcd.Wire{Name: s.Name, Width: max(1, map[string]int{"REG": 4, "DATA": 16}[s.Name])}
	}
	w, lines := vcd.NewWriter(out, "a test", "tb", "1ps", wires, tm.split), t[0]
	for _, c := range changes {
		lines = lines&^c.lines | c.levels&c.lines
		var values []uint32
		for _, s := range signals {
			values = append(values, uint32(lines&s.Lines/(s.Lines&-s.Lines)))
		}
		grain := max(1, tm.grain)
		w.Sample(uint64((c.time+grain-1)/grain*grain), values)
	}
	_ = out.Flush()
	return text.String()
}

// check gives all that came of a capture, as text.
func check(text string, mappings ...string) (said string, result capture.Result) {
	model, _ := chip.New(registers.NM500, 1)
	c := &capture.Check{File: "a.vcd", Model: model}
	c.OnFailure = func(message string) { said += "failed: " + message + "\n" }
	c.Report = func(f registers.Finding) { said += f.Rule + ": " + f.Message + "\n" }
	for _, text := range mappings {
		m, err := capture.ParseMapping(text)
		if err != nil {
			return err.Error(), result
		}
		c.Map = append(c.Map, m)
	}
	reader, err := vcd.NewReader(strings.NewReader(text))
	if err == nil {
		result, err = c.Run(reader)
	}
	if err != nil {
		said += err.Error()
	}
	return said, result
}

// kinds gives the rule, or "failed", of each line that a check said.
func kinds(said string) string {
	var all []string
	for line := range strings.Lines(said) {
		kind, _, _ := strings.Cut(line, ":")
		all = append(all, kind)
	}
	return strings.Join(all, " ")
}

func TestGoodCapturesPass(t *testing.T) {
	edges, _ := good()
	for remark, timings := range map[string][]timing{
		"":                                   {{host: 2000, chip: 3000}, {host: -15001}, {host: 15001}, {}, {split: true}, {half: 14285}, {half: 500000, chip: 2000, grain: 10000}},
		"samples 2.0 ns apart cannot show 5": {{half: 20300, host: -14500, grain: 2000}},
		"an effect of sampling":              {{half: 14286, chip: 2000, grain: 10000}},
		"too coarse to show 5":               {{half: 14286, chip: 2000, grain: 10000}},
	} {
		for _, tm := range timings {
			said, result := check(edges.vcd(tm))
			if all := strings.Join(result.Remarks, ""); said != "" || result.Commands != 12 || !strings.Contains(all, remark) || remark == "" && all != "" {
				t.Errorf("%+v: %s%+v", tm, said, result)
			}
		}
	}
}

func simulated(text string) string { return strings.Replace(text, "a test", "Icarus Verilog", 1) }

func TestSimulationGetsNoAllowanceForSampling(t *testing.T) {
	edges, _ := good()
	if said, _ := check(simulated(edges.vcd(timing{half: 20300, host: -14500, grain: 2000}))); !strings.HasPrefix(said, "hold: ") {
		t.Error(said)
	}
}

func TestMissingSelectIsMentioned(t *testing.T) {
	edges, _ := good()
	_, result := check(strings.Replace(edges.vcd(timing{}), " CS_", " enable", 1))
	if len(result.Remarks) != 1 || !strings.HasPrefix(result.Remarks[0], "no signal for CS_") {
		t.Error(result.Remarks)
	}
}

func TestEachFaultIsCaught(t *testing.T) {
	edges, at := good()
	dist, minif, cat, vector := at["dist"], at["minif"], at["cat"], at["vector"]
	for want, text := range map[string]string{
		"failed: read DIST: DATA gave 11, expected 10":                                          edges.with(dist+36, dist+38, bus.DATA, 11).vcd(timing{}),
		"failed: read CAT: RDY was low for 2 clocks, expected 3":                                edges.without(cat+2, cat+4).vcd(timing{}),
		"failed: write MINIF: RDY was low for 0 clocks, expected 1":                             edges.with(minif, minif+4, bus.RDY, bus.RDY).vcd(timing{}),
		"failed: write LCOMP: ID_ ended high, expected low":                                     edges.with(vector+4, len(edges), bus.IDN, bus.IDN).vcd(timing{}),
		"failed: write LCOMP: DATA ended as 3, expected the categor":                            edges.with(vector+8, vector+10, bus.DATA, 3).vcd(timing{}),
		"unpromised: read DIST: RDY was low for 1 clock":                                        edges.without(at["nothing"]+2, at["nothing"]+36).vcd(timing{}),
		"unpromised: read DIST: DATA was 0xFFFF in clock 3":                                     edges.with(dist+2, dist+36, bus.DATA, bus.DATA).vcd(timing{}),
		"strobe-while-busy: DS was high for read DIST":                                          edges.with(dist+2, dist+4, bus.DS, bus.DS).vcd(timing{}),
		"data-not-released: the host still drove DATA in clock 1 of write MINIF: it was 0x0003": edges.with(minif+2, minif+4, bus.DATA, 3).vcd(timing{}),
		"reset-too-short: G_RESET_ was low for 4":                                               edges.without(at["reset"], at["reset"]+2).vcd(timing{}),
		"setup: DS changed 4.0 ns before":                                                       edges.vcd(timing{host: 16000}),
		"failed: read CAT: RDY was still low after 4 clocks":                                    edges.with(cat+1, len(edges), bus.RDY, 0)[:cat+10].vcd(timing{}),
		"failed: RDY was low with no command":                                                   edges.with(minif+5, minif+7, bus.RDY, 0).vcd(timing{}),
		"failed: DS held x":                                                                     edges.vcd(timing{}) + "#99000000\n0A\nxE\n#99100000\n1A\n",
		"data-not-released: the host still drove DATA in clock 1 of write MINIF: it was 0x0000": edges.with(minif+2, minif+4, bus.DATA, 0).vcd(timing{}),
		"clock-too-fast: G_CLK had a period of 20.0 ns":                                         edges.vcd(timing{}) + "#99000000\n0A\n#99100000\n1A\n#99110000\n0A\n#99120000\n1A\n",
		"data-not-released: the host still drove DATA in clock 5 of read DIST":                  edges.with(dist+10, dist+12, 2, 0).vcd(timing{}),
		"failed: write LCOMP: UNC_ ended low, expected high":                                    edges.with(vector+8, vector+10, bus.UNCN, 0).vcd(timing{}),
		"failed: ID_ went high, though no write had changed the status":                         edges.with(dist+10, dist+12, bus.IDN, bus.IDN).vcd(timing{}),
		"strobe-deselected: DS was high for write MINIF":                                        edges.with(minif, minif+4, bus.CSN|bus.RDY, bus.CSN|bus.RDY)[:minif+6].vcd(timing{}),
		"strobe-lost: DS was high for read DIST between":                                        edges.with(dist+39, dist+40, bus.DS, bus.DS).vcd(timing{host: 6000}),
		"failed: RDY never rose after the reset pulse":                                          append(edges[:minif+4:minif+4], edges.with(0, len(edges), bus.RDY|bus.DS, 0)[at["reset"]:]...).vcd(timing{}),
		"capture-cut: the capture ends inside read DIST":                                        edges[:dist+9].vcd(timing{}),
		"capture-cut: the capture ends with DS high for read DIST":                              edges[:dist+1].vcd(timing{}),
		"capture-cut: the capture begins inside a vector":                                       edges[vector+2:].vcd(timing{}),
		"clock-too-fast: G_CLK had a period of 20.0 ns (50":                                     simulated(edges.vcd(timing{half: 14286, chip: 2000, grain: 10000})),
		"failed: read DIST, which began at ":                                                    edges[:dist+9].vcd(timing{}) + "#999000000\n",
		"hold: DS":                                                                              edges.vcd(timing{host: -17000}),
		"clock-too-fast: G_CLK had a period of 27.0 ns":                                         edges.vcd(timing{half: 13500}),
		"failed: DS was high while DATA1 held x or z":                                           strings.Replace(edges[:vector].vcd(timing{}), "b0000000000000011 ", "b00000000000000x1 ", 1),
	} {
		said, _ := check(text)
		kind, _, _ := strings.Cut(want, ":")
		others := slices.ContainsFunc(strings.Split(strings.TrimSpace(said), "\n"), func(line string) bool { return !strings.HasPrefix(line, kind) })
		if !strings.HasPrefix(said, want) || others {
			t.Errorf("want %s, got:\n%.400s", want, said)
		}
	}
}

func TestSignalsAreFoundByName(t *testing.T) {
	edges, _ := good()
	vectors, wires := edges.vcd(timing{host: 1000}), edges.vcd(timing{host: 1000, split: true})
	rename := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	decoy := "$scope module cpu $end $var wire 1 ~ clk $end $var wire 16 ^ data [15:0] $end $var wire 1 % id $end $upscope $end\n$scope module tb"
	for name, c := range map[string]struct {
		text     string
		mappings []string
	}{
		"lower case":   {rename(vectors, "G_CLK", "clk", "G_RESET_", "rst_n", "CS_", "nCS", " DS", " nm_ds", "RW_", "rw_l", "ID_", "id_b", "UNC_", "UNC#"), nil},
		"indexed":      {regexp.MustCompile(`DATA(\d+)`).ReplaceAllString(wires, "data [$1]"), nil},
		"numbered":     {rename(wires, " DATA", " Data_"), nil},
		"sliced":       {rename(vectors, "REG [3:0]", "addr [5:2]"), nil},
		"with paths":   {rename(regexp.MustCompile(`(wire \d+ \w+ )`).ReplaceAllString(vectors, "${1}top/nm/"), "RDY", "done"), []string{"RDY=nm/done"}},
		"with strokes": {rename(vectors, " RW_", " R/W", " CS_", " /CS"), nil},
		"spaced":       {regexp.MustCompile(`(?m)^([01])(\w)$`).ReplaceAllString(vectors, "$1 $2"), nil},
		"from Python":  {rename(vectors, "\nb", "\nb0b"), nil},
		"decoys":       {rename(vectors, "$scope module tb", decoy), nil},
		"prefixed": {rename(vectors, " DS", " nm_ds", " RW_", " nm_rw_n", " REG", " nm_reg", " CS_", " nm_cs_n", " DATA", " nm_data", " RDY", " nm_rdy", " ID_", " nm_id_n", " UNC_", " nm_unc_n",
			"$scope module tb $end", "$scope module tb $end $var wire 8 ^ data [7:0] $end $var wire 1 % ready $end"), nil},
		"mapped":   {rename(wires, " DS", " strobe", " DATA", " D", " REG2", " ch7"), []string{"ds=tb.strobe", "DATA=D", "REG2=ch7"}},
		"inverted": {rename(vectors, "G_RESET_", "reset", "\n0C\n", "\n1C\n", "\n1C\n", "\n0C\n"), []string{"G_RESET_=!reset"}},
	} {
		if said, result := check(c.text, c.mappings...); said != "" || result.Commands != 12 || result.Remarks != nil {
			t.Errorf("%s: %s%+v", name, said, result)
		}
	}
}

func TestBadCaptures(t *testing.T) {
	edges, at := good()
	text := edges.vcd(timing{})
	inside := edges[:at["dist"]+9].vcd(timing{})
	for want, said := range map[string]string{
		"no signal for RDY; name it with --map LINE=SIGNAL. Found: G_CLK=tb.G_CLK": first(check(strings.Replace(text, "RDY", "busy", 1))),
		"no signal for DATA7": first(check(strings.Replace(edges.vcd(timing{split: true}), "DATA7", "spare", 1))),
		"nothing-checked: in 263 rising edges of G_CLK, DS was never high": first(check(edges[:at["nothing"]].vcd(timing{}))),
		"add --tick-per-clock":               first(check(strings.Replace(text, "G_CLK", "spare", 1))),
		"two files in one":                   first(check(text + text)),
		"cut off in the middle of a line":    first(check(strings.TrimSpace(inside))),
		`no signal "nope" of the right widt`: first(check(text, "DS=nope")),
		`unknown line "STROBE"`:              first(check(text, "STROBE=DS")),
	} {
		if !strings.Contains(said, want) {
			t.Errorf("want %s, got %s", want, said)
		}
	}
}

func TestCaptureMayBeginInsideAReset(t *testing.T) {
	edges, at := good()
	if said, result := check(edges[at["reset"]+6:].vcd(timing{})); said != "" || result.Commands != 12 {
		t.Errorf("%s%+v", said, result)
	}
}

func TestLateStartIsNotBlamedForTheVectorBeforeIt(t *testing.T) {
	core, _ := chip.New(registers.NM500, 1)
	edges := record(core, func(m *parallel.Master) {
		m.Write(registers.LCOMP, 5)
		m.Write(registers.CAT, 1)
		m.Write(registers.LCOMP, 6)
		m.Read(registers.MINIF)
		m.Read(registers.NSR)
		m.Write(registers.FORGET, 0)
	})
	const beforeLearning, beforeMINIF = 6, 54
	for from, want := range map[int]string{beforeLearning: "the vector that write CAT learns", beforeMINIF: "the vector that read NSR answers"} {
		if said, _ := check(edges[from:].vcd(timing{})); !strings.HasPrefix(said, "capture-cut") || !strings.Contains(said, want) || strings.Count(said, "\n") != 1 {
			t.Errorf("from edge %d: %s", from, said)
		}
	}
	if said, _ := check(edges.with(beforeMINIF+2, beforeMINIF+4, bus.DATA, 3)[beforeMINIF:].vcd(timing{})); !strings.HasPrefix(said, "failed: read MINIF") {
		t.Errorf("a wrong MINIF gave %s", said)
	}
}

func TestAnotherBusIsNamed(t *testing.T) {
	edges, _ := good()
	other := "$scope module u1 $end $var wire 1 ~ DS $end $var wire 1 ^ RW_ $end $var wire 1 % RDY $end $var wire 16 & DATA $end $upscope $end $enddefinitions"
	text := strings.Replace(edges.vcd(timing{}), "$enddefinitions", other, 1)
	if _, result := check(text); !slices.Equal(result.Remarks, []string{"the bus in tb was checked, and the one in u1 was not; --map chooses"}) {
		t.Error(result.Remarks)
	}
	instance := func(name, strobe string) string {
		return "$scope module " + name + " $end $var wire 1 " + strobe + " DS $end $var wire 1 ^ RW_ $end $var wire 1 % RDY $end $var wire 16 & DATA $end $upscope $end "
	}
	text = edges.vcd(timing{})
	shared := regexp.MustCompile(`(\w+) DS `).FindStringSubmatch(text)[1]
	text = strings.Replace(text, "$upscope", instance("u0", shared)+instance("u1", "~")+"$upscope", 1)
	if _, result := check(text); !slices.Equal(result.Remarks, []string{"the bus in tb was checked, and the one in tb.u1 was not; --map chooses"}) {
		t.Error(result.Remarks)
	}
}

func TestValuesAreJudgedAfterAGapOnceTheChipIsFresh(t *testing.T) {
	forgetIn := func(mode uint16) func(*parallel.Master) {
		return func(m *parallel.Master) {
			m.Write(registers.NSR, mode)
			m.Write(registers.FORGET, 0)
		}
	}
	for name, c := range map[string]struct {
		afterGap func(*parallel.Master)
		want     string
	}{
		"a reset":                     {(*parallel.Master).Reset, "capture-cut failed"},
		"a FORGET in normal mode":     {forgetIn(0), "capture-cut failed"},
		"a FORGET in SR mode":         {forgetIn(registers.ModeSR), "capture-cut"},
		"a FORGET in an unknown mode": {func(m *parallel.Master) { m.Write(registers.FORGET, 0) }, "capture-cut"},
	} {
		text := misread(3, func(m *parallel.Master) {
			m.Idle(4)
			c.afterGap(m)
			m.Read(registers.MINIF)
		})
		for edge, keyword := range map[int]string{2: "$dumpoff", 6: "$dumpon"} {
			time := fmt.Sprintf("#%d\n", (edge+2)*usualHalf)
			text = strings.Replace(text, time, time+keyword+" $end\n", 1)
		}
		if said, result := check(text); kinds(said) != c.want || result.LostTrack != (c.want == "capture-cut") {
			t.Errorf("a wrong value after %s: %s%+v", name, said, result)
		}
	}
}

func TestOnlyAChipThatIsNotSelectedMayLetGoOfRDY(t *testing.T) {
	edges, _ := good()
	// D is the code of CS_, and I that of RDY.
	for changes, want := range map[string]string{"1D zI": "", "0D zI": "failed: RDY held x or z while the bus was in use\n"} {
		if said, _ := check(edges.vcd(timing{}) + "#99000000 " + changes + "\n"); said != want {
			t.Errorf("%s: got %q, want %q", changes, said, want)
		}
	}
}

func TestTimesAreNotJudgedWithoutATimescale(t *testing.T) {
	edges, at := good()
	untimed := func(edges trace) string {
		return strings.Replace(edges.vcd(timing{half: 1}), "$timescale", "$comment", 1)
	}
	if said, result := check(untimed(edges)); said != "" || result.Commands != 12 || !strings.Contains(strings.Join(result.Remarks, ""), "no $timescale") {
		t.Errorf("%s%+v", said, result)
	}
	if said, _ := check(untimed(edges.with(at["dist"]+36, at["dist"]+38, bus.DATA, 11))); !strings.HasPrefix(said, "failed") {
		t.Errorf("a wrong value gave %q", said)
	}
}

func first(said string, _ capture.Result) string { return said }

func FuzzCapture(f *testing.F) {
	edges, at := good()
	f.Add(edges[at["minif"] : at["minif"]+12].vcd(timing{}))
	f.Add(edges[at["vector"]:at["dist"]].vcd(timing{split: true, chip: 1000}))
	f.Fuzz(func(t *testing.T, text string) {
		if said, result := check(text); said == "" && result.Commands == 0 {
			t.Fatal("a capture without a command passed")
		}
	})
}
