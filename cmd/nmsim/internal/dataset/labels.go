package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

const maxLabel = 1000 // bytes

// Labels are the rows' labels.
type Labels struct {
	// Texts holds each once, in the order in which they first appear.
	Texts []string
	// Rows holds each row's, as an index of Texts.
	Rows []uint16

	file    string
	lines   []int // where each first appears
	indexes map[string]uint16
	spelt   map[string]uint16 // by the cell as it stands, so that each is cleaned once
}

func newLabels(file string) *Labels {
	return &Labels{file: file, indexes: map[string]uint16{}, spelt: map[string]uint16{}}
}

func (l *Labels) add(cell string, line int) error {
	index, seen := l.spelt[cell]
	if !seen {
		cell = strings.Clone(cell)
		text := CleanLabel(cell)
		switch index, seen = l.indexes[text]; {
		case seen:
		case text == "":
			return errors.New("the cell is empty, and it should hold the label")
		case len(text) > maxLabel:
			return fmt.Errorf("the label has more than %d bytes; is a quote not closed?", maxLabel)
		case len(l.Texts) > registers.MaxCategory:
			return fmt.Errorf("there are more labels than the chip's %d categories", registers.MaxCategory)
		default:
			index = uint16(len(l.Texts))
			l.Texts, l.lines, l.indexes[text] = append(l.Texts, text), append(l.lines, line), index
		}
		l.spelt[cell] = index
	}
	l.Rows = append(l.Rows, index)
	return nil
}

// CleanLabel undoes what programs do to a label as they save it: accents as
// separate characters, whole numbers as 3.0, and the apostrophe of [TextCell].
func CleanLabel(cell string) string {
	text := withoutApostrophes(norm.NFC.String(strings.TrimSpace(cell)))
	if m := shownMark(text); m != 0 {
		if value, _ := m.parse(text); value == float64(int32(value)) {
			return strconv.Itoa(int(value))
		}
	}
	return text
}

// categories maps labels to a knowledge's categories. One with no name goes by its number.
type categories map[string]uint16

func newCategories(k *knowledgefile.Knowledge) categories {
	known := categories{}
	var seen [registers.CategoryMask + 1]bool
	for i := range k.Records {
		if category := k.Records[i].Category(); !seen[category] {
			seen[category], known[k.Name(category)] = true, category
		}
	}
	for category, name := range k.Names {
		known[name] = category
	}
	return known
}

func (known categories) knows(cell string) bool {
	_, is := known[CleanLabel(cell)]
	return is
}

func (known categories) knowsAny(cells []string) bool { return slices.ContainsFunc(cells, known.knows) }

// Unlearned is the category of a label that a knowledge does not have.
const Unlearned = registers.Undriven

// Categories gives k's category for each of Texts, or Unlearned.
func (l *Labels) Categories(k *knowledgefile.Knowledge) []uint16 {
	known := newCategories(k)
	found := make([]uint16, len(l.Texts))
	for i, text := range l.Texts {
		category, is := known[text]
		if !is {
			category = Unlearned
		}
		found[i] = category
	}
	return found
}

// Assign gives each row's category, and names the new ones in k. New labels that
// are all free category numbers keep them. Others follow the highest category in use, in sorted order.
func (l *Labels) Assign(k *knowledgefile.Knowledge) ([]uint16, error) {
	known := newCategories(k)
	fresh := slices.DeleteFunc(slices.Clone(l.Texts), func(text string) bool { _, is := known[text]; return is })
	slices.SortFunc(fresh, CompareLabels)
	ownNumbers := !slices.ContainsFunc(fresh, func(text string) bool {
		number, err := strconv.Atoi(text)
		return err != nil || number < 1 || number > registers.MaxCategory || k.Name(uint16(number)) != text
	})
	next := 1
	for _, category := range known {
		next = max(next, int(category)+1)
	}
	for _, text := range fresh {
		switch {
		case ownNumbers:
			next, _ = strconv.Atoi(text)
		case next > registers.MaxCategory:
			return nil, fmt.Errorf("%s: no category is left for the label %s: the last is %d", l.file, quote(text), registers.MaxCategory)
		default:
			setName(k, uint16(next), text)
		}
		known[text] = uint16(next)
		next++
	}
	rows := make([]uint16, len(l.Rows))
	for i, index := range l.Rows {
		rows[i] = known[l.Texts[index]]
	}
	return rows, nil
}

func setName(k *knowledgefile.Knowledge, category uint16, name string) {
	if k.Names == nil {
		k.Names = map[uint16]string{}
	}
	k.Names[category] = name
}

// NameCounterExamples makes a label, which may be empty, that of k's counter-examples.
func (l *Labels) NameCounterExamples(k *knowledgefile.Knowledge, label string) error {
	label = CleanLabel(label)
	if label == "" {
		return nil
	}
	if _, has := l.indexes[label]; !has {
		return fmt.Errorf("%s: no row is a counter-example: %w", l.file, phrase.UnknownName("label", label, l.Texts))
	}
	if category := newCategories(k)[label]; category != 0 {
		return fmt.Errorf("%s is already category %d, so it cannot label counter-examples", quote(label), category)
	}
	if earlier, named := k.Names[0]; named && earlier != label {
		return fmt.Errorf("the knowledge labels its counter-examples %s, not %s; give these rows that label", quote(earlier), quote(label))
	}
	setName(k, 0, label)
	return nil
}

// CompareLabels puts numbers first, by value, and then words.
func CompareLabels(a, b string) int {
	x, aIsNumber := point.parse(a)
	y, bIsNumber := point.parse(b)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return cmp.Compare(a, b)
}
