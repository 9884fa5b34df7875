package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

func window(rows, step int) knowledgefile.Window { return knowledgefile.Window{Rows: rows, Step: step} }

func mustScale(text string) Scale {
	scale, err := ParseScale(text)
	if err != nil {
		panic(err)
	}
	return scale
}

// numbered returns that many lines, in which # stands for the line's number.
func numbered(count int, line string) (text string) {
	for i := range count {
		text += strings.ReplaceAll(line, "#", fmt.Sprint(i+1)) + "\n"
	}
	return text
}

const gestures = "time,x,y,kind\n0,0,10,up\n0.1,0.5,20,up\n0.2,1,30,up\n0.3,1,30,down\n0.4,0,10,down\n"

func TestWindowsScalesAndCounters(t *testing.T) {
	pairs := Options{Window: window(2, 0), NoLabel: true}
	const waves = "a,b,kind\n1,2,p\n3,6,p\n"
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{gestures, Options{Window: window(2, 0)}, `[0 0 128 128]up [128 128 255 255]up [255 255 0 0]down a.csv: column 1 ("time") is taken for the time and left out; --features can name it a.csv: left out 1 window that would span`},
		{gestures, Options{Window: window(2, 3), Features: []string{"y"}}, "[10 20]up [30 10]down"},
		{gestures, Options{Window: window(3, 0)}, `a.csv: row 5: the label "down" never lasts`},
		{gestures, Options{Window: window(6, 0)}, "a.csv: it has 5 rows, too few for a window of 6"},
		{gestures, Options{Window: window(65, 0), Part: registers.Curie}, "a.csv: a window of 65 rows of 2 columns has 130 values, and a curie neuron holds 128; the longest --window is 64"},
		{gestures, Options{Window: window(0, 2)}, "a.csv: --step goes with --window"},
		{"5\n6\n7\n", pairs, "[5 6]normal [6 7]normal"},
		{"Pump 3\n\n# 200 Hz\nv\n5\n6\n7\n", pairs, "[5 6]normal [6 7]normal"},
		{"v\nNaN\n5\n6\n", pairs, `a.csv: row 2, column 1 ("v"): "NaN" is not a number`},
		{"Time (s),v\n12:00:01,5\n12:00:02,6\n", pairs, "[5 6]normal a.csv: column 1"},
		{"T,v\n20,1\n20,2\n21,3\n", pairs, "[20 1 20 2]normal"},
		{"millis,v\n20,1\n20,2\n21,3\n", pairs, "[1 2]normal [2 3]normal"},
		{"v,response time\n5,9\n6,8\n", pairs, "[5 9 6 8]normal"},
		{numbered(20, "#.5,7"), Options{Window: window(2, 99), NoLabel: true}, "[7 7]normal a.csv: column 1 is taken for the time"},
		{"when,v\n" + numbered(20, "#.5,7"), pairs, `a.csv: column 1 ("when") may only identify`},
		{"v,label\n5,0\n6,0\n", pairs, `a.csv: column 2 ("label") seems to hold labels`},

		// Normal values take the middle half of the components, and so does one column with decimal commas.
		{"v\n0.5\n1.5\n", pairs, "[64 191]normal"},
		{"v\n0,5\n1,5\n", pairs, "[64 191]normal"},
		{"0,05\n1,5\n", pairs, "[64 191]normal"},
		{"10,50\n11,51\n", pairs, "[10 50 11 51]normal"},
		{"v,flag\n0.5,0\n1.5,0\n", pairs, "[64 128 191 128]normal"},

		{waves, Options{}, "[1 2]p [3 6]p"},
		{waves, Options{Scale: mustScale("column")}, "[0 0]p [255 255]p"},
		{waves, Options{Scale: mustScale("shared")}, "[0 51]p [102 255]p"},
		{waves, Options{Scale: mustScale("0:2.5")}, "[102 204]p [255 255]p a.csv: 2 of 4 values lay beyond the range of --scale"},
		{gestures, Options{Scale: mustScale("none")}, `a.csv: row 3, column 1 ("time"): "0.1" is not a whole number from 0 to 255, and --scale is none`},

		{numbered(20, "#,7,p"), Options{}, "[7]p [7]p a.csv: column 1 is taken for row numbers"},
		{numbered(20, "#,7,p"), Options{Features: []string{"1", "2"}}, "[1 7]p [2 7]p"},
		{numbered(5, "#,7,p"), Options{}, "a.csv: column 1 may only identify the rows"},
		{numbered(20, "#0,7,p"), Options{}, "a.csv: column 1 may only identify the rows"},
		{numbered(20, "#,7,p") + "0,7,p\n", Options{}, "[0 7]p a.csv: column 1 seems only to count the rows"},
		{numbered(4, "#,7,p"), Options{}, "[1 7]p [2 7]p"},
	} {
		if got := listing(ReadExamples("a.csv", strings.NewReader(c.text), knowledgefile.New(), c.options)); !strings.Contains(got, c.want) {
			t.Errorf("%q with %+v:\ngot  %s\nwant %s", c.text, c.options, got, c.want)
		}
	}
	for _, text := range []string{"", "2:1", "1:1", "1", "0:1,000", "0:inf", "rows"} {
		if _, err := ParseScale(text); err == nil {
			t.Errorf("the scale %q was accepted", text)
		}
	}
}

