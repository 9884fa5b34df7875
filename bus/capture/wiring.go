package capture

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

// optional are the lines that the parallel bus can do without. A CM1K's fifth REG line is often tied low, and left out.
const optional = bus.ResetN | bus.CSN | bus.IDN | bus.UNCN | 1<<(bus.RegShift+4)

// wiring maps a file's signals to the chip's lines.
type wiring struct {
	signals           []bus.Signal
	present, inverted bus.Pins
	// atRest is how a line reads when it is missing, or holds x or z.
	atRest, pulledUp bus.Pins
	judged           aspects
	described        []string
	remarks          []string
}

// A match is a variable that could stand for some lines.
type match struct {
	variable *vcd.Variable
	lines    bus.Pins
	rating
	invert bool
}

const mappedScore = 1000

func widthOf(s bus.Signal) int { return bits.OnesCount32(uint32(s.Lines)) }
func shiftOf(p bus.Pins) int   { return bits.TrailingZeros32(uint32(p)) }

// place gives the lines of a signal that a variable covers, if it begins at that bit.
func place(s bus.Signal, v *vcd.Variable, low int) bus.Pins {
	if low < 0 || low >= widthOf(s) || widthOf(s) == 1 && v.Width != 1 {
		return 0
	}
	return bus.Pins((uint64(1)<<min(v.Width, 32)-1)<<(shiftOf(s.Lines)+low)) & s.Lines
}

// rate matches a variable to a signal, using score to rate its name.
func rate(s bus.Signal, v *vcd.Variable, score func(name string) rating) match {
	if widthOf(s) == 1 {
		return match{variable: v, lines: place(s, v, 0), rating: score(v.Name)}
	}
	if whole := score(v.Name); whole.score > 0 {
		low := v.Low
		// A slice such as addr[5:2] that is wide enough, and does not fit where its numbers put it, is the whole vector.
		if low+v.Width > widthOf(s) && v.Width >= bits.OnesCount32(uint32(s.Lines&^optional)) {
			low = 0
		}
		return match{variable: v, lines: place(s, v, low), rating: whole}
	}
	if stem, bit, ok := cutNumber(v.Name); ok && v.Width == 1 {
		return match{variable: v, lines: place(s, v, bit), rating: score(stem)}
	}
	return match{}
}

func (m *Mapping) rate(s bus.Signal, v *vcd.Variable) (found match) {
	if m.Bit >= 0 || widthOf(s) == 1 {
		if m.namesWhole(v) && v.Width == 1 {
			found = match{variable: v, lines: place(s, v, max(0, m.Bit)), rating: rating{score: 2 * mappedScore}}
		}
	} else {
		found = rate(s, v, func(name string) rating {
			if m.names(v.Scope, name) {
				return rating{score: mappedScore}
			}
			return rating{}
		})
	}
	found.invert = m.Invert
	return found
}

func findMatches(variables []vcd.Variable, signals []bus.Signal, mappings []Mapping) ([]match, error) {
	var matches []match
	all, likely := make([]*vcd.Variable, len(variables)), []*vcd.Variable(nil)
	for i := range variables {
		all[i] = &variables[i]
		if mayNameLine(variables[i].Name) {
			likely = append(likely, all[i])
		}
	}
	add := func(among []*vcd.Variable, rate func(*vcd.Variable) match) (found bool) {
		for _, v := range among {
			if m := rate(v); m.score > 0 && m.lines != 0 {
				matches, found = append(matches, m), true
			}
		}
		return found
	}
	for _, s := range signals {
		// A large design repeats its names from scope to scope.
		scores := map[string]rating{}
		add(likely, func(v *vcd.Variable) match {
			return rate(s, v, func(name string) rating {
				if _, rated := scores[name]; !rated {
					scores[name] = likeness(s.Name, name)
				}
				return scores[name]
			})
		})
		for _, m := range mappings {
			if m.isOf(s) && !add(all, func(v *vcd.Variable) match { return m.rate(s, v) }) {
				return nil, fmt.Errorf("no signal %q of the right width for %s; the file has %s", m.Signal, m.Line, listNames(variables))
			}
		}
	}
	return matches, nil
}

// A family is the signals of a scope that share a prefix. A controller's pins
// are one, and its user's side, which may well have a "data" too, is another.
type family struct{ scope, prefix string }

func (m *match) family() family { return family{m.variable.Scope, m.prefix} }

