package firmware

import (
	"cmp"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
)

// A Lesson is a set of examples, and how to add them to a knowledge. Only the first two fields must be set.
type Lesson struct {
	Knowledge *knowledgefile.Knowledge // the neurons, settings and names to start from
	Examples  Examples

	GCR       uint8      // the context and norm to learn in; by default those of a [dataset.Set], or else the knowledge's
	MaxPasses int        // as for [Driver.Train]
	StoreAll  bool       // use [Driver.Memorize] instead of [Driver.Train]
	Watch     func(Step) // called after each example

	// Spacing, if set, is the MAXIF under which the examples are taught. The new neurons' fields are
	// then widened to the knowledge's MAXIF. It is for one category only; see [Novelty.ChooseFields].
	Spacing uint16

	// Streamed leaves the learned neurons on the chain, as [Driver.SaveStreamed] does. It has no effect with Spacing.
	Streamed bool

	SizingLimit int // the most new neurons that [Lesson.Size] tries; by default 131,072
}

func (l Lesson) gcr() uint8 {
	if set, ok := l.Examples.(*dataset.Set); ok {
		return cmp.Or(l.GCR, set.Context.NCR)
	}
	return cmp.Or(l.GCR, l.Knowledge.GCRFor(0))
}

// Learned is the result of a lesson.
type Learned struct {
	Training
	Knowledge   *knowledgefile.Knowledge // the old neurons and the new
	Degenerated int                      // the number of degenerated neurons
	Clocks      uint64                   // spent on training, without reading the knowledge back
}

// Teach trains a chain that already holds the lesson's knowledge, and reads the new knowledge back.
// If the chain is too short, the error is [ErrChainFull], or a [knowledgefile.CapacityError] with
// StoreAll. [Lesson.Size] then finds the length that is needed.
func (d *Driver) Teach(l Lesson) (*Learned, error) {
	start := d.clock()
	training, err := d.trainOn(l)
	if err != nil {
		return nil, err
	}
	save := d.Save
	if l.Streamed && l.Spacing == 0 {
		save = d.SaveStreamed
	}
	learned, err := readBack(save, l.Knowledge, training, d.clock()-start)
	if err != nil || l.Spacing == 0 {
		return learned, err
	}
	k := learned.Knowledge
	k.MAXIF = l.Knowledge.MAXIF
	for i := l.Knowledge.Len(); i < len(k.Records); i++ {
		k.Records[i].AIF = k.MAXIF
	}
	start = d.clock()
	err = d.Restore(k)
	learned.Clocks += d.clock() - start
	return learned, err
}

// Adopt is [Driver.Teach] for neurons that were computed off the chip: it restores k, and reads it back.
func (d *Driver) Adopt(k *knowledgefile.Knowledge) (*Learned, error) {
	start := d.clock()
	if err := d.Restore(k); err != nil {
		return nil, err
	}
	return readBack(d.Save, k, Training{Neurons: k.Len(), Stable: true}, d.clock()-start)
}

type saver func(loaded *knowledgefile.Knowledge) (*knowledgefile.Knowledge, error)

func readBack(save saver, k *knowledgefile.Knowledge, training Training, clocks uint64) (_ *Learned, err error) {
	learned := &Learned{Training: training, Clocks: clocks}
	learned.Knowledge, err = save(k)
	if err != nil {
		return nil, err
	}
	// Teaching another context does not change the one that the knowledge answers in by default.
	learned.Knowledge.GCR = k.GCR
	for _, r := range learned.Knowledge.All() {
		countIf(&learned.Degenerated, r.Degenerated())
	}
	return learned, learned.Knowledge.Err()
}

func (d *Driver) trainOn(l Lesson) (Training, error) {
	if err := d.SetGCR(l.gcr()); err != nil {
		return Training{}, err
	}
	if l.Spacing != 0 {
		if err := d.SetFields(l.Knowledge.MINIF, l.Spacing); err != nil {
			return Training{}, err
		}
	}
	if l.StoreAll {
		return d.Memorize(l.Examples, l.Watch)
	}
	return d.Train(l.Examples, l.MaxPasses, l.Watch)
}

// An Exam is the result of classifying examples that were not taught.
type Exam struct {
	RBF *Tally `json:"rbf"`
	KNN *Tally `json:"knn,omitempty"` // nil for novelty, where only an unknown answer says anything
}

// Examine classifies the examples that [dataset.Set.Split] held out, on the chain that learned k.
// watch may be nil.
func (d *Driver) Examine(k *knowledgefile.Knowledge, held *dataset.Set, watch func(*Verdict)) (exam Exam, err error) {
	held.AnswerWith(k)
	if !held.Context.Recipe.Novelty {
		exam.KNN, err = d.Classify(held, ClassifyOptions{KNN: true, Watch: watch})
		if err != nil {
			return exam, err
		}
	}
	exam.RBF, err = d.Classify(held, ClassifyOptions{Watch: watch})
	return exam, err
}
