package main

import (
	"fmt"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers/phrase"
)

type learnSummary struct {
	Type        string               `json:"type"`
	Output      string               `json:"output,omitempty"`
	Rows        int                  `json:"rows"`
	Taught      int                  `json:"taught"`
	Features    int                  `json:"features"`
	Labels      int                  `json:"labels"`
	LabelColumn string               `json:"label_column,omitempty"`
	Recipe      knowledgefile.Recipe `json:"recipe,omitzero"`
	Scaled      bool                 `json:"scaled"`
	Clipped     int                  `json:"clipped"`
	ChosenMAXIF uint16               `json:"chosen_maxif,omitempty"`
	Neurons     int                  `json:"neurons"`
	Added       int                  `json:"added"`
	Degenerated int                  `json:"degenerated"`
	Passes      int                  `json:"passes"`
	Stable      bool                 `json:"stable"`
	Holdout     *firmware.Exam       `json:"holdout,omitempty"`
	chipTime
}

func (o *learnRun) newSummary(taught *dataset.Set) *learnSummary {
	c := &o.rows.Context
	return &learnSummary{
		Type: "summary", Output: o.output, Rows: o.rows.Len(), Taught: taught.Len(), Features: c.Length, Labels: len(o.rows.Labels),
		LabelColumn: c.Label, Recipe: c.Recipe, Scaled: len(c.Scaling) > 0, Clipped: o.rows.Clipped,
	}
}

func (s *learnSummary) add(learned *firmware.Learned, loaded int, took chipTime) {
	s.Neurons, s.Added, s.Degenerated = learned.Neurons, learned.Neurons-loaded, learned.Degenerated
	s.Passes, s.Stable, s.chipTime = learned.Passes, learned.Stable, took
}

func (o *learnRun) report(s *learnSummary) {
	if o.json {
		o.out.JSON(s)
		return
	}
	o.out.Printf("%s, %s\n", o.describeExamples(s), describeLabels(s))
	if s.ChosenMAXIF != 0 {
		o.out.Printf("chose MAXIF %d: an example that far from every neuron is unknown\n", s.ChosenMAXIF)
	}
	o.out.Printf("%s\n%s\n", o.out.Paint(console.Bold, o.describeNeurons(s)), s.sentence())
	if s.Holdout != nil {
		o.out.Printf("%s\n", o.describeHoldout(s))
	}
}

func (o *learnRun) describeExamples(s *learnSummary) string {
	examples, scaling := phrase.Plural(s.Rows, o.rows.Noun()), "as they are"
	if s.Scaled {
		scaling = "scaled to 0-255"
	}
	switch window := s.Recipe.Window.Rows; {
	case window > 0:
		return fmt.Sprintf("%s of %s, %s %s", examples, phrase.Plural(window, "row"), phrase.Plural(s.Features/window, "column"), scaling)
	case o.rows.Noun() == "picture":
		return fmt.Sprintf("%s averaged to %v in grey", examples, s.Recipe.Picture)
	}
	return fmt.Sprintf("%s, %s %s", examples, phrase.Plural(s.Features, "feature"), scaling)
}

func describeLabels(s *learnSummary) string {
	switch {
	case s.Recipe.Novelty:
		return "all taken for " + dataset.Normal
	case s.LabelColumn != "":
		return fmt.Sprintf("%s from %q", phrase.Plural(s.Labels, "label"), s.LabelColumn)
	}
	return phrase.Plural(s.Labels, "label")
}

func (o *learnRun) describeNeurons(s *learnSummary) string {
	outcome := phrase.Plural(s.Neurons, "neuron")
	if o.load != "" {
		outcome += fmt.Sprintf(" (%d new)", s.Added)
	}
	switch {
	case o.fit:
		outcome += ", fitted off the chip and restored into it"
	case o.storeAll:
		outcome += fmt.Sprintf(", one for each %s; classify them with --knn", o.rows.Noun())
	case s.Passes == 1:
		outcome += " after 1 pass"
	default:
		outcome += fmt.Sprintf(" after %d passes", s.Passes)
	}
	if !s.Stable {
		outcome += ", and still changing"
	}
	if s.Degenerated > 0 {
		outcome += fmt.Sprintf("; %d degenerated", s.Degenerated)
	}
	return outcome
}

func (o *learnRun) describeHoldout(s *learnSummary) string {
	rbf, knn := s.Holdout.RBF, s.Holdout.KNN
	held := fmt.Sprintf("taught %d and held out %s: ", s.Taught, phrase.Plural(rbf.Rows, o.rows.Noun()))
	if knn == nil {
		return held + o.out.Paint(console.Bold, countAndShare(rbf.Unknown, "unknown", rbf.Rows)) + ", the false-alarm rate"
	}
	return held + o.out.Paint(console.Bold, countAndShare(rbf.CorrectDecisions, "correct", rbf.Rows)) +
		fmt.Sprintf(", %d unknown; with --knn, %s", rbf.Unknown, countAndShare(knn.CorrectDecisions, "correct", knn.Rows))
}
