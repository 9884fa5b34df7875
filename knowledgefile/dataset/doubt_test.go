package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// rows makes n rows from a template, in which $a and $b are measurements, $c is
// one of three classes, and $i is a number that no other row has.
func rows(n int, template string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer(
			"$a", fmt.Sprint(20+i*7%11), "$b", fmt.Sprint(10+i*5%7), "$c", fmt.Sprint(1+i%3), "$i", fmt.Sprint(1000+3*i),
		).Replace(template) + "\n")
	}
	return text.String()
}

func TestDoubtsNameTheFlagThatSettlesThem(t *testing.T) {
	for _, c := range [][2]string{
		{"x,y,class,notes\n" + rows(30, "$a,$b,$c,n$c"), `column 3 ("class") or in the last, column 4 ("notes"); say which with --label`},
		{"species,length,width\n" + rows(30, "$c,$a,$c"), `column 1 ("species") or in the last`},
		{"Class ID,length,width\n" + rows(30, "$c,$a,$c"), `column 1 ("Class ID") or in the last`},
		{"target,x,species\n" + rows(30, "$c,$a,s$c"), `column 1 ("target") or in the last`},
		{"length,fruit,width\n" + rows(30, "$a,$c,$b"), `column 2 ("fruit") or in the last`},
		{rows(30, "$c,$a,$b"), "column 1 or in the last"},
		{rows(300, "1,$a,$b") + rows(30, "2,$a,$b"), "column 1 or in the last"},
		{rows(300, "$c,$a,0"), "is 0 in every row"},
		{"x,y,label\n" + rows(3, "$a,$b,n$i"), "3 different values in 3 rows"},
		{rows(300, "$a,$b,$i"), "300 different values in 300 rows"},
		{rows(20, "$a,$b,n$i") + rows(5, "$a,$b,n$i"), "20 different values in 25 rows"},
		{rows(300, "$a,$b,$c") + "1,2,2.5\n", `row 301, column 3: "2.5" looks like a measurement`},
		{"y,x,fold\n" + rows(30, "$c,$a,$c"), "seems to divide the rows"},
		{"timestamp,x,label\n" + rows(30, "$i,$a,$c"), "may only identify the rows"},
		{"x,label\n" + rows(30, "$a,c$c") + "1,\"c1\n2,c2\"\n", "stray quote"},
		{"answer 1,answer 2\n" + rows(30, "$c,$c"), "named like the features"},

		{"0,1,2,3,0\n" + rows(30, "5.$a,3.$b,1.4,0.2,0") + "6,3,5,2,1\n", "--header or --no-header"},
		{"0,1,2,1\n" + rows(3, "$a,$b,$a,$c"), "--header or --no-header"},
		{"0,1,1\n" + rows(4, "$a.5,$b,$c"), "--header or --no-header"},
		{",0,1,2,1\n" + rows(30, "$i,$a,$b,$a,$c"), "--header or --no-header"},
		{"1,2,3,1\n" + rows(30, "$a,$b,$a,$c"), "--header or --no-header"},
		{"400,410,420,1\n" + rows(30, "$a,$b,$a,$c"), "--header or --no-header"},
		{"2019,2020,region\n" + rows(6, "$a,$b,c$c"), "--header or --no-header"},
		{"NA,NA,c1\n" + rows(6, "$a,$b,c$c"), "--header or --no-header"},
		{"NaN,NaN\n" + rows(6, "$a,$c"), "--header or --no-header"},
		{"class,440,400\n" + rows(4, "c$c,$a,$b"), "--header or --no-header"},

		{"Id,x,kind\n" + rows(30, "$i,$a,k$c"), `column 1 ("Id") may only identify the rows`},
		{"x,sample_id,kind\n" + rows(30, "$a,$i,k$c"), "--ignore"},
		{",x,kind\n" + rows(30, "$a.5,$b,k$c"), "column 1 may only identify the rows"},
		{",x,kind\n" + rows(30, "$c,$b,k$c"), "column 1 may only identify the rows"},

		{rows(30, "$a,$b,$c") + "1,2,NA\n", `row 31: the label "NA" looks like a missing value`},
		{rows(30, "$a,$b,k$c") + "1,2,#N/A\n", "missing value"},
		{rows(30, "$a,$b,k$c") + "1,2,?\n", "missing value"},
		{rows(30, "$a,$b,$c") + "1,2,-\n", `row 31: the label "-" is the only one that is not a number`},
		{rows(30, "$a,$b,k$c") + "700,400,Total\n", "row of totals"},
		{rows(30, "$a,$b,$c") + "1,2,+1\n", "almost"},
		{rows(30, "$a,$b,$c") + "1,2,1.000\n", "almost"},
		{rows(30, "$a,$b,k$c") + "1,2,k1\u200B\n", "almost"},
	} {
		if got, err := learn(c[0], Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.50q gave %.40s, %v; want %q", c[0], got, err, c[1])
		}
	}
}

