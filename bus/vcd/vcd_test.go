package vcd_test

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus/vcd"
)

// read binds the variables side by side, the first lowest.
func read(text string) (*vcd.Reader, []vcd.Sample, error) {
	r, err := vcd.NewReader(strings.NewReader(text))
	if err != nil {
		return r, nil, err
	}
	shift := 0
	for i, v := range r.Variables {
		if v.Width <= 32-shift {
			r.Bind(&r.Variables[i], shift, uint32(uint64(1)<<v.Width-1)<<shift)
			shift += v.Width
		}
	}
	var samples []vcd.Sample
	for s, more := r.Next(); more; s, more = r.Next() {
		samples = append(samples, s)
	}
	return r, samples, r.Err()
}

const header = "$date\n today\n$end $timescale\n 10 ps\n$end\n$scope module a $end $scope task b $end $var reg 4 !! bus[3:0] $end $upscope $end\n" +
	"$var wire 1 # \\clk $end $upscope $end $enddefinitions $end\n"

func TestReading(t *testing.T) {
	r, got, err := read(header + "$dumpvars bx !! z# $end\r\n#0 #5 b1 !! 1# $comment 0# $end #5 r1.5 other #7 bz0 !! L#\n#9 B1X !!")
	want := []vcd.Sample{
		{Time: 0, Unknown: 0xF, Floating: 0x10}, {Time: 5, High: 0x11}, {Time: 7, Floating: 0xE}, {Time: 9, High: 2, Unknown: 1},
	}
	if err != nil || !slices.Equal(got, want) || r.Tick < 9.99e-12 || r.Tick > 1.001e-11 || r.Variables[0].Path() != "a.b.bus" || r.Variables[1].Path() != "a.clk" {
		t.Errorf("got %+v and %v, from %+v", got, err, r.Header)
	}
}

func TestValueWithNoDigitsIsUnknown(t *testing.T) {
	_, got, err := read(header + "#0 b !! 1#\n")
	if want := []vcd.Sample{{High: 0x10, Unknown: 0xF}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestDumpingIsOffUntilDumpon(t *testing.T) {
	r, err := vcd.NewReader(strings.NewReader(header + "#0 1# #5 $dumpoff x# $end #9 $dumpon 0# $end #12 1#\n"))
	if err != nil {
		t.Fatal(err)
	}
	var off []bool
	for _, more := r.Next(); more; _, more = r.Next() {
		off = append(off, r.Off())
	}
	if !slices.Equal(off, []bool{false, true, false, false}) {
		t.Errorf("got %v and %v", off, r.Err())
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "empty",
		"time,clk\n0,1\n":            "not a VCD",
		"PK\x03\x04\x00":             "binary",
		header[:60]:                  "cut off",
		"$timescale 1 week $end":     "not a timescale",
		header + "#100\n1#\n#10":     "line 10: the file is cut off",
		header + "#100\n#10\n":       "time goes back",
		header + "#1\nb01":           "cut off",
		header + "#1\nb012 !!\n":     "neither a time nor",
		header + "#1\nhello\n#2 q\n": "neither a time nor",

		"$comment " + strings.Repeat("x", 2*vcd.MaxWord): "longer than the limit",
		strings.Repeat("$scope module a $end\n", 3000):   "longer than the limit",
	} {
		if _, _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, split := range []bool{false, true} {
		var text bytes.Buffer
		out, random := bufio.NewWriter(&text), rand.New(rand.NewPCG(3, 4))
		w := vcd.NewWriter(out, "a test", "top", "1ns", []vcd.Wire{{"A", 1}, {"B", 16}}, split)
		var want []vcd.Sample
		for time := range uint64(20000) {
			word := random.Uint32N(1 << 17)
			w.Sample(3*time, []uint32{word & 1, word >> 1})
			want = append(want, vcd.Sample{Time: 3 * time, High: word})
		}
		_ = out.Flush()
		if _, got, err := read(text.String()); err != nil || !slices.Equal(got, want) || split == strings.Contains(text.String(), "\nb") {
			t.Errorf("split %v: %v", split, err)
		}
	}
}

func TestTimesAndWordsOfEveryLength(t *testing.T) {
	for digits := 1; digits <= 19; digits++ {
		time, value := "9182736450918273645"[:digits], "1011001110001111010"[:digits]
		r, err := vcd.NewReader(strings.NewReader("$var wire 20 ! v $end $enddefinitions $end #" + time + " b" + value + " !\n"))
		if err != nil {
			t.Fatal(err)
		}
		r.Bind(&r.Variables[0], 0, 0xFFFFF)
		if got, _ := r.Next(); fmt.Sprintf("%d %b", got.Time, got.High) != time+" "+value {
			t.Errorf("#%s b%s gave %+v, %v", time, value, got, r.Err())
		}
		for _, bad := range []string{"#" + time[1:] + ":", "#/" + time, "b" + value[1:] + "2 !"} {
			r, _ := vcd.NewReader(strings.NewReader("$enddefinitions $end " + bad + "\n"))
			if _, ok := r.Next(); ok {
				t.Errorf("%s was read", bad)
			}
		}
	}
}
