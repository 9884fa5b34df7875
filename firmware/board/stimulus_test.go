package board_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
)

func newRig(t *testing.T, config rig.Config, stimulus string) *rig.Rig {
	t.Helper()
	var err error
	if stimulus != "" {
		config.Stimulus, err = board.ReadStimulus("s.csv", strings.NewReader(stimulus))
		if err != nil {
			t.Fatal(err)
		}
	}
	r, err := rig.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAValueHoldsUntilItsNextRow(t *testing.T) {
	for name, text := range map[string]string{
		"plain":       "time,D4,A1,gz\n0.5,0,,-2.5\n1,0,1023,\n1.25,0,1023,-2.5\n2,1,7,0\n",
		"spreadsheet": "\uFEFFZeit (s);d4;a1;GZ\r\n0,5;0;;-2,5\r\n1;0;1023;\r\n1,25;0;1023;-2,5\r\n2;1;7;0\r\n",
	} {
		r := newRig(t, rig.Config{}, text)
		r.IO.SetPin(4, board.PulledUp)
		type state struct {
			at     time.Duration
			high   bool
			analog int
			rate   float64
		}
		var got []state
		for range 10 {
			got = append(got, state{r.Clock.Elapsed(), r.IO.Level(4), r.IO.Analog(1), r.IO.Motion().Rotation[2]})
			next, changes := r.IO.NextChange()
			if !changes {
				break
			}
			r.Clock.Delay(next - r.Clock.Elapsed())
		}
		want := []state{{0, true, 0, 0}, {time.Second / 2, false, 0, -2.5}, {time.Second, false, 1023, -2.5}, {2 * time.Second, true, 7, 0}}
		if !slices.Equal(got, want) || r.IO.Motion().Acceleration != [3]float64{0, 0, 1} {
			t.Errorf("%s: got %v and %v", name, got, r.IO.Motion())
		}
	}
}

func TestAnOutputOverridesTheStimulus(t *testing.T) {
	r := newRig(t, rig.Config{}, "t,D4,GPIO4\n0,0,1\n")
	r.IO.SetPin(4, board.High)
	if !r.IO.Level(4) || !r.IO.Level(board.GPIO(4)) || r.IO.Level(5) {
		t.Error("a level is wrong")
	}
	if got := r.IO.DrivenPins(); !slices.Equal(got, []board.Pin{4, board.GPIO(4)}) {
		t.Error(got)
	}
}

func TestBadStimulus(t *testing.T) {
	for text, want := range map[string]string{
		"0,1\n1,0\n":             "must name the columns",
		"D4,time\n1,0\n":         "must be the time in seconds",
		"time (ms),D4\n0,1\n":    "must be the time in seconds",
		"time\n0\n":              "another for an input",
		"time,button\n0,1\n":     `"button" is no input`,
		"time,A16\n0,1\n":        `"A16" is no input`,
		"time,D4,d4\n0,1,1\n":    "an earlier column",
		"time,D4,D5\n0,1,\n":     "column 3 has no values",
		"time,D4\n,1\n":          "no time",
		"time,D4\n-1,1\n":        "a time is from 0",
		"time,D4\n1.7e9,1\n":     "a time is from 0",
		"time,D4\n2,1\n1,0\n":    `row 3, column 1 ("time"): the time goes back`,
		"time,D4\n0,5\n":         "0 or 1, not 5",
		"time,A0\n0,3.3\n":       "whole number",
		"time,A0\n0,1024\n":      "whole number",
		"time,ax\n0,1\n1,fast\n": "not a number",
	} {
		if _, err := board.ReadStimulus("s.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
