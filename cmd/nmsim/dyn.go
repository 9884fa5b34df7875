package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/experiments"
	"github.com/nmsim/nmsim/dynclass/paper"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

func (a *app) dynCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "dyn",
		Short: "Use the neurodynamic classifier, or rerun its paper",
		Long: `The neurodynamic classifier finds the nearest prototype by letting a state climb
a sum of radial basis functions. These commands use it alone. On the chip it is
the co-processor: see "nmsim example coprocessor" and "nmsim classify --dyn".`,
	}
	c.AddCommand(a.dynSolveCommand(), a.dynPaperCommand(), a.dynRestoreCommand())
	return c
}

// dynLab holds the flags of the commands that run experiments.
type dynLab struct {
	*app
	paper.Lab
	directory string
	json      bool
}

func (l *dynLab) addFlags(c *cobra.Command, directory string) {
	c.Flags().StringVarP(&l.directory, "out", "o", directory, "the `directory` for the pictures")
	c.Flags().Uint64Var(&l.Seed, "seed", 1, "the `number` that seeds the random choices")
	c.Flags().BoolVar(&l.json, "json", false, "print JSON Lines")
}

// picture creates a file in the output directory.
func (l *dynLab) picture(name string) (file *atomicfile.File, path string, err error) {
	if err := os.MkdirAll(filepath.Clean(l.directory), 0o777); err != nil {
		return nil, "", err
	}
	path = filepath.Join(l.directory, name)
	file, err = l.files.create(path)
	return file, path, err
}

// withProgress returns the lab, set up to show a progress bar for each stage of its work.
func (l *dynLab) withProgress(what string) paper.Lab {
	lab := l.Lab
	if console.IsTerminal(l.stderr) {
		var bar *progressbar.ProgressBar
		lab.Progress = func(done, total int) {
			if done == 1 {
				bar = console.Progress(l.stderr, what, int64(total))
			}
			_ = bar.Set(done) // the last clears it
		}
	}
	return lab
}

func (l *dynLab) print(table experiments.Table) {
	if l.json {
		table.PrintJSON(l.out)
		return
	}
	table.Print(l.out)
	l.out.Printf("\n")
}

// summary ends the output with the pictures that were written.
func (l *dynLab) summary(pictures []string) {
	if l.json {
		l.out.JSON(map[string]any{"type": "summary", "seed": l.Seed, "pictures": pictures})
		return
	}
	l.out.Paragraph("Wrote ", console.Safe(strings.Join(pictures, ", ")))
}

// maxTrials keeps an experiment within a few hundred megabytes.
const maxTrials = 100_000

func (a *app) dynPaperCommand() *cobra.Command {
	l := &dynLab{app: a}
	name := func(e experiments.Experiment) string { return e.Name }
	long := "Rerun the paper's experiments, print its figures beside ours, and draw them.\nWith no name, all run.\n"
	for _, e := range experiments.All() {
		long += fmt.Sprintf("\n  %-11s %s", e.Name, e.Summary)
	}
	c := &cobra.Command{
		Use:       "paper [flags] [EXPERIMENT...]",
		Short:     "Rerun the paper's experiments",
		Long:      long,
		Example:   "  nmsim dyn paper\n  nmsim dyn paper table2 --trials 10000\n  nmsim dyn paper fig7 --seed 5 -o pictures",
		ValidArgs: namesOf(experiments.All(), name),
		Args:      cobra.ArbitraryArgs,
		RunE: func(c *cobra.Command, names []string) error {
			if l.Trials > maxTrials {
				return fmt.Errorf("--trials is at most %d", maxTrials)
			}
			if len(names) == 0 {
				names = c.ValidArgs
			}
			var chosen []experiments.Experiment
			for _, n := range names {
				e, err := phrase.Choose("experiment", n, experiments.All(), name)
				if err != nil {
					return err
				}
				chosen = append(chosen, e)
			}
			return l.rerun(chosen)
		},
	}
	l.addFlags(c, "dyn-paper")
	parsedFlag(c, &l.Trials, "trials", "the `number` of random instances behind each figure (default: each experiment's own)", positive)
	return c
}

func (l *dynLab) rerun(chosen []experiments.Experiment) error {
	var pictures []string
	for _, e := range chosen {
		l.log.Info("rerunning", zap.String("experiment", e.Name))
		file, path, err := l.picture("dyn-" + e.Name + ".png")
		if err != nil {
			return err
		}
		report, err := e.Run(l.withProgress(e.Name))
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		if !l.json {
			l.out.Printf("%s: %s\n\n", l.out.Paint(console.Cyan, e.Name), e.Summary)
		}
		for _, table := range report.Tables {
			l.print(table)
		}
		if err := file.Fill(report.PNG); err != nil {
			return err
		}
		if err := l.out.Flush(); err != nil {
			return err
		}
		pictures = append(pictures, path)
	}
	l.summary(pictures)
	return nil
}

// positiveReal reads a finite number above 0.
func positiveReal(text string) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v > 0) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a positive number", text)
	}
	return v, nil
}

// zeroToOne reads a share of a whole.
func zeroToOne(text string) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v >= 0 && v <= 1) {
		return 0, fmt.Errorf("%q is not a number from 0 to 1", text)
	}
	return v, nil
}
