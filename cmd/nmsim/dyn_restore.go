package main

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/experiments"
	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/dynclass/paper"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/spf13/cobra"
)

type restoreOptions struct {
	dynLab
	album    paper.Album
	noise    float64
	damaged  []string
	pictures []string // written so far
}

func (a *app) dynRestoreCommand() *cobra.Command {
	o := &restoreOptions{dynLab: dynLab{app: a}, album: paper.Album{Bits: 8, Fraction: dynclass.SafeFraction}, noise: paper.SceneNoise}
	c := &cobra.Command{
		Use:   "restore [flags] [IMAGE...]",
		Short: "Remember images, and recall them from damaged copies",
		Long: `Remember PNG or JPEG images of one size, in grey, with a network for each column.
Then damage each with salt-and-pepper noise, and let the networks recall it.
If no image is given, it uses four built-in drawings.

This is an associative memory and not a filter: each column comes back as that
column of one of the remembered images.`,
		Example: `  nmsim dyn restore
  nmsim dyn restore cat.jpg dog.jpg owl.png --noise 0.6 -o restored
  nmsim dyn restore cat.jpg dog.jpg --damaged scratched.png`,
		RunE: func(c *cobra.Command, paths []string) error {
			if len(o.damaged) > 0 && c.Flags().Changed("noise") {
				return errors.New("--damaged takes images as they are, so it does not go with --noise")
			}
			return o.restore(paths)
		},
	}
	o.addFlags(c, "dyn-restore")
	c.Flags().StringArrayVar(&o.damaged, "damaged", nil, "restore this `image` and add no noise; may be repeated")
	parsedFlag(c, &o.noise, "noise", "the `share` of pixels to turn black or white (default 0.4)", zeroToOne)
	parsedFlag(c, &o.album.Fraction, "width", "the width, as a `fraction` of g_sup; the paper's is 0.5 (default 1/128)", positiveReal)
	return c
}

func (o *restoreOptions) restore(names []string) (err error) {
	if len(names) == 0 {
		names, o.album.Originals = paper.Scenes()
	}
	images := o.album.Originals
	for _, path := range slices.Concat(names[len(images):], o.damaged) {
		img, err := o.readImage(path)
		if err != nil {
			return err
		}
		images = append(images, img)
		if size, first := img.Rect.Size(), images[0].Rect.Size(); size != first {
			return fmt.Errorf("%s is %dx%d, but %s is %dx%d: the images must be of one size", path, size.X, size.Y, names[0], first.X, first.Y)
		}
	}
	o.album.Originals = images[:len(names)]
	damaged := images[len(names):]
	if o.damaged == nil {
		for i, original := range o.album.Originals {
			damaged = append(damaged, o.SaltAndPepper(original, o.noise, i))
			if err := o.save(i, names[i], "damaged", damaged[i]); err != nil {
				return err
			}
		}
	}
	restored, err := o.withProgress("restoring").Restore(o.album, damaged...)
	if err != nil {
		return err
	}

	table := experiments.Table{Type: "image", Columns: []experiments.Column{
		{Heading: "image", Key: "image", Format: "%s"}, {Heading: "columns unsure", Key: "unsure_columns", Format: "%d"},
		{Heading: "recalled as", Key: "recalled_as", Format: "%s"},
	}}
	table.Columns = append(table.Columns, experiments.GradeColumns...)
	labels := names
	if o.damaged != nil {
		labels, table.Note = o.damaged, "Each is graded against the image that it was recalled as."
	}
	for i, r := range restored {
		original := i
		if o.damaged != nil {
			original = r.Favourite()
		}
		table.Add(append([]any{labels[i], r.Unsure, names[r.Favourite()]}, experiments.GradeValues(o.album.Grade(r, original))...)...)
		if err := o.save(i, labels[i], "restored", r.Image); err != nil {
			return err
		}
	}
	o.print(table)
	o.summary(o.pictures)
	return nil
}

func (o *restoreOptions) readImage(path string) (*image.Gray, error) {
	file, err := o.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	img, err := dataset.ReadImage(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return img, nil
}

// save writes an image. The name is numbered, because images from different directories may share a name.
func (o *restoreOptions) save(i int, name, stage string, img image.Image) error {
	stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	file, path, err := o.picture(fmt.Sprintf("%d-%s-%s.png", i+1, stem, stage))
	if err != nil {
		return err
	}
	o.pictures = append(o.pictures, path)
	return file.Fill(experiments.PNG(img, png.BestSpeed))
}
