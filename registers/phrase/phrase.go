// Package phrase builds the phrases that many messages share: an unknown name with a suggested spelling,
// and a count with its noun.
package phrase

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Choose finds the choice with a name, in any letter case. Its error offers a
// likely spelling, or else lists the choices.
func Choose[T any](kind, name string, choices []T, nameOf func(T) string) (T, error) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = nameOf(choice)
		if strings.EqualFold(names[i], name) {
			return choice, nil
		}
	}
	var none T
	return none, UnknownName(kind, name, names)
}

// UnknownName is the error for a name that is none of the known ones.
func UnknownName(kind, name string, known []string) error {
	const longestShown, longestList = 40, 8
	if len(name) > longestShown {
		name = strings.ToValidUTF8(name[:longestShown], "") + "..."
	}
	likely, fewestEdits := "", 2+len(name)/3
	for _, candidate := range known {
		edits := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if edits < fewestEdits && edits < len(candidate) {
			likely, fewestEdits = candidate, edits
		}
	}
	switch {
	case likely != "":
		return fmt.Errorf("unknown %s %q; did you mean %s?", kind, name, likely)
	case len(known) <= longestList:
		return fmt.Errorf("unknown %s %q; use one of %s", kind, name, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown %s %q", kind, name)
}

// Plural counts something, as in "1 clock" and "2 clocks".
func Plural[N int | uint64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