// rank sorts the matches: explicit mappings first, then the family that covers most of the bus, then the better name.
func rank(matches []match, signals []bus.Signal) {
	type member struct {
		family
		line int
	}
	best, worth := map[member]int{}, map[family]int{}
	for _, m := range matches {
		key := member{m.family(), slices.IndexFunc(signals, func(s bus.Signal) bool { return s.Lines.High(m.lines) })}
		if m.score > best[key] {
			worth[key.family] += m.score - best[key]
			best[key] = m.score
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(
			b.score/mappedScore-a.score/mappedScore,
			worth[b.family()]-worth[a.family()],
			strings.Count(a.variable.Scope, ".")-strings.Count(b.variable.Scope, "."),
			strings.Compare(a.variable.Scope, b.variable.Scope),
			b.score-a.score,
			b.variable.Width-a.variable.Width)
	})
}

// wire finds the lines among a file's signals, and binds them.
func wire(source samples.Source, part registers.Part, mappings []Mapping, tickPerClock bool) (wiring, error) {
	const pulledUp = bus.DATA | bus.IDN | bus.UNCN
	h := source.Declared()
	w := wiring{signals: checkedSignals(part), atRest: pulledUp | bus.ResetN, pulledUp: pulledUp, judged: latency | data}
	if tickPerClock {
		w.signals = w.signals[1:]
	}
	matches, err := findMatches(h.Variables, w.signals, mappings)
	if err != nil {
		return w, err
	}
	rank(matches, w.signals)
	var all bus.Pins
	for _, s := range w.signals {
		all |= s.Lines
	}
	w.choose(source, matches)
	for aspect, line := range aspectLines {
		if w.present.High(line) {
			w.judged |= aspect
		}
	}
	switch missing := all &^ optional &^ w.present; {
	case missing == 0, missing == bus.CLK && isOnChipAnalyser(h):
	case missing == bus.CLK:
		return w, fmt.Errorf("no signal for G_CLK; name it with --map G_CLK=SIGNAL, or if each tick of the file is one clock, add --tick-per-clock. The file has %s",
			listNames(h.Variables))
	default:
		return w, fmt.Errorf("no signal for %s; name it with --map LINE=SIGNAL. Found: %s. The file has %s",
			w.nameOf(missing), w.summary(), listNames(h.Variables))
	}
	if links, _, _ := serialMatches(h, nil); len(links) > 0 {
		w.remarks = append(w.remarks, "the parallel bus was checked, and the serial link was not; --map MOSI=SIGNAL or SDA=SIGNAL chooses that")
	}
	if absent := (bus.ResetN | bus.CSN | bus.IDN | bus.UNCN) &^ w.present; absent != 0 {
		w.remarks = append(w.remarks, fmt.Sprintf("no signal for %s, so that was not checked; --map can name it", w.nameOf(absent)))
	}
	return w, nil
}

// isOnChipAnalyser recognises Vivado's ILA, which takes a sample at each rising edge and leaves the clock out.
func isOnChipAnalyser(h *vcd.Header) bool {
	isTrigger := func(v vcd.Variable) bool { return v.Name == "_TRIGGER" }
	isClock := func(v vcd.Variable) bool {
		name := strings.ToLower(v.Name)
		return strings.Contains(name, "clk") || strings.Contains(name, "clock")
	}
	return slices.ContainsFunc(h.Variables, isTrigger) || strings.Contains(h.Version, "Vivado") && !slices.ContainsFunc(h.Variables, isClock)
}

// choose binds the best match for each line. Only a mapped bit may replace part of a vector.
func (w *wiring) choose(source samples.Source, ranked []match) {
	var home *family
	var chosen []match
	var mappedBits bus.Pins
	for _, m := range ranked {
		guessed := m.score < mappedScore
		if guessed && home == nil {
			home = new(m.family())
		}
		rival := slices.IndexFunc(chosen, func(c match) bool { return (c.lines &^ mappedBits).High(m.lines) })
		switch {
		case guessed && optional.High(m.lines&-m.lines) && isStray(m, *home), m.lines&^mappedBits == 0:
		case rival < 0:
			chosen = append(chosen, m)
			if m.score > mappedScore {
				mappedBits |= m.lines
			}
		case m.rivals(&chosen[rival]):
			w.remarks = append(w.remarks, fmt.Sprintf("took %s for %s, though %s would fit too; --map chooses",
				chosen[rival].variable.Path(), w.nameOf(chosen[rival].lines), m.variable.Path()))
		}
	}
	w.remarkOnOtherBuses(ranked, chosen)
	for _, s := range w.signals {
		for _, m := range chosen {
			if s.Lines.High(m.lines) {
				w.bind(source, m, m.lines&^w.present)
			}
		}
	}
}

