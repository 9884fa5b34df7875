package dataset

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// learn reads a file as examples, and sums up what it holds.
func learn(text string, o Options) (string, error) {
	k := knowledgefile.New()
	o.Part = registers.Curie
	s, err := ReadExamples("a.csv", strings.NewReader(text), k, o)
	if err != nil {
		return "", err
	}
	var summary strings.Builder
	fmt.Fprint(&summary, s.Context.Features, s.Context.Scaling)
	for i := range s.Len() {
		vector, category := s.At(i)
		fmt.Fprintf(&summary, " %d%s", vector, k.Name(category))
	}
	if err := k.Validate(); err != nil {
		panic(err)
	}
	return summary.String(), nil
}

const (
	clean     = "x,y,kind\n0.5,10,crème\n1.5,1200,b\n1,10,b\n"
	cleanRows = "[{0.5 1.5} {10 1200}] [0 0]crème [255 255]b [128 0]b"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":                  clean,
		"byte-order mark":        "\uFEFF" + clean,
		"UTF-16":                 wide,
		"CRLF":                   with("\n", "\r\n"),
		"CR":                     with("\n", "\r"),
		"no last line end":       strings.TrimSpace(clean),
		"semicolons":             with(",", ";"),
		"decimal commas":         with(",", ";", ".", ","),
		"thousands":              with(",", ";", ".", ",", "1200", "1.200"),
		"quoted decimal commas":  with("0.5", `"0,5"`, "1.5", `"1,5"`),
		"quoted thousands":       with("1200", `"1,200"`),
		"tabs":                   with(",", "\t"),
		"tabs, decimal commas":   with(",", "\t", ".", ","),
		"bars":                   with(",", " | "),
		"NumPy":                  "# " + with(",", " ", "1200", "1.2e+03"),
		"stray spaces":           with(",", " , ", "\n", "\u00A0\n "),
		"spaces round quotes":    with("crème", ` "crème" `, "0.5", `"0.5"  `),
		"title":                  "Survey of 2024\n\n" + clean,
		"title with quotes":      "The \"big\" survey\n" + clean,
		"title from a worksheet": "Survey,,\n,,\nRows,3,\n" + clean,
		"separator line":         "sep=;\n" + with(",", ";"),
		"empty rows":             with("\n", "\n\n , ,\n"),
		"margins":                with("x", ",x", "\n0", ",\n,0", "\n1", ",\n,1"),
		"pandas index":           with("x", ",x", "0.5", "7,0.5", "1.5", "3,1.5", "\n1,", "\n5,1,"),
		"separate accent":        with("è", "e\u0300"),
	} {
		if got, err := learn(text, Options{}); err != nil || got != "[x y] "+cleanRows {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
		if strings.Contains(name, "title") || strings.Contains(name, "index") || name == "UTF-16" || name == "separator line" {
			continue
		}
		bare := strings.TrimLeft(text[strings.IndexAny(text, "\r\n"):], "\r\n")
		if got, err := learn("Survey\n"+bare, Options{}); err != nil || got != "[] "+cleanRows {
			t.Errorf("%s, with a title and no header: got %s, %v", name, got, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	many := func(row string) string { return strings.Repeat(row, 300) }
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{"x,y,kind\n", "no rows of numbers below row 1"},
		{"1\n2\n", "needs a column of numbers beside the labels"},
		{"x,y,kind\n\n1,,a\n", `row 3, column 2 ("y"): the cell is empty`},
		{"x,y,kind\n1,2,\n", `row 2, column 3 ("kind"): the cell is empty`},
		{"1,2,a\n1,NaN,a\n", `row 2, column 2: "NaN" is not a number`},
		{"1,2,a\n1,0x10,a\n", `"0x10" is not a number`},
		{"1,2,a\n1,1e999,a\n", `"1e999" is not a number`},
		{"n/a,2,a\n1,2,a\n", `row 1, column 1: "n/a" is not a number`},
		{"1,a\n1,2,a\n1,2,a\n", "row 1, column 3: the row ends after 2 of the table's 3 cells"},
		{"1\n1,2,a\n1,2,a\n", "row 1, column 2: the row ends"},
		{many("1,2,a\n") + "1,2,3,a\n", "row 301, column 4: the row has 4 cells and the table 3"},
		{many("1,,2,a\n") + "1,2,3,a\n", "row 301, column 2: the cell is not empty"},
		{"x,y,kind\n1,5,2,5,a\n", "such as a decimal comma, needs quotes"},
		{"x,y,kind\n1,2,\"a\n3,4,b\n", "row 2, column 3: a quote is not closed"},
		{"1,2,5\" pot\n3,4,b\n", "row 1, column 3: a quote"},
		{"x;kind\n1.234;a\n950;b\n", `"1.234" could be 1.234 or 1234`},
		{"x\tkind\n1,234\ta\n", `"1,234" could be 1234 or 1.234`},
		{"x;kind\n1,5;a\n2.5;b\n", "row 3, column 1 (\"x\"): \"2.5\" does not have the decimal mark ','"},
		{"x,y,kind\ncm,cm,-\n1,2,a\n", "only one row"},
		{"fruit,x,y\na,1,2\n", "name it with --label"},
		{"kind,x,y\n1,1,2.5\n", "looks like a measurement"},
		{"label,x,y\n1,1,2\n", `could be in column 1 ("label") or in the last`},
		{"digit,p0,p1\n1,1,2\n", `could be in column 1 ("digit") or in the last`},
		{"0,1,2,kind\n" + many("5,3,9,a\n"), "--header or --no-header"},
		{"400,300,kind\n" + many("5,3,1\n"), "--header or --no-header"},
		{"1,Red\n2,red\n3,red\n", `row 2: the label "red" is almost "Red" in row 1`},
		{"1,7\n2,07\n3,7\n", "almost"},
		{strings.Repeat("1,", 129) + "a\n", "row 1, column 129: there are 129 features, and a curie neuron holds 128"},
		{"1,cr\xE8me\n", "not UTF-8"},
		{"\uFEFF1,cr\xE8me\n", "not UTF-8"},
		{"PK\x03\x04\x00", "a workbook"},
		{"ab\x00", "not text"},
		{strings.Repeat("1", maxLine+1), "a line of more than 1 MiB"},
	} {
		if got, err := learn(c[0], Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q gave %s, %v; want %q", c[0], got, err, c[1])
		}
	}
}

func TestOptionsSettleWhatIsOpen(t *testing.T) {
	for _, c := range []struct {
		text string
		o    Options
		want string
	}{
		{"1.234;a\n950;b\n", Options{Decimal: ',', Label: "2"}, "[] [{950 1234}] [255]a [0]b"},
		{"1.234;a\n950;b\n", Options{Decimal: '.', Label: "2"}, "[] [{1.234 950}] [0]a [255]b"},
		{"species,x,y\na,1,0.5\na,2,1.5\n", Options{}, "[x y] [{1 2} {0.5 1.5}] [0 0]a [255 255]a"},
		{"0,1,2\n5,6,3\n", Options{Header: true}, "[0 1] [] [5 6]3"},
		{"id,Kind,x,y\nr1,a,1,2\n", Options{Label: "kind", Ignore: []string{"1"}}, "[x y] [] [1 2]a"},
		{"x,y,z,kind\n1,2,3,a\n", Options{Features: []string{"z", "1"}}, "[z x] [] [3 1]a"},
		{"1.0,2e2,3.0\n0,255,3\n", Options{Label: "3"}, "[] [] [1 200]3 [0 255]3"},
		{"1,256,a\n3,0,a\n", Options{}, "[] [{1 3} {0 256}] [0 255]a [255 0]a"},
	} {
		if got, err := learn(c.text, c.o); err != nil || got != c.want {
			t.Errorf("%q gave %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

func TestALateFractionScalesTheRowsBeforeIt(t *testing.T) {
	got, err := learn(strings.Repeat("10,a\n", 1500)+strings.Repeat("0.5,b\n", 1500), Options{})
	if want := "[] [{0.5 10}]" + strings.Repeat(" [255]a", 1500) + strings.Repeat(" [0]b", 1500); err != nil || got != want {
		t.Errorf("got %.60s, %v", got, err)
	}
}

func TestCategoriesOfLabels(t *testing.T) {
	for _, c := range []struct {
		before map[uint16]string
		labels string
		want   []uint16
	}{
		{nil, "55 33 100", []uint16{55, 33, 100}},
		{nil, "10 0 2", []uint16{3, 1, 2}},
		{nil, "b 40000 a", []uint16{3, 1, 2}},
		{map[uint16]string{0: "none", 1: "0", 2: "1"}, "1 2 none 0", []uint16{2, 3, 0, 1}},
	} {
		k, labels := knowledgefile.New(), newLabelColumn("a.csv")
		k.Names = maps.Clone(c.before)
		for _, label := range strings.Fields(c.labels) {
			if err := labels.add(label, 1); err != nil {
				t.Fatal(err)
			}
		}
		got, err := labels.assign(k)
		if err != nil || !slices.EqualFunc(got, c.want, func(l Label, category uint16) bool { return l.Category == category }) {
			t.Errorf("%s gave %v, %v", c.labels, got, err)
		}
	}
}

func TestALabelStaysText(t *testing.T) {
	for label, cell := range map[string]string{
		"=1+1": "'=1+1", "@a": "'@a", "'=a": "''=a", "-1": "-1", "'tis": "'tis", "1.10": "1.10",
		"x;=2+2": "x;'=2+2", "x\t@a; \"+b\n-c": "x\t'@a; \"'+b\n'-c", "x;'=a": "x;''=a", "a-b": "a-b",
	} {
		if got := TextCell(label); got != cell || cleanLabel(got) != label {
			t.Errorf("%s is written %s and read %s", label, got, cleanLabel(got))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{clean, "T\n;a;b\n1;1,5;\"x\" \r", "# a b\n1 2\n", "0,1,2\n" + strings.Repeat("3,1,a\n", 12)} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, header bool) {
		got, err := learn(text, Options{Header: header})
		if again, _ := learn(text+"\n", Options{Header: header}); err == nil && again != got && !strings.HasPrefix(text, "\xFE") && !strings.HasPrefix(text, "\xFF") {
			t.Errorf("another line end changed %s to %s", got, again)
		}
	})
}

func BenchmarkReadDigits(b *testing.B) {
	text, err := os.ReadFile("../../testdata/data/digits-train.csv")
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := ReadExamples("digits", strings.NewReader(string(text)), knowledgefile.New(), Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
