package cases

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const oneCase = `{"name": "é", "prototypes": [[0, 1], [2, 3]], "x0": [4, 5], "gamma": 0.5, "K": 1e3, "winner": 1}`

// readCases returns the cases before the first error, and that error.
func readCases(text string) (all []Case, err error) {
	cases, err := Read(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	for c, err := range cases {
		if err != nil {
			return all, fmt.Errorf("case %d: %w", len(all)+1, err)
		}
		all = append(all, c)
	}
	return all, nil
}

func TestCasesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(oneCase)
	if err != nil {
		t.Fatal(err)
	}
	want := []Case{{"é", [][]float64{{0, 1}, {2, 3}}, []float64{4, 5}, new(0.5), new(1e3)}}
	for _, text := range []string{
		oneCase, "\uFEFF\r\n[" + oneCase + "]\r\n", utf16,
		strings.Replace(oneCase, `"winner"`, `"k"`, 1), strings.Replace(oneCase, `"K"`, `"a:\"],": [{"K": 2}, "\\"], "\u004b"`, 1),
	} {
		if got, err := readCases(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

var badCases = map[string]string{
	" \n":                              "it is empty",
	"[]":                               "no cases",
	"[[1, 2]]":                         "an array of cases",
	"[\n{\"x0\": [1,]}]":               "line 2: not JSON",
	`{"x0": [NaN]}`:                    "must be finite, not NaN",
	`{"x0": [-Infinity]}`:              "must be finite, not Inf",
	`{"x0": [1e999]}`:                  "x0 has 1e999 at index 0: values must be finite",
	`{"prototypes": [1, 2]}`:           "prototype 0 must be an array",
	`[{}, {"prototypes": [[1,null]]}]`: "case 2: prototype 0 has null at index 1",
	`{"gamma": "0.5"}`:                 `gamma must be a finite number, not "0.5"`,
	`{"k": 3}`:                         `it has "k" and no "K"`,
	`{"K": 3, "K": 4}`:                 `it has "K" twice`,
	`{"name": 3}`:                      "name must be a string",
	"7":                                "an array of cases",
}

func TestBadCases(t *testing.T) {
	for text, want := range badCases {
		if _, err := readCases(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", text, err, want)
		}
	}
}

func TestACaseHasTrueLimits(t *testing.T) {
	vector := func(length int) string { return "[" + strings.Repeat("0,", length-1) + "0]" }
	for want, prototypes := range map[string]string{
		"1048576 prototypes":     strings.Repeat("[0],", maxPrototypes) + "[0]",
		"65536 values":           vector(maxLength + 1),
		"16777216 values in all": strings.Repeat(vector(maxLength)+",", maxValues/maxLength) + "[0]",
	} {
		if _, err := readCases(`{"prototypes": [` + prototypes + "]}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func FuzzReadCases(f *testing.F) {
	f.Add(oneCase)
	for text := range badCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if cases, err := readCases(text); err == nil && len(cases) == 0 {
			t.Errorf("%d cases, and error %v", len(cases), err)
		}
	})
}
