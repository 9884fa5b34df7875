package capture

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Mapping names the file's signal for a line, or for one bit of it.
type Mapping struct {
	Line   string // as the datasheet names it
	Bit    int    // -1 for all of it
	Signal string // a name, with or without scopes before it; for single wires, without their numbers
	Invert bool
}

// ParseMapping reads LINE=SIGNAL, as in DS=tb.strobe, DATA=D, DATA3=ch7 or G_RESET_=!reset.
func ParseMapping(text string) (Mapping, error) {
	line, signal, _ := strings.Cut(text, "=")
	m := Mapping{Bit: -1}
	m.Signal, m.Invert = strings.CutPrefix(strings.TrimSpace(signal), "!")
	if m.Signal == "" {
		return m, fmt.Errorf("%q is not LINE=SIGNAL, such as DS=strobe", text)
	}
	stem, bit, numbered := cutNumber(line)
	var names []string
	for _, s := range checkedSignals(registers.CM1K) {
		names = append(names, s.Name)
		if likeness(s.Name, stem).score == 0 && !strings.EqualFold(s.Name, stem+"_") {
			continue
		}
		m.Line = s.Name
		if numbered {
			m.Bit = bit
		}
		if m.Bit >= widthOf(s) {
			return m, fmt.Errorf("%s has no bit %d", s.Name, bit)
		}
		return m, nil
	}
	for _, s := range bus.SerialSignals() {
		names = append(names, s.Name)
		if r := likeness(s.Name, line); r.score > 0 && r.prefix == "" {
			m.Line = s.Name
			return m, nil
		}
	}
	return m, phrase.UnknownName("line", line, slices.Compact(slices.Sorted(slices.Values(names))))
}

// isOf reports whether the mapping is for a signal. CS_ of the parallel bus and CS of SPI are one name.
func (m *Mapping) isOf(s bus.Signal) bool {
	return strings.TrimSuffix(m.Line, "_") == strings.TrimSuffix(s.Name, "_")
}

func (m *Mapping) isFor(signals []bus.Signal) bool { return slices.ContainsFunc(signals, m.isOf) }

// checkedSignals leaves out DCI and DCO, which the host neither drives nor reads.
func checkedSignals(part registers.Part) []bus.Signal {
	signals := bus.Signals(part.RegLines)
	return signals[:len(signals)-2]
}

// spellings gives each line's names without decoration, the datasheet's first.
var spellings = map[string][]string{
	"G_CLK": {"gclk", "clk", "clock"}, "G_RESET_": {"greset", "grst", "reset", "rst"}, "CS_": {"cs"},
	"DS": {"ds"}, "RW_": {"rw", "rnw"}, "REG": {"reg", "regaddr", "addr"}, "DATA": {"data"},
	"RDY": {"rdy", "ready"}, "ID_": {"id"}, "UNC_": {"unc"},
}

var parallelStems = slices.Concat(slices.Collect(maps.Values(spellings))...)

var isSerialStem = func() map[string]bool {
	stems := map[string]bool{}
	for _, names := range serialSpellings {
		for _, name := range slices.Concat(names.sure, names.vague) {
			stems[name] = true
		}
	}
	return stems
}()

// mayNameLine is a quick test that rules out nearly all of a large design's signals, and none that [likeness] would take.
func mayNameLine(name string) bool {
	const longest = len("nm" + "greset" + "bar")
	var letters string
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		// A bus's name may be glued on: spi, nm, cm, or the c of i2c.
		for glued := range min(len(word), len("spi")+1) {
			if isSerialStem[word[glued:]] {
				return true
			}
		}
		if len(letters) <= longest {
			letters += word
		}
	}
	return len(letters) <= longest && slices.ContainsFunc(parallelStems, func(stem string) bool { return strings.Contains(letters, stem) })
}

// A rating scores how well a signal's name matches a line. A score of 0 is no match.
type rating struct {
	score  int
	prefix string // such as nm in nm_data
}

func likeness(line, name string) rating {
	if spellings[line] == nil {
		return serialLikeness(line, name)
	}
	lower := strings.ToLower(strings.TrimSpace(name))
	plain := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, lower)
	marked := strings.Trim(lower, "_#/~!*") != lower
	for _, prefix := range []string{"", "nm", "cm"} {
		rest, ok := strings.CutPrefix(plain, prefix)
		for i, spelling := range spellings[line] {
			if ok && spells(line, spelling, rest, marked) {
				return rating{10 - i, prefix}
			}
		}
	}
	return rating{}
}

func spells(line, spelling, plain string, marked bool) bool {
	if plain == spelling {
		// A bare "reset" is more likely the testbench's own, and active high.
		return marked || spelling != "reset" && spelling != "rst"
	}
	if !strings.HasSuffix(line, "_") {
		return false
	}
	suffix, ok := strings.CutPrefix(plain, spelling)
	return plain == "n"+spelling || ok && (suffix == "n" || suffix == "l" || suffix == "b" || suffix == "bar")
}

// cutNumber takes a bit's number off a name: DATA3, DATA_3, DATA[3], DATA(3) or DATA<3>.
func cutNumber(name string) (stem string, number int, ok bool) {
	closed := strings.TrimRight(name, "])>")
	stem = strings.TrimRight(closed, "0123456789")
	number, err := strconv.Atoi(closed[len(stem):])
	if err != nil {
		return name, 0, false
	}
	return strings.TrimRight(stem, "_[(< "), number, true
}

// names reports whether the mapping refers to the signal with that scope and name.
func (m *Mapping) names(scope, name string) bool {
	return strings.HasSuffix(strings.ToLower(dotted.Replace("."+scope+"."+name)), strings.ToLower(dotted.Replace("."+m.Signal)))
}

var dotted = strings.NewReplacer("/", ".", " ", "")

// splitPaths moves the scopes out of names such as top_i/nm/DS. It leaves R/W and /CS whole.
func splitPaths(h *vcd.Header) {
	for i := range h.Variables {
		splitPath(&h.Variables[i])
	}
}

func splitPath(v *vcd.Variable) {
	if last := strings.LastIndexByte(v.Name, '/'); last > 0 && likeness("RW_", v.Name).score == 0 {
		v.Scope, v.Name = strings.Trim(v.Scope+"."+dotted.Replace(v.Name[:last]), "."), v.Name[last+1:]
	}
}

// namesWhole also takes a variable with its index, as in D[3].
func (m *Mapping) namesWhole(v *vcd.Variable) bool {
	return m.names(v.Scope, v.Name) || v.Slice && m.names(v.Scope, fmt.Sprintf("%s[%d]", v.Name, v.Low))
}