func TestPlainFilesRaiseNoDoubt(t *testing.T) {
	for _, text := range []string{
		"0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "0,1,1\n" + strings.Repeat("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", 5),
		"1,2,3,a\n4,5,6,b\n1,2,4,a\n", "wet,temp,label\n0,100,1\n1,100,2\n0,200,3\n1,200,3\n",
		rows(30, "$a,$b,$c"), "length,width,fruit\n" + rows(30, "$a,$b,$c"), "type,x,label\n" + rows(30, "$c,$a,$c"),
		"1,2,cat\n" + rows(12, "$a,$b,dog") + "3,4,cat\n", rows(6, "$a,$b,$c") + "1,2,A\n3,4,B\n", "1,+\n2,-\n3,-\n",
	} {
		if _, err := learn(text, Options{}); err != nil {
			t.Errorf("%.50q gave %v", text, err)
		}
	}
}

func TestAChosenFeatureIsNoRivalButASpareColumnIs(t *testing.T) {
	if _, err := learn(rows(30, "$c,$a,$b"), Options{Features: []string{"2", "1"}}); err != nil {
		t.Error(err)
	}
	for _, template := range []string{"$c,$a,$b", "k$c,$a,$b"} {
		if _, err := learn(rows(30, template), Options{Features: []string{"2"}}); err == nil || !strings.Contains(err.Error(), "column 1 or in the last") {
			t.Errorf("%s gave %v", template, err)
		}
	}
}

func TestATableAboveTheTableIsNoTitle(t *testing.T) {
	_, err := learn("x,y,kind\n"+rows(5, "$a,$b,k$c")+"x,y,z,kind\n"+rows(9, "$a,$b,$a,k$c"), Options{})
	if err == nil || !strings.Contains(err.Error(), "rows 2 to 6 look like another table") {
		t.Errorf("got %v", err)
	}
}

// taught returns a knowledge that describes a file, with its first row as a neuron.
func taught(t *testing.T, text string, o Options) *knowledgefile.Knowledge {
	t.Helper()
	k := knowledgefile.New()
	s, err := ReadExamples("a.csv", strings.NewReader(text), k, o)
	if err != nil {
		t.Fatal(err)
	}
	k.Records = []registers.Record{{NCR: 1, CAT: s.Label(0).Category}}
	copy(k.Records[0].Memory[:], s.Vector(0))
	return k
}

// query reads a file as queries, and returns its first vector and its labels, or the error.
func query(k *knowledgefile.Knowledge, text string, o Options) string {
	s, err := ReadQueries("a.csv", strings.NewReader(text), k, o)
	switch {
	case err != nil:
		return err.Error()
	case s.Labels == nil:
		return fmt.Sprintf("%d unlabelled", s.Vector(0))
	}
	return fmt.Sprintf("%d [%s]", s.Vector(0), s.Label(0).Text)
}

