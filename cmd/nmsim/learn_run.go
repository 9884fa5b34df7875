package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/figures"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/fit"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
)

// noveltyHoldout is the fraction of examples on which a chosen MAXIF is tested, unless --holdout says otherwise.
const noveltyHoldout = 0.2

// A learnRun is the command once its inputs have been read.
type learnRun struct {
	*learnOptions
	path   string
	config rig.Config
	k      *knowledgefile.Knowledge
	rows   *dataset.Set
	steps  figures.Curve
}

func (o *learnRun) chainSize() int { return o.config.Chips * o.config.Part.Neurons }

// choosesMAXIF reports whether this is the first lesson in what is normal, and MAXIF was left open.
func (o *learnRun) choosesMAXIF() bool {
	return o.rows.Context.Recipe.Novelty && o.maxif == 0 && !slices.Contains(o.k.NCRs(), o.rows.Context.NCR)
}

// learn builds a chain, gives it its neurons, and returns its knowledge.
func (o *learnRun) learn() (*knowledgefile.Knowledge, *learnSummary, error) {
	switch {
	case o.neurons > 0 && !o.fit && !o.choosesMAXIF():
		return nil, nil, errors.New("--neurons goes with --fit, or with --no-label when that chooses MAXIF")
	case o.neurons > o.chainSize():
		return nil, nil, fmt.Errorf("--neurons is %d, and the chain has %d; lengthen it with --chips", o.neurons, o.chainSize())
	}
	taught, held, err := o.split()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", o.path, err)
	}
	if held != nil {
		o.remarkOnHoldout(held)
	}
	// The knowledge has one MAXIF, and each context of normal examples was given its own.
	if o.rows.Context.Recipe.Novelty && o.maxif == 0 {
		for _, neuron := range o.k.InContext(o.rows.Context.NCR) {
			o.k.MAXIF = neuron.AIF
		}
	}
	summary := o.newSummary(taught)
	lesson := firmware.Lesson{Knowledge: o.k, Examples: taught, MaxPasses: o.passes, StoreAll: o.storeAll, Streamed: true}
	if o.choosesMAXIF() {
		lesson.Spacing, err = o.chooseMAXIF(taught)
		if err != nil {
			return nil, nil, err
		}
		summary.ChosenMAXIF = o.k.MAXIF
	}
	r, driver, err := drive(o.config)
	if err != nil {
		return nil, nil, o.explainFullChain(err, lesson)
	}
	teach := o.teach
	if o.fit {
		teach = o.fitNeurons
	}
	learned, err := teach(driver, lesson)
	if err != nil {
		return nil, nil, err
	}
	summary.add(learned, o.k.Len(), timeOn(r, learned.Clocks))
	if held != nil && learned.Neurons > 0 {
		summary.Holdout, err = o.examine(driver, learned.Knowledge, held)
	}
	return learned.Knowledge, summary, err
}

// split returns the examples to teach, and those held out, which may be nil.
func (o *learnRun) split() (taught, held *dataset.Set, err error) {
	switch {
	case o.holdout != nil && *o.holdout > 0:
		return o.rows.Split(*o.holdout, o.seed)
	case o.holdout == nil && o.choosesMAXIF():
		return o.rows.Split(noveltyHoldout, o.seed)
	}
	return o.rows, nil, nil
}

func (o *learnRun) remarkOnHoldout(held *dataset.Set) {
	for _, note := range held.Notes {
		o.remark("%s: %s", o.path, note)
	}
	if slices.Contains(o.k.NCRs(), held.Context.NCR) {
		o.remark("what is held out is a fair test only if %s has not learned it", o.load)
	}
}

// chooseMAXIF sets the knowledge's MAXIF, and returns the spacing that goes with it.
func (o *learnRun) chooseMAXIF(normal *dataset.Set) (spacing uint16, err error) {
	bar := o.startProgress("choosing MAXIF")
	novelty := firmware.Novelty{Knowledge: o.k, Normal: normal, Neurons: cmp.Or(o.neurons, o.chainSize()), Seed: o.seed, Progress: bar.show}
	spacing, maxif, err := novelty.ChooseFields()
	bar.finish()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", o.path, err)
	}
	if o.k.Len() > 0 {
		o.remarkChange("MAXIF", o.k.MAXIF, maxif)
	}
	o.k.MAXIF = maxif
	return spacing, nil
}

func (o *learnRun) teach(driver *firmware.Driver, lesson firmware.Lesson) (*firmware.Learned, error) {
	bar := o.startProgress("learning")
	watched := lesson
	watched.Watch = func(step firmware.Step) {
		bar.showStep(step, lesson.Examples.Len())
		if o.curve != "" {
			o.steps.Step(step)
		}
	}
	learned, err := driver.Teach(watched)
	bar.finish()
	return learned, o.explainFullChain(err, lesson)
}

func (o *learnRun) fitNeurons(driver *firmware.Driver, lesson firmware.Lesson) (*firmware.Learned, error) {
	bar := o.startProgress("fitting")
	defer bar.finish()
	fitted, err := fit.Knowledge(lesson.Knowledge, lesson.Examples, fit.Options{
		Neurons: cmp.Or(o.neurons, o.chainSize()), Seed: o.seed,
		Progress: func(done, total int) { bar.show(float64(done) / float64(total)) },
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.path, err)
	}
	return driver.Adopt(fitted)
}

func (o *learnRun) examine(driver *firmware.Driver, k *knowledgefile.Knowledge, held *dataset.Set) (*firmware.Exam, error) {
	bar := o.startProgress("testing")
	defer bar.finish()
	exam, err := driver.Examine(k, held, func(v *firmware.Verdict) { bar.showRow(v.Row, held.Len()) })
	return &exam, err
}

// explainFullChain replaces the error of a full chain with one that says how many chips are needed.
func (o *learnRun) explainFullChain(err error, lesson firmware.Lesson) error {
	if _, tooShort := errors.AsType[*knowledgefile.CapacityError](err); !tooShort && !errors.Is(err, firmware.ErrChainFull) {
		return err
	}
	if !lesson.StoreAll {
		bar := o.startProgress("sizing the chain")
		defer bar.finish()
		lesson.Watch = func(step firmware.Step) { bar.showStep(step, lesson.Examples.Len()) }
	}
	part := o.config.Part
	need, err := lesson.Size(part)
	if err != nil {
		return err
	}
	capacity := &knowledgefile.CapacityError{Part: part, Needed: need.Room}
	advice := capacity.Advice()
	if capacity.Chips() > 0 {
		advice += fmt.Sprintf(" (--chips %d)", capacity.Chips())
	}
	if !need.Exact {
		advice = "fewer may do, but going by the number of rows, " + advice
	}
	return fmt.Errorf("%s: the chain of %d neurons is full, and these examples need %v: %s", o.path, o.chainSize(), need, advice)
}
