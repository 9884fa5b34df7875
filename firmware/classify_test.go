package firmware_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// classify asks about a table of x, y and label. Context 1 judges x, and is uncertain from 15 to 25. Context 2 judges y.
func classify(t *testing.T, table string, read dataset.Options, o firmware.ClassifyOptions) (verdicts []string, tally *firmware.Tally) {
	t.Helper()
	k := knowledgefile.New()
	k.Names = map[uint16]string{1: "b", 2: "a"}
	k.Contexts = []knowledgefile.Context{
		{NCR: 1, Length: 1, Label: "label", Features: []string{"x"}},
		{NCR: 2, Length: 1, Features: []string{"y"}},
	}
	for _, n := range [][3]byte{{1, 10, 1}, {1, 30, 2}, {1, 34, 2}, {1, 255, 1}, {2, 255, 2}} {
		k.Records = append(k.Records, registers.Record{NCR: n[0], Memory: [256]byte{n[1]}, AIF: 16, CAT: uint16(n[2])})
	}
	d, err := firmware.Simulate(k, registers.NM500, 1)
	check(t, err)
	rows, err := dataset.ReadQueries("a.csv", strings.NewReader("x,y,label\n"+table), k, read)
	check(t, err)
	o.Watch = func(v *firmware.Verdict) {
		verdicts = append(verdicts, fmt.Sprint(v.Status, " ", k.Name(v.Decision.Category)))
	}
	tally, err = d.Classify(rows, o)
	check(t, err)
	return verdicts, tally
}

func TestDecisions(t *testing.T) {
	for name, c := range map[string]struct {
		table string
		read  dataset.Options
		how   firmware.ClassifyOptions
		want  string
	}{
		"best match":     {table: "10,0,b\n19,0,a\n99,0,a\n", want: "identified b, uncertain b, unknown 0"},
		"dominant":       {table: "19,0,a\n", how: firmware.ClassifyOptions{Dominant: true}, want: "uncertain a"},
		"second context": {table: "19,250,a\n19,0,a\n19,300,a\n10,250,b\n", read: dataset.Options{SecondGCR: 2}, want: "uncertain a, uncertain b, uncertain b, identified b"},
		"clipped":        {table: "269.5,0,b\n270.5,0,b\n", want: "identified b, unknown 0"},
	} {
		if got, _ := classify(t, c.table, c.read, c.how); strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestTallyAndResponses(t *testing.T) {
	var responses strings.Builder
	_, tally := classify(t, "10,0,b\n19,250,a\n99,0,a\n99,0,a\n256,0,b\n30,0,b\n",
		dataset.Options{SecondGCR: 2}, firmware.ClassifyOptions{K: 2, Responses: &responses})
	if want := "answer 1,answer 2,label\n1,0,b\n1,2,a\n0,0,a\n0,0,a\n1,0,b\n2,2,b\n"; responses.String() != want {
		t.Errorf("the responses are %q", &responses)
	}
	got, err := json.Marshal(tally)
	check(t, err)
	const want = `{"rows":6,"identified":3,"uncertain":1,"unknown":2,"exact":2,"degenerated":0,"settled":1,"clipped":1,"clipped_rows":1,` +
		`"scored":6,"correct":2,"correct_decisions":3,"accuracy":0.5,"confusion":[{"label":"a","answer":"a","rows":1},` +
		`{"label":"a","answer":null,"rows":2},{"label":"b","answer":"a","rows":1},{"label":"b","answer":"b","rows":2}]}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
	if mistakes := tally.Mistakes(); len(mistakes) != 2 || mistakes[0].Rows != 2 || !slices.Equal(tally.Decided, []uint16{2, 1, 0}) {
		t.Errorf("the mistakes are %v, and the columns %v", mistakes, tally.Decided)
	}
}

func TestALessonLearnsInTheContextThatItsSetWasReadFor(t *testing.T) {
	k := numbered(1)
	examples, err := dataset.ReadExamples("a.csv", strings.NewReader("x,label\n7,a\n"), k, dataset.Options{GCR: 0x85})
	check(t, err)
	d, err := firmware.Simulate(k, registers.NM500, 1)
	check(t, err)
	learned, err := d.Teach(firmware.Lesson{Knowledge: k, Examples: examples})
	check(t, err)
	if got := learned.Knowledge; !slices.Equal(got.NCRs(), []uint8{1, 0x85}) || got.GCR != k.GCR {
		t.Errorf("the contexts are %v, and GCR is %d", got.NCRs(), got.GCR)
	}
}