func TestLaterFilesAreReadAsTheFirstWas(t *testing.T) {
	reversed := taught(t, "10,20,40,7\n", Options{Features: []string{"3", "2", "1"}})
	labelFirst := taught(t, "7,10,20\n", Options{Label: "1"})
	withID := taught(t, "99,10,20,7\n", Options{Ignore: []string{"1"}})
	named := taught(t, "x,y,kind\n10,20,7\n", Options{Features: []string{"y", "x"}})
	indexed := taught(t, ",x,y,kind\n5,10,20,7\n", Options{Features: []string{"1", "2"}})
	undescribed := taught(t, "10,20,7\n", Options{})
	undescribed.Contexts = nil
	for _, c := range []struct {
		k      *knowledgefile.Knowledge
		text   string
		choice Options
		want   string
	}{
		{reversed, "10,20,40,7\n", Options{}, "[40 20 10] [7]"},
		{reversed, ",10,20,40,7\n", Options{}, "[40 20 10] [7]"},
		{reversed, "10,20,40\n", Options{}, "[40 20 10] unlabelled"},
		{reversed, "7,10,20,40\n", Options{Label: "1"}, "[40 20 10] [7]"},
		{reversed, "10,20,40,7\n", Options{Features: []string{"3", "2", "1"}}, "[40 20 10] [7]"},
		{reversed, "5,10,20,40,7\n", Options{}, "choose the columns with --features"},
		{reversed, "1,10,20,40\n", Options{}, "holds none of the labels"},
		{reversed, "class,x,y,z\n7,10,20,7\n", Options{}, "where they were for learning"},
		{labelFirst, "7,10,20\n", Options{}, "[10 20] [7]"},
		{labelFirst, "10,20\n", Options{}, "[10 20] unlabelled"},
		{withID, "99,10,20,7\n", Options{}, "[10 20] [7]"},
		{withID, "99,10,20,7\n", Options{Ignore: []string{"1"}}, "[10 20] [7]"},
		{withID, "10,20\n", Options{}, "[10 20] unlabelled"},
		{withID, "99,10,20\n", Options{}, "--label or --no-label"},
		{withID, "99,10,20\n", Options{NoLabel: true}, "[10 20] unlabelled"},
		{withID, "10,20,7\n", Options{Label: "3"}, "[10 20] [7]"},
		{indexed, ",x,y,kind\n5,10,20,7\n", Options{}, "choose the columns with --features"},
		{named, "10,20,7\n", Options{}, "[20 10] [7]"},
		{named, "class,x,y,batch\n7,10,20,1\n", Options{}, "[20 10] [7]"},
		{named, "x,y,batch\n10,20,7\n", Options{}, "--label or --no-label"},
		{undescribed, "10,20,7\n", Options{}, "[10 20] [7]"},
		{undescribed, "10,20,0,7\n", Options{}, "[10 20 0] [7]"},
		{undescribed, "10,20,0\n", Options{}, "--label or --no-label"},
		{undescribed, "99,10,20,7\n", Options{}, "it has 3 features, and the neurons of context 1, L1 hold 2"},
	} {
		if got := query(c.k, c.text, c.choice); !strings.Contains(got, c.want) {
			t.Errorf("%q with %+v gave %s; want %s", c.text, c.choice, got, c.want)
		}
	}
}

func TestNotesSayWhatLooksWrong(t *testing.T) {
	s, err := ReadExamples("a.csv", strings.NewReader("x,y,kind\n"+rows(30, "1.$a,$b,k$c")+"-999,9,k1\n"), knowledgefile.New(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Notes) != 1 || !strings.Contains(s.Notes[0], `column 1 ("x") runs from -999`) {
		t.Errorf("got %q", s.Notes)
	}
}

func TestAWideTableIsSampledBriefly(t *testing.T) {
	table, err := openTable(&origin{name: "a.csv"}, strings.NewReader(strings.Repeat(strings.Repeat("1,", 200_000)+"a\n", 20)))
	if err != nil {
		t.Fatal(err)
	}
	if len(table.sample) > 6 {
		t.Errorf("%d rows are held", len(table.sample))
	}
}

func TestExcessIsInComponents(t *testing.T) {
	c := &knowledgefile.Context{Scaling: []knowledgefile.Range{{Min: 0, Max: 510}, {Min: 7, Max: 7}}}
	for _, test := range [][3]float64{{0, 510.1, 1}, {0, -20, 10}, {0, 1e300, 65535}, {1, 27, 10}} {
		if got := excess(c, int(test[0]), test[1]); got != uint16(test[2]) {
			t.Errorf("%v gave %d", test, got)
		}
	}
}

func TestACellHoldsNoTerminalControls(t *testing.T) {
	if got := TextCell("\x1b[2J\u009b\r=1"); got != `\x1b[2J\x9b\x0d=1` {
		t.Errorf("got %q", got)
	}
}
