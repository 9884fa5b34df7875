package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/nmsim/nmsim/firmware/host/arduino"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

type sketchOptions struct {
	boardSession
	builder arduino.Build
	sketch  arduino.Sketch
}

func (a *app) sketchCommand() *cobra.Command {
	o := &sketchOptions{boardSession: boardSession{session: session{app: a}}}
	c := &cobra.Command{
		Use:   "sketch [flags] SKETCH.ino",
		Short: "Build an Arduino sketch, unmodified, and run it against the board",
		Long: `Build a sketch and its libraries with the host's C++ compiler (c++, or $CXX), and run
it against the board. Serial is standard input and output, the SD card is a directory,
and millis() is simulated time. A report follows on standard error.

It runs setup(), and then loop() until input has ended and --loops more have run.
An int has 32 bits here, and 16 on an AVR.`,
		Example: `  nmsim sketch Recognise/Recognise.ino --library ~/Arduino/libraries
  echo 2 | nmsim sketch --board neurostamp --strict TestSPI.ino
  nmsim sketch --board cm1k-i2c --sd ./card --loops 1 Train.ino`,
		Args: needs(1, 1, "one sketch"),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := o.check(); err != nil {
				return err
			}
			o.builder.Sketch = args[0]
			o.files.protect(o.builder.Sources()...)
			return o.end(o.runProgram(args[0], o.run))
		},
	}
	flags := c.Flags()
	flags.StringArrayVar(&o.builder.Libraries, "library", nil, "a library's `directory`, or a directory of libraries; may be repeated")
	flags.StringVar(&o.sketch.Card, "sd", "", "the `directory` that is the SD card (default: no card)")
	flags.IntVar(&o.sketch.Loops, "loops", 10, "how many times loop() runs after input has ended")
	flags.DurationVar(&o.sketch.Watchdog, "watchdog", 2*time.Second, "the processor time without traffic or output that counts as a hang")
	o.addBoardFlags(c)
	return c
}

func (o *sketchOptions) check() error {
	if o.sketch.Loops < 0 || o.sketch.Watchdog < 200*time.Millisecond {
		return errors.New("--loops is at least 0, and --watchdog at least 200ms")
	}
	if info, err := os.Stat(o.sketch.Card); o.sketch.Card != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--sd %s is not a directory", o.sketch.Card)
	}
	return arduino.ErrUnsupported
}

func (o *sketchOptions) run(r *rig.Rig) (status int, remarks []string, err error) {
	// Ctrl-C is the usual way to end a sketch that loops for ever, so it must still produce a report.
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	o.files.leaveSignals()
	defer o.files.discardOnSignal()

	directory, remove, err := atomicfile.MkdirTemp("nmsim-sketch-")
	if err != nil {
		return 0, nil, err
	}
	defer remove()
	o.builder.Directory, o.builder.Board = directory, r.Config.Board
	o.builder.Messages, o.sketch.Rig = o.stderr, r
	began := time.Now()
	o.sketch.Program, err = o.builder.Program(ctx)
	if ctx.Err() != nil {
		return 0, nil, errors.New("the build was interrupted")
	}
	if err != nil {
		return 0, nil, err
	}
	o.log.Info("built", zap.Duration("took", time.Since(began)))
	ending, err := o.sketch.Run(ctx)
	remarks = ending.Remarks
	if ending.Signal != "" {
		remarks = append(remarks, "the sketch ended with a signal: "+ending.Signal)
	}
	return ending.Status, remarks, err
}
