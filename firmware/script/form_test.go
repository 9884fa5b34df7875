package script_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// runsOfWrites makes a script in which most lines differ from the one before only in their value.
func runsOfWrites(random *rand.Rand) string {
	var text strings.Builder
	ending := pick(random, "\n", "\r\n", "\r")
	for range 12 {
		before := pick(random, "write COMP ", "write COMP ", "  Write CM_COMP, ", "write\t1\u00a0", "write LCOMP ", "write TESTCOMP ", "write CAT ", "write GCR ")
		after := pick(random, "", "", ";", " ;; ", ",", "# 1", "; // a", "//", " in 1", " in 2", " 7")
		radix := pick(random, "%d", "%d", "0x%02X", "0X%x", "%03d", "0b%b")
		for range random.IntN(200) {
			line := before + fmt.Sprintf(radix, random.IntN(256)) + after + ending
			switch random.IntN(1500) {
			case 0:
				line = before + pick(random, "0x", "0x1G", "1/2", "-1", "5;6", "5 # \x00", "5 x", "65536") + after + ending
			case 1:
				line = before + "5" + after + pick(random, "\x00", "/", "=", "x") + ending
			}
			if random.IntN(30) == 0 && strings.Contains(before, "COMP") {
				line = before + pick(random, "5", "256", "999", "1000", "0255", "0x100", "0x0FF", "", "3*2", "4*1", "1..3", " 5") +
					pick(random, after, "", ";", " # other") + pick(random, ending, "\n", "\r", "\r\n", "\n\n")
			}
			text.WriteString(line)
		}
		text.WriteString(pick(random, "read DIST", "read CAT == 1", "write NSR 0x10", "write NSR 0", "write CAT 3", "write FORGET", "") + ending)
	}
	return pick(random, "", "", "repeat 2\n") + text.String()
}

// seen lists all that a run shows: each command, finding and failure with its place, and the error.
func seen(via rig.Interface, run func(*script.Runner) error) (log []string) {
	runner := &script.Runner{File: "a.nms"}
	note := func(what ...any) { log = append(log, fmt.Sprintf("%#v %v", runner.Place(), what)) }
	var r *rig.Rig
	runner.Open = func(registers.Part, int) (_ script.Target, err error) {
		r, err = rig.New(rig.Config{Via: via, Place: runner.Place, Observers: []registers.Observer{func(e *registers.Event) {
			note(e.Op, e.Address, e.Value, e.Commands(), e.Clock, e.Facts)
		}}})
		return r.Target(), err
	}
	runner.OnFailure = func(message string) { note(message) }
	err := run(runner)
	if r != nil {
		log = append(log, fmt.Sprintf("%#v", r.Checker.Findings()))
	}
	return append(log, fmt.Sprint(err))
}

// Enter parses each line word by word, and Run recognises lines of one form.
func TestLinesOfOneFormRunAsTheyDoSingly(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := runsOfWrites(random)
		if strings.HasPrefix(text, "repeat") {
			text += "end"
		}
		via := []rig.Interface{rig.Direct, rig.Pins, rig.SPI}[seed%3]
		want := seen(via, func(r *script.Runner) error { return script.EachLine(strings.NewReader(text), r.Enter) })
		for _, reader := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got := seen(via, func(r *script.Runner) error { return r.Run(reader) })
			if !reflect.DeepEqual(got, want) {
				i := 0
				for got[i] == want[i] {
					i++
				}
				t.Fatalf("seed %d, entry %d:\n got %s\nwant %s", seed, i, got[i], want[i])
			}
		}
	}
}

func TestAComponentsFindingIsOnItsLine(t *testing.T) {
	text := strings.Repeat("write COMP 7\n", 300) + "write LCOMP 7\n"
	for _, via := range []rig.Interface{rig.Direct, rig.Pins, rig.SPI} {
		var found []string
		runWith(strings.NewReader(text), func(r *script.Runner, config *rig.Config) {
			config.Via, config.Place = via, r.Place
			config.OnFinding = func(f registers.Finding) { found = append(found, fmt.Sprint(f.Place.Line, " ", f.Rule)) }
		})
		if want := []string{"257 vector-too-long"}; !reflect.DeepEqual(found, want) {
			t.Errorf("%v: got %q, want %q", via, found, want)
		}
	}
}
