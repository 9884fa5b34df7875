package dataset

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A mark is the character between a number's whole part and its fraction; 0 while unknown.
type mark byte

const (
	point mark = '.'
	comma mark = ','
)

func (m mark) other() mark { return point + comma - m }

var errNoNumber = errors.New("is not a number")

// parse reads a number with m as its decimal mark. The other mark may separate thousands.
func (m mark) parse(text string) (float64, bool) {
	if strings.IndexByte(text, byte(m.other())) >= 0 {
		whole, _, _ := strings.Cut(text, string(m))
		if !grouped(whole, m.other()) {
			return 0, false
		}
		text = strings.ReplaceAll(whole, string(m.other()), "") + text[len(whole):]
	}
	for _, c := range []byte(text) {
		// ParseFloat would also take NaN, Inf, hexadecimal and underscores.
		if (c < '0' || c > '9') && c != byte(m) && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	if m == comma {
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// grouped reports whether a whole number is written in thousands, as 12,345,678 is.
func grouped(whole string, separator mark) bool {
	groups := strings.Split(strings.TrimLeft(whole, "+-"), string(separator))
	for i, group := range groups {
		if !digits(group) || len(group) > 3 || i > 0 && len(group) < 3 || i == 0 && group[0] == '0' {
			return false
		}
	}
	return len(groups) > 1
}

func digits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// numeric reports whether a cell is a number under either mark.
func numeric(cell string) bool {
	_, is := anyNumber(cell)
	return is
}

func anyNumber(cell string) (float64, bool) {
	if value, ok := point.parse(cell); ok {
		return value, true
	}
	return comma.parse(cell)
}

func hasFraction(cell string) bool {
	value, ok := anyNumber(cell)
	return ok && value != math.Trunc(value)
}

// shownMark returns the mark of a number that can be read only one way, or else 0.
func shownMark(cell string) mark {
	_, asPoint := point.parse(cell)
	switch _, asComma := comma.parse(cell); {
	case asPoint == asComma:
		return 0
	case asPoint:
		return point
	}
	return comma
}

// number reads a cell. The first number that shows the decimal mark settles it for the file.
func (t *table) number(cell string) (float64, error) {
	if value, ok := shortWhole(cell); ok {
		return value, nil
	}
	if cell == "" {
		return 0, errors.New("the cell is empty")
	}
	if t.decimal == 0 {
		t.decimal = shownMark(cell)
	}
	if t.decimal != 0 {
		if value, ok := t.decimal.parse(cell); ok {
			return value, nil
		}
		if numeric(cell) {
			return 0, fmt.Errorf("%s does not have the decimal mark %q of the rest of the file", quote(cell), t.decimal)
		}
	}
	value, ok := point.parse(cell)
	asComma, _ := comma.parse(cell)
	switch {
	case !ok:
		return 0, fmt.Errorf("%s %w", quote(cell), errNoNumber)
	case value == asComma:
		return value, nil
	case t.separator != ';' && !strings.Contains(cell, ","):
		// Semicolons are the only hint that 1.234 could be more than a thousand.
		t.decimal = point
		return value, nil
	}
	return 0, fmt.Errorf("%s could be %v or %v; %s", quote(cell), value, asComma, t.decimalAdvice)
}

// shortWhole is the fast path for whole numbers of up to 9 digits, which fill most large files.
func shortWhole(cell string) (float64, bool) {
	value := 0
	for _, c := range []byte(cell) {
		digit := c - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + int(digit)
	}
	return float64(value), len(cell) > 0 && len(cell) < 10
}

// quote shows a user's text in a message, shortened if it is long.
func quote(text string) string {
	const longest = 40
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	}
	return strconv.Quote(text)
}
