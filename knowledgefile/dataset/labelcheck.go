package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
)

// checkLabels refuses a new label that is more likely a mistake than a category: a missing
// value, a row of totals, or a different spelling of another label.
func (t *table) checkLabels(l *labelColumn, k *knowledgefile.Knowledge) error {
	if t.options.ExactLabels {
		return nil
	}
	known, spellings := knownLabels(k), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(known)) {
		spellings[lookalikeKey(name)] = quote(name) + " in the knowledge"
	}
	numbers := count(l.texts, numeric)
	newWords := count(l.texts, func(text string) bool { return !numeric(text) && known[text] == 0 && k.Names[0] != text })
	knownWords := count(l.texts, func(text string) bool { return !numeric(text) && known[text] != 0 })
	for i, text := range l.texts {
		if _, is := known[text]; is {
			continue
		}
		key := lookalikeKey(text)
		var doubt string
		switch other, taken := spellings[key]; {
		case taken:
			return fmt.Errorf("%s: row %d: the label %s is almost %s; spell them alike, or keep them apart with --exact-labels",
				l.file, l.lines[i], quote(text), other)
		case slices.Contains(missingValues, key):
			doubt = "looks like a missing value"
		case strings.Contains(text, "\n") && strings.ContainsRune(text, t.separator) && t.separator != ' ':
			doubt = "seems to hold several rows, as after a stray quote"
		case !numeric(text) && newWords == 1 && knownWords == 0 && numbers > 1:
			doubt = "is the only one that is not a number"
		case slices.Contains(totals, key) && l.onlyInLastRow(i):
			doubt = "looks like that of a row of totals"
		}
		if doubt != "" {
			return fmt.Errorf("%s: row %d: the label %s %s; correct or remove the row, or keep the label with --exact-labels",
				l.file, l.lines[i], quote(text), doubt)
		}
		spellings[key] = fmt.Sprintf("%s in row %d", quote(text), l.lines[i])
	}
	return nil
}

// These are keys from lookalikeKey. The empty one matches the lone period that SAS and Stata write.
var (
	missingValues = []string{"", "na", "n/a", "n.a", "nan", "<na>", "null", "?", `\n`, "#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!"}
	totals        = []string{"total", "totals", "grand total", "sum", "mean", "average"}
)

func (l *labelColumn) onlyInLastRow(index int) bool {
	return len(l.rows) > 1 && slices.Index(l.rows, uint16(index)) == len(l.rows)-1
}

// lookalikeKey returns the same key for labels that differ only in letter case, spacing, a
// final period, or the way a number is written.
func lookalikeKey(text string) string {
	key := strings.TrimRight(nameKey(text), ".")
	// Long serial numbers would collide as floats.
	const exactDigits = 15
	if value, ok := point.parse(key); ok && len(key) <= exactDigits {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return key
}
