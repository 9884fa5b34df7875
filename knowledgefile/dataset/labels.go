package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

const maxLabel = 1000 // bytes

// unlabelled stands for the index of a label, in a row that has none.
const unlabelled = math.MaxUint16

// A labelColumn collects the rows' labels.
type labelColumn struct {
	file  string
	texts []string // each label once, in order of first appearance
	lines []int    // the line on which each first appears
	rows  []uint16 // each row's label, as an index into texts

	byText map[string]uint16
	byCell map[string]uint16 // by the raw cell, so that each spelling is cleaned only once
}

func newLabelColumn(file string) *labelColumn {
	return &labelColumn{file: file, byText: map[string]uint16{}, byCell: map[string]uint16{}}
}

func allNormal(file string, rows int) *labelColumn {
	return &labelColumn{file: file, texts: []string{Normal}, lines: []int{1}, rows: make([]uint16, rows)}
}

// normalOrNovel pairs the labels of queries with what a context that learned no labels should
// answer: the category of Normal, or else 0, which is unknown.
func (o *origin) normalOrNovel(l *labelColumn, k *knowledgefile.Knowledge) []Label {
	labels, normal := make([]Label, len(l.texts)), knownLabels(k)[Normal]
	for i, text := range l.texts {
		labels[i].Text = text
		if nameKey(text) == Normal {
			labels[i].Category = normal
		}
	}
	if !slices.ContainsFunc(labels, func(label Label) bool { return label.Category != 0 }) {
		o.notef("no label is %q, so every example is expected to be unknown", Normal)
	}
	return labels
}

func (l *labelColumn) add(cell string, line int) error {
	index, seen := l.byCell[cell]
	if !seen {
		cell = strings.Clone(cell)
		text := cleanLabel(cell)
		index, seen = l.byText[text]
		switch {
		case seen:
		case text == "":
			return errors.New("the cell is empty, and it should hold the label")
		case len(text) > maxLabel:
			return fmt.Errorf("the label has more than %d bytes; is a quote not closed?", maxLabel)
		case len(l.texts) > registers.MaxCategory:
			return fmt.Errorf("there are more labels than the chip's %d categories", registers.MaxCategory)
		default:
			index = uint16(len(l.texts))
			l.texts, l.lines, l.byText[text] = append(l.texts, text), append(l.lines, line), index
		}
		l.byCell[cell] = index
	}
	l.rows = append(l.rows, index)
	return nil
}

// cleanLabel undoes what programs do to a label as they save it: accents as
// separate characters, whole numbers as 3.0, and the apostrophe of TextCell.
func cleanLabel(cell string) string {
	text := withoutApostrophes(norm.NFC.String(strings.TrimSpace(cell)))
	if m := shownMark(text); m != 0 {
		if value, _ := m.parse(text); value == float64(int32(value)) {
			return strconv.Itoa(int(value))
		}
	}
	return text
}

// categories maps labels to a knowledge's categories. The label of a category with no name is its number.
type categories map[string]uint16

func knownLabels(k *knowledgefile.Knowledge) categories {
	known := categories{}
	var seen [registers.CategoryMask + 1]bool
	for _, r := range k.All() {
		if category := r.Category(); !seen[category] {
			seen[category], known[k.Name(category)] = true, category
		}
	}
	for category, name := range k.Names {
		known[name] = category
	}
	return known
}

func (known categories) knows(cell string) bool {
	_, is := known[cleanLabel(cell)]
	return is
}

func (known categories) knowsAny(cells []string) bool { return slices.ContainsFunc(cells, known.knows) }

// withCategories pairs each label with its category, or with Unlearned.
func (l *labelColumn) withCategories(known categories) []Label {
	labels := make([]Label, len(l.texts))
	for i, text := range l.texts {
		category, ok := known[text]
		if !ok {
			category = Unlearned
		}
		labels[i] = Label{text, category}
	}
	return labels
}

// assign gives each new label a category, and records its name in k. If all new labels are unused
// category numbers, they keep those. Otherwise they follow the highest category in use, in sorted order.
func (l *labelColumn) assign(k *knowledgefile.Knowledge) ([]Label, error) {
	known := knownLabels(k)
	fresh := slices.DeleteFunc(slices.Clone(l.texts), func(text string) bool { _, is := known[text]; return is })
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
	return l.withCategories(known), nil
}

func setName(k *knowledgefile.Knowledge, category uint16, name string) {
	if k.Names == nil {
		k.Names = map[uint16]string{}
	}
	k.Names[category] = name
}

// nameCounterExamples records a label as the name of category 0. An empty label changes nothing.
func (l *labelColumn) nameCounterExamples(k *knowledgefile.Knowledge, label string) error {
	label = cleanLabel(label)
	if label == "" {
		return nil
	}
	if _, has := l.byText[label]; !has {
		return fmt.Errorf("%s: no row is a counter-example: %w", l.file, phrase.UnknownName("label", label, l.texts))
	}
	if category := knownLabels(k)[label]; category != 0 {
		return fmt.Errorf("%s is already category %d, so it cannot label counter-examples", quote(label), category)
	}
	if earlier, named := k.Names[0]; named && earlier != label {
		return fmt.Errorf("the knowledge labels its counter-examples %s, not %s; give these rows that label", quote(earlier), quote(label))
	}
	setName(k, 0, label)
	return nil
}

// CompareLabels orders labels for sorting: numbers come first, by value, and then words.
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