func TestLaterFilesFollowTheRecipe(t *testing.T) {
	learned := func(text string, o Options) *knowledgefile.Knowledge {
		k := knowledgefile.New()
		storing(t, k)(ReadExamples("a.csv", strings.NewReader(text), k, o))
		return k
	}
	signal := learned(gestures, Options{Window: window(2, 0)})
	normal := learned("t,v\n0,5\n1,6\n2,7\n", Options{Window: window(2, 2), NoLabel: true})
	bare := learned(numbered(20, "#.5,7"), Options{Window: window(2, 0), NoLabel: true})
	counted := learned(numbered(20, "#,7,p"), Options{})
	for _, c := range []struct {
		k          *knowledgefile.Knowledge
		text, want string
	}{
		{signal, gestures, "[0 0 128 128]up [128 128 255 255]up [255 255 255 255] [255 255 0 0]down"},
		{signal, "Y;X\n20;0\n20;0,5\n", "[0 128 128 128]"},
		{signal, "x,y\n0,10\n", "b.csv: it has 1 row, too few for a window of 2"},
		{normal, "v,t\n1,0\n2,1\n3,2\n4,3\n5,4\n", "[1 2] [3 4]"},
		{normal, "0,1\n0,2\n", "[1 2]"},
		{normal, "v,state\n1,normal\n2,normal\n3,worn\n4,worn\n", "[1 2]normal [3 4]worn"},
		{normal, "v,label\n3,worn\n4,worn\n", `[3 4]worn b.csv: no label is "normal", so every example is expected to be unknown`},
		{bare, "0.5,3\n1.5,4\n", "[3 4]"},
		{bare, "3\n4\n", "[3 4]"},
		{bare, "0.5,3,normal\n1.5,4,normal\n", "[3 4]normal"},
		{counted, "90,8,p\n", "[8]p"},
	} {
		if got := listing(ReadQueries("b.csv", strings.NewReader(c.text), c.k, Options{})); got != c.want {
			t.Errorf("%q:\ngot  %s\nwant %s", c.text, got, c.want)
		}
	}

	s, err := ReadQueries("b.csv", strings.NewReader("x,y\n0,10\n0,10\n9,10\n0,10\n0,10\n"), signal, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for row, clipped := range []bool{false, true, true, false} {
		if first, last := s.Span(row); s.Excess(row) > 0 != clipped || first != row+1 || last != row+2 {
			t.Errorf("window %d has rows %d to %d, and an excess of %d", row, first, last, s.Excess(row))
		}
	}

	const more = "t,v\n0,1\n1,2\n2,3\n"
	if got := listing(ReadExamples("b.csv", strings.NewReader(more), normal, Options{Window: window(0, 1)})); got != "[1 2]normal [2 3]normal" || normal.Contexts[0].Recipe.Window.Step != 2 {
		t.Errorf("more examples gave %s, and the recipe %v", got, normal.Contexts[0].Recipe)
	}
	for flag, o := range map[string]Options{"--window": {Window: window(3, 0)}, "--scale": {Scale: mustScale("shared")}, "--no-label": {NoLabel: true}, "--size": {Size: onePixel}} {
		if got := listing(ReadExamples("b.csv", strings.NewReader(gestures), signal, o)); !strings.HasPrefix(got, "b.csv: "+flag+" does not agree") {
			t.Errorf("%s gave %s", flag, got)
		}
	}
}

func TestNoRowOfASignalIsBothTaughtAndHeldOut(t *testing.T) {
	splits := 0
	rapid.Check(t, func(t *rapid.T) {
		text := "v,label\n"
		for i, rows := range rapid.SliceOfN(rapid.IntRange(40, 900), 1, 5).Draw(t, "runs") {
			text += strings.Repeat(fmt.Sprintf("7,kind%d\n", i%2), rows)
		}
		w := window(rapid.IntRange(1, 20).Draw(t, "window"), rapid.IntRange(1, 20).Draw(t, "step"))
		s, err := ReadExamples("a.csv", strings.NewReader(text), knowledgefile.New(), Options{Window: w})
		if err != nil {
			t.Fatal(err)
		}
		// Choosing MAXIF splits the taught part again.
		for range 2 {
			taught, held, err := s.Split(rapid.Float64Range(0.05, 0.95).Draw(t, "fraction"), 0)
			if err != nil {
				return
			}
			splits++
			for _, start := range held.starts {
				if i, _ := slices.BinarySearch(taught.starts, start-w.Rows+1); i < taught.Len() && taught.starts[i] < start+w.Rows {
					t.Fatalf("the window at %d is held out, and that at %d is taught", start, taught.starts[i])
				}
			}
			for label := range s.Labels {
				if !slices.Contains(taught.labelOfRow, uint16(label)) {
					t.Fatalf("label %d is not taught", label)
				}
			}
			s = taught
		}
	})
	if splits < 100 {
		t.Errorf("only %d sets were split", splits)
	}
}

func TestRowsAreHeldOutFromEachLabel(t *testing.T) {
	s, err := ReadExamples("a.csv", strings.NewReader("x,label\n"+numbered(40, "#,many")+numbered(10, "10#,few")+"200,one\n"), knowledgefile.New(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	split := func(seed uint64) (string, string) {
		taught, held, err := s.Split(0.6, seed)
		return listing(taught, err), listing(held, err)
	}
	taught, held := split(1)
	if strings.Count(held, "many") != 24 || strings.Count(held, "few") != 6 || !strings.HasSuffix(taught, "one") || len(strings.Fields(taught)) != 21 {
		t.Errorf("taught %s\nheld %s", taught, held)
	}
	if _, again := split(1); again != held {
		t.Error("one seed gave two splits")
	}
	if _, other := split(2); other == held {
		t.Error("two seeds gave one split")
	}
	if _, _, err := s.Split(0.001, 1); err == nil {
		t.Error("holding out nothing was no error")
	}
}
