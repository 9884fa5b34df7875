package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/figures"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/picture"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

type plotOptions struct {
	*app
	data             dataFlags
	context          contextFlags
	output, examples string
	x, y             string
	at               []string
	knn, tiles       bool
	width, from      int
}

func (a *app) plotCommand() *cobra.Command {
	o := &plotOptions{app: a}
	c := &cobra.Command{
		Use:   "plot [flags] FILE.nmk -o PICTURE.png",
		Short: "Draw the decision space, or the neurons' memories",
		Long: `Draw the decision space over two features, or the neurons' memories, as PNG or SVG.

Every point of the space is the chip's own answer. With more than two features it
is a plane through the space: the others are held at the neurons' mean, or at --at.`,
		Example: `  nmsim plot iris.nmk --x "petal length" --y "petal width" --data iris.csv -o space.png
  nmsim plot iris.nmk --knn -o knn.svg
  nmsim plot digits.nmk --tiles -o tiles.png`,
		Args: needs(1, 1, "one knowledge file"),
		RunE: func(_ *cobra.Command, args []string) error { return o.run(args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.output, "output", "o", "", "the PNG or SVG `file` to write")
	flags.StringVarP(&o.x, "x", "x", "", "the `feature` on the horizontal axis, by name or number (default: the first)")
	flags.StringVarP(&o.y, "y", "y", "", "the `feature` on the vertical axis (default: the next)")
	flags.StringArrayVar(&o.at, "at", nil, "hold another feature at a value, as `FEATURE=VALUE`; may be repeated")
	flags.BoolVar(&o.knn, "knn", false, "draw the KNN classifier's space, which has no unknown or uncertain zone")
	flags.StringVar(&o.examples, "data", "", "mark the examples of a `file` or directory, read as classify reads it")
	flags.BoolVar(&o.tiles, "tiles", false, "draw the neurons' memories in place of the space")
	parsedFlag(c, &o.width, "width", "with --tiles, draw each memory as an image this many `components` wide", upTo(registers.MaxLength))
	parsedFlag(c, &o.from, "from", "with --tiles, begin at this `neuron`", positive)
	for _, flag := range []string{"x", "y", "at", "knn", "data"} {
		c.MarkFlagsMutuallyExclusive("tiles", flag)
	}
	o.context.add(c)
	o.data.addForQueries(c)
	return c
}

func (o *plotOptions) run(path string) error {
	switch {
	case o.output == "":
		return errors.New("name the picture with -o, as in -o space.png")
	case !o.tiles && o.width+o.from > 0:
		return errors.New("--width and --from go with --tiles")
	}
	o.files.protect(path)
	o.protectData(o.examples)
	file, err := o.createPlot(o.output)
	if err != nil {
		return err
	}
	k, err := o.loadKnowledge(path)
	if err != nil {
		return err
	}
	gcr, err := o.context.queryGCR(path, k)
	if err != nil {
		return err
	}
	context := cmp.Or(k.Context(gcr), &knowledgefile.Context{NCR: gcr, Length: max(2, k.VectorLength(gcr))})
	draw := o.drawSpace
	if o.tiles {
		draw = o.drawTiles
	}
	drawn, err := draw(k, context)
	if err != nil {
		return err
	}
	return file.Fill(func(w io.Writer) error { return drawn.Write(w, o.output) })
}

func (o *plotOptions) drawTiles(k *knowledgefile.Knowledge, context *knowledgefile.Context) (picture.Picture, error) {
	tiles := figures.Tiles{Knowledge: k, Length: context.Length, Width: o.width, Recipe: context.Recipe}
	for id := range k.InContext(context.NCR) {
		if id < o.from {
			continue
		}
		if len(tiles.Neurons) == figures.MostTiles {
			o.remark("a picture holds %d neurons; draw the next with --from %d", figures.MostTiles, id)
			break
		}
		tiles.Neurons = append(tiles.Neurons, id)
	}
	if len(tiles.Neurons) == 0 {
		return picture.Picture{}, fmt.Errorf("%s has no neuron from %d on", registers.DescribeContext(context.NCR), o.from)
	}
	return tiles.Picture(), nil
}

func (o *plotOptions) drawSpace(k *knowledgefile.Knowledge, context *knowledgefile.Context) (none picture.Picture, err error) {
	space := &figures.Space{Knowledge: k, Context: *context, KNN: o.knn}
	if err := o.choosePlane(space); err != nil {
		return none, err
	}
	if o.examples != "" {
		space.Examples, err = o.readExamples(k, context)
		if err != nil {
			return none, err
		}
	}
	bar := o.startProgress("drawing")
	defer bar.finish()
	if err := space.Survey(bar.show); err != nil {
		return none, err
	}
	return space.Picture(), nil
}

func (o *plotOptions) readExamples(k *knowledgefile.Knowledge, context *knowledgefile.Context) (*dataset.Set, error) {
	o.data.GCR = context.NCR
	rows, err := o.readRows(dataset.ReadQueries, o.examples, k, o.data.Options)
	if err != nil {
		return nil, err
	}
	if rows.Context.Length < context.Length {
		return nil, fmt.Errorf("%s has %d features, and the space has %d", o.examples, rows.Context.Length, context.Length)
	}
	if rows.Len() > figures.MostMarks {
		o.remark("%d of the %d rows are marked, evenly spread", figures.MostMarks, rows.Len())
	}
	return rows, nil
}

// choosePlane sets the features that vary, and the values of the others.
func (o *plotOptions) choosePlane(s *figures.Space) (err error) {
	context := &s.Context
	if context.Length < 2 {
		return errors.New("a decision space takes two features, and these neurons have one; try --tiles")
	}
	s.X, err = findFeature(context, o.x)
	if err != nil {
		return err
	}
	s.Y, err = findFeature(context, o.y)
	if err != nil {
		return err
	}
	switch {
	case s.X != s.Y:
	case o.y == "":
		s.Y = 1
	case o.x == "":
		s.X = 1
	default:
		return errors.New("--x and --y name the same feature")
	}
	mean, neurons := s.Knowledge.MeanVector(context)
	s.Through = mean
	if neurons > figures.MostMarks {
		o.remark("the zones are those of all %d neurons, and the first %d are marked", neurons, figures.MostMarks)
	}
	for _, setting := range o.at {
		if err := o.holdFeature(s, setting); err != nil {
			return fmt.Errorf("--at %s: %w", setting, err)
		}
	}
	return nil
}

func (o *plotOptions) holdFeature(s *figures.Space, setting string) error {
	sign := strings.LastIndexByte(setting, '=')
	value, err := strconv.ParseFloat(strings.TrimSpace(setting[sign+1:]), 64)
	if sign < 1 || err != nil || math.IsNaN(value) {
		return errors.New("write a feature, = and a number, as in --at 3=0.5")
	}
	feature, err := findFeature(&s.Context, setting[:sign])
	if err != nil {
		return err
	}
	if feature == s.X || feature == s.Y {
		return errors.New("that feature is on an axis")
	}
	scale := s.Context.Range(feature)
	component, clipped := scale.Component(value)
	if clipped {
		return fmt.Errorf("the feature runs from %v to %v", scale.Min, scale.Max)
	}
	s.Through[feature] = component
	return nil
}

// findFeature returns the index of the feature that a flag names, or 0 if the flag is empty.
func findFeature(context *knowledgefile.Context, text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	return context.FindFeature(text)
}
