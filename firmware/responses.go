package firmware

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// ResponseContext returns the description of the second context if it learned a table of responses,
// for [ClassifyOptions].ResponseContext. It returns nil if that context learned features of the rows.
func ResponseContext(k *knowledgefile.Knowledge, first, second uint8) *knowledgefile.Context {
	c := k.Context(second)
	if c == nil || c.Recipe.Columns != nil || !slices.Equal(c.Features, answerColumns(c.Length)) {
		return nil
	}
	// If the first context reads such columns too, they are the rows' own, as in a questionnaire.
	if other := k.Context(first); other != nil && slices.ContainsFunc(other.Features, func(name string) bool { return slices.Contains(c.Features, name) }) {
		return nil
	}
	return c
}

func answerColumns(answers int) []string {
	names := make([]string, answers)
	for i := range names {
		names[i] = "answer " + strconv.Itoa(i+1)
	}
	return names
}

func responseHeader(rows *dataset.Set, answers int) []string {
	cells := answerColumns(answers)
	if rows.Labels != nil {
		cells = append(cells, dataset.TextCell(cmp.Or(rows.Context.Label, "label")))
	}
	return cells
}

// fillResponse overwrites a row of the responses. It has a cell for a label only if the header has.
func fillResponse(cells []string, v *Verdict, label dataset.Label, answers int) {
	for i := range answers {
		cells[i] = strconv.Itoa(int(responseAt(v.Answers, i)))
	}
	if len(cells) > answers {
		cells[answers] = dataset.TextCell(label.Text)
	}
}

// responseAt returns a value of the response vector: the category of an answer, or 0 beyond the last.
func responseAt(answers []Answer, i int) uint16 {
	if i < len(answers) {
		return answers[i].Category
	}
	return 0
}

// settleByResponses asks a context about the response vector of the row that was just broadcast,
// and takes its answer if it identifies the vector. asked is the number of answers requested so far.
func (d *Driver) settleByResponses(c *knowledgefile.Context, asked int, v *Verdict) (err error) {
	answers := v.Answers
	if len(answers) == asked {
		answers, err = d.moreAnswers(slices.Clone(answers), c.Length-asked)
		if err != nil {
			return err
		}
	}
	vector := make([]byte, c.Length)
	for i := range vector {
		component, clipped := c.Range(i).Component(float64(responseAt(answers, i)))
		if clipped {
			return nil // The context never saw that category here, and clipping would turn it into another.
		}
		vector[i] = component
	}
	answer, err := d.identify(c.NCR, vector)
	if answer.Category != 0 {
		v.Decision, v.Settled, v.byResponses = answer, true, true
	}
	return err
}

// identify asks a context about a vector in RBF mode. The answer's category is 0 unless the vector
// is identified. It leaves GCR at that context, and the KNN mode as it was.
func (d *Driver) identify(gcr uint8, vector []byte) (answer Answer, err error) {
	if d.mode != 0 {
		_ = d.SetKNN(false) // A failed link stays failed, so the last call reports it.
		defer func() { err = cmp.Or(err, d.SetKNN(true)) }()
	}
	if err := d.SetGCR(gcr); err != nil {
		return Answer{}, err
	}
	status, err := d.Broadcast(vector)
	if status != registers.Identified {
		return Answer{}, err
	}
	return d.Next()
}
