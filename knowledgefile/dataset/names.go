package dataset

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// nameKey returns the same key for different spellings of a name. It drops invisible characters,
// such as the byte-order mark in the middle of two files that were joined.
func nameKey(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(name))
	return strings.Join(strings.Fields(strings.ToLower(visible)), " ")
}

func words(name string) []string {
	return strings.FieldsFunc(nameKey(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// namesLabels reports whether a column's name almost certainly means labels.
func namesLabels(name string) bool {
	return slices.Contains([]string{"label", "labels", "class", "category", "target"}, nameKey(name))
}

// suggestsLabels reports whether a column's name has a word that is usual for labels.
func suggestsLabels(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(labelWords, word) })
}

var labelWords = strings.Fields(`label labels class classes classid classname classification category categories cat
	target targets species kind type variety group outcome diagnosis digit letter gesture activity truth
	klasse kategorie classe clase categoria categoría catégorie etiqueta étiquette`)

// suggestsIdentifiers reports whether a column's name is usual for the rows' serial numbers or times.
func suggestsIdentifiers(name string) bool {
	parts := words(name)
	return slices.Contains([]string{"index", "idx", "row", "#", "no.", "nr", "serial", "timestamp", "unnamed: 0"}, nameKey(name)) ||
		len(parts) > 0 && parts[len(parts)-1] == "id"
}

// namesPartition reports whether a column's name is usual for the split into training and test rows.
func namesPartition(name string) bool {
	return slices.Contains([]string{"fold", "kfold", "split", "set", "subset", "partition", "usage", "train", "is_train"}, nameKey(name))
}

// seriesOf returns the stem of a name such as p0 or p1, or "" if the name does not end in a number.
func seriesOf(name string) string {
	if stem := strings.TrimRight(name, "0123456789"); stem != name {
		return stem
	}
	return ""
}

// namesTime reports whether a column's name has a word for time.
func namesTime(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(timeWords, word) })
}

// suggestsTime reports whether a column's name begins with a word that often stands for a signal's times or sample numbers.
func suggestsTime(name string) bool {
	parts := words(name)
	return len(parts) > 0 && slices.Contains([]string{"t", "ts", "ms", "us", "s", "sec", "n", "sample", "index"}, parts[0])
}

var timeWords = strings.Fields("time timestamp datetime date elapsed seconds millis milliseconds micros microseconds tick ticks zeit temps tiempo")
