package capture

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

const (
	// spiNeeded leaves out MISO, without which the host's side can still be judged.
	spiNeeded = bus.CS | bus.SCK | bus.MOSI
	// parallelMarks are the lines that no serial link has a namesake of.
	parallelMarks = bus.DS | bus.RWN | bus.RDY
)

// serialSpellings gives each line's usual names, the best first. Those in vague count only without a stranger's prefix.
var serialSpellings = map[string]struct{ sure, vague []string }{
	"CS":       {[]string{"cs", "csn", "ncs", "csb", "ss", "ssn", "nss", "ssb", "ssel", "chipselect"}, []string{"ce", "select", "sel", "enable"}},
	"SCK":      {[]string{"sck", "sclk"}, []string{"clk", "clock"}},
	"MOSI":     {[]string{"mosi", "copi", "pico"}, []string{"sdi"}},
	"MISO":     {[]string{"miso", "cipo", "poci"}, []string{"sdo"}},
	"OTHER_CS": {vague: []string{"othercs"}},
	"SCL":      {sure: []string{"scl"}},
	"SDA":      {sure: []string{"sda"}},
}

var (
	// decoration matches a word that says nothing of whose signal it is: a bus, a channel, a direction or a polarity.
	decoration = regexp.MustCompile(`^(spi|i2c|twi|chip|channel|ch|gpio|d|pin|pad|i|o|io|in|out|n|b|l)?\d*$`)
	gluedBus   = regexp.MustCompile(`^(spi|i2c|nm|cm)\d?`)
)

// serialLikeness finds a line's name among the words of a signal's, as in SPI1_SCK or "0-MOSI".
func serialLikeness(line, name string) rating {
	const sure, vague, ours = 40, 20, 20
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if slices.Equal(words, []string{"other", "cs"}) {
		words = []string{"othercs"}
	}
	var found rating
	bonus, isVague := 0, false
	for _, word := range words {
		owner := gluedBus.FindString(word)
		if owner != "" {
			bonus++
		}
		stem := strings.TrimRight(word[len(owner):], "0123456789")
		if at := slices.Index(serialSpellings[line].sure, stem); at >= 0 {
			found.score, isVague = sure-at, false
		} else if at := slices.Index(serialSpellings[line].vague, stem); at >= 0 && found.score == 0 {
			found.score, isVague = vague-at, true
		} else if !decoration.MatchString(word) && owner != word {
			found.prefix += word
		}
	}
	switch {
	case found.score == 0, isVague && found.prefix != "":
		return rating{}
	case found.prefix == "":
		found.score += ours + min(bonus, 1)
	}
	return found
}

// serialMatches finds the lines of each link that is complete. It also returns all the lines that it found.
func serialMatches(h *vcd.Header, mappings []Mapping) (complete []match, found bus.Pins, err error) {
	matches, err := findMatches(h.Variables, bus.SerialSignals(), mappings)
	isMapped := map[string]bool{}
	for _, m := range matches {
		isMapped[m.variable.Code] = isMapped[m.variable.Code] || m.score >= mappedScore
	}
	matches = slices.DeleteFunc(matches, func(m match) bool {
		// Beside a serial link, a plain reset is more likely the microcontroller's.
		isOthersReset := m.lines == bus.ResetN && !strings.HasPrefix(strings.ToLower(m.variable.Name), "g")
		return m.score < mappedScore && (isMapped[m.variable.Code] || isOthersReset)
	})
	for _, m := range matches {
		found |= m.lines
	}
	usable := bus.Pins(0)
	if found&spiNeeded == spiNeeded {
		usable |= bus.SPILines | bus.OtherCS | bus.ResetN
	}
	if found&bus.I2CLines == bus.I2CLines {
		usable |= bus.I2CLines | bus.ResetN
	}
	return slices.DeleteFunc(matches, func(m match) bool { return !usable.High(m.lines) }), found, err
}

// isSerial decides which kind of bus a file is checked as. A whole parallel bus comes first, unless the mappings name a serial line.
func isSerial(h *vcd.Header, mappings []Mapping) bool {
	for _, m := range mappings {
		if serial, parallel := m.isFor(bus.SerialSignals()), m.isFor(checkedSignals(registers.CM1K)); serial != parallel {
			return serial
		}
	}
	var found bus.Pins
	matches, _ := findMatches(h.Variables, checkedSignals(registers.CM1K), nil) // Only a mapping can fail.
	for _, m := range matches {
		found |= m.lines
	}
	if found&parallelMarks == parallelMarks {
		return false
	}
	links, _, _ := serialMatches(h, nil)
	return len(links) > 0 || !found.High(parallelMarks)
}

func wireSerial(source samples.Source, mappings []Mapping) (wiring, error) {
	h := source.Declared()
	w := wiring{signals: bus.SerialSignals(), atRest: bus.SerialIdle, pulledUp: bus.SerialIdle}
	matches, found, err := serialMatches(h, mappings)
	if err != nil {
		return w, err
	}
	var missing bus.Pins
	if found.High(bus.MOSI | bus.MISO) {
		missing |= spiNeeded &^ found
	}
	if found.High(bus.I2CLines) {
		missing |= bus.I2CLines &^ found
	}
	if len(matches) == 0 {
		return w, noBusError(source, w.nameOf(missing))
	}
	rank(matches, w.signals)
	w.choose(source, matches)
	if missing != 0 {
		w.remarks = append(w.remarks, fmt.Sprintf("no signal for %s, so that link was not checked; --map can name it", w.nameOf(missing)))
	}
	return w, nil
}

func noBusError(source samples.Source, missing string) error {
	problem := "no signal for " + missing + "; name it"
	if missing == "" {
		problem = "no bus was found. SPI needs CS, SCK, MOSI and MISO; I2C needs SCL and SDA; the parallel bus needs G_CLK, DS, RW_, REG, DATA and RDY. Name them"
	}
	how := "--map LINE=SIGNAL"
	if guess := guessMapping(source); guess != "" {
		how += ". The traffic suggests --map " + guess
	}
	return fmt.Errorf("%s with %s. The file has %s", problem, how, listNames(source.Declared().Variables))
}

// usualBoard is the default for a capture with those lines.
func usualBoard(lines bus.Pins) bus.Board {
	if lines.High(bus.SCL) && !lines.High(bus.SCK) {
		return bus.CM1KI2C
	}
	return bus.NeuroShield
}