// remarkOnOtherBuses names each scope that has a whole bus of its own. Most simulators give connected
// signals one code. In a file that does not, a scope inside the chosen one is taken to be connected to it.
func (w *wiring) remarkOnOtherBuses(all, chosen []match) {
	const core = bus.DS | bus.RWN | bus.RDY | 1
	at := slices.IndexFunc(chosen, func(m match) bool { return m.lines.High(1) })
	if at < 0 {
		return
	}
	isChosen := func(m match) bool {
		return slices.ContainsFunc(chosen, func(c match) bool { return c.variable.Code == m.variable.Code })
	}
	taken, found := chosen[at].variable, map[string]bus.Pins{}
	sharesCodes := slices.ContainsFunc(all, func(m match) bool { return m.lines == bus.DS && m.variable.Scope != taken.Scope && isChosen(m) })
	for _, m := range all {
		scope := m.variable.Scope
		nested := strings.HasPrefix(scope+".", taken.Scope+".") || strings.HasPrefix(taken.Scope, scope+".") || taken.Scope == ""
		if scope == taken.Scope || nested && !sharesCodes || m.lines.High(bus.DS|bus.RDY) && isChosen(m) || found[scope]&core == core {
			continue
		}
		found[scope] |= m.lines
		if found[scope]&core == core && len(w.remarks) < 8 {
			w.remarks = append(w.remarks, fmt.Sprintf("the bus in %s was checked, and the one in %s was not; --map chooses", taken.Scope, scope))
		}
	}
}

// rivals reports whether m is another signal of the same scope that matches as well as the chosen one.
func (m *match) rivals(chosen *match) bool {
	return m.variable.Scope == chosen.variable.Scope && m.variable.Code != chosen.variable.Code &&
		m.score == chosen.score && len(m.prefix) >= len(chosen.prefix)
}

// isStray reports whether an "id" or a "cs" is too likely to be something else. A reset is shared, and has no prefix.
func isStray(m match, home family) bool {
	return m.variable.Scope != home.scope || m.prefix == "" && home.prefix != "" && m.lines != bus.ResetN
}

func (w *wiring) bind(source samples.Source, m match, lines bus.Pins) {
	source.Bind(m.variable, shiftOf(m.lines), uint32(lines))
	w.present |= lines
	if m.invert {
		w.inverted |= lines
	}
	w.described = append(w.described, w.nameOf(lines)+"="+m.variable.Path())
}

func (w *wiring) summary() string { return cmp.Or(strings.Join(w.described, ", "), "none") }

// nameOf names lines, a vector whole or by its bits.
func (w *wiring) nameOf(lines bus.Pins) string {
	var names []string
	for _, s := range w.signals {
		switch part := s.Lines & lines; {
		case part == 0:
		case part|optional&s.Lines == s.Lines:
			names = append(names, s.Name)
		case bits.OnesCount32(uint32(part)) == 1:
			names = append(names, fmt.Sprintf("%s%d", s.Name, shiftOf(part)-shiftOf(s.Lines)))
		default:
			names = append(names, fmt.Sprintf("%s (bits 0x%X)", s.Name, part>>shiftOf(s.Lines)))
		}
	}
	return strings.Join(names, ", ")
}

func listNames(variables []vcd.Variable) string {
	const most = 40
	var names []string
	for i := range min(len(variables), most) {
		names = append(names, variables[i].Path())
	}
	switch {
	case len(variables) == 0:
		return "no signals"
	case len(variables) > most:
		names = append(names, fmt.Sprintf("and %d more", len(variables)-most))
	}
	return strings.Join(names, ", ")
}

func (w *wiring) levels(s vcd.Sample) state {
	floating := bus.Pins(s.Floating)
	undriven := bus.Pins(s.Unknown) | floating | ^w.present
	return state{
		time:    s.Time,
		lines:   (bus.Pins(s.High)^w.inverted)&^undriven | w.atRest&undriven,
		unknown: bus.Pins(s.Unknown) | floating&^w.pulledUp,
	}
}
