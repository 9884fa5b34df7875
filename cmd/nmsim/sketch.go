package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"time"

	"github.com/nmsim/nmsim/firmware/host/arduino"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

// sketchOptions serve both sketch and avr.
type sketchOptions struct {
	boardSession
	avrFlags
	builder arduino.Build
	sketch  arduino.Sketch
}

const howSketchesEnd = `The run ends at --for, or at Ctrl-C. Otherwise it goes on until the stimulus and the input
have ended, and then until --loops calls of loop() have done something, or loop() has
done nothing for 10 simulated seconds.`

func (a *app) sketchCommand() *cobra.Command {
	o := &sketchOptions{boardSession: boardSession{session: session{app: a}}}
	c := &cobra.Command{
		Use:   "sketch [flags] SKETCH.ino",
		Short: "Build an Arduino sketch, unmodified, and run it against the board",
		Long: `Build a sketch and its libraries, and run it against the board. Serial is standard input
and output, the SD card is a directory, and millis() is simulated time. A report follows
on standard error.

For an Uno or a Mega, give --mcu. The sketch is then built with your Arduino tools, and
its image runs as under nmsim avr. Without --mcu it is built with the host's C++ compiler
(c++, or $CXX), where an int has 32 bits, and not an AVR's 16.

` + howSketchesEnd,
		Example: `  nmsim sketch --mcu uno Recognise/Recognise.ino --library ~/Arduino/libraries
  echo 2 | nmsim sketch --board neurostamp --strict TestSPI.ino
  nmsim sketch --board cm1k-i2c --sd ./card --loops 1 Train.ino`,
		Args: needs(1, 1, "one sketch"),
		RunE: func(c *cobra.Command, args []string) error {
			check, run := o.checkHost, o.buildAndRunOnHost
			if o.mcu != nil {
				check, run = o.checkAVR, o.buildAndRunImage
			}
			for _, flag := range [][2]string{{"watchdog", "use --for"}, {"debug", "use --gdb"}, {"sanitize", "leave it out"}} {
				if o.mcu != nil && c.Flags().Changed(flag[0]) {
					return fmt.Errorf("--%s is for a sketch on the host; with --mcu, %s", flag[0], flag[1])
				}
			}
			if err := errors.Join(o.checkRunFlags(), check()); err != nil {
				return err
			}
			o.builder.Sketch = args[0]
			o.files.protect(o.builder.Sources()...)
			return o.runFirmware(args[0], run)
		},
	}
	flags := c.Flags()
	o.addAVRFlags(c, "build with the Arduino tools for this `board`, uno or mega, and run the image on simavr")
	flags.StringArrayVar(&o.builder.Libraries, "library", nil, "a library's `directory`, or a directory of libraries; may be repeated")
	flags.DurationVar(&o.sketch.Watchdog, "watchdog", 2*time.Second, "the processor `time` without traffic or output that counts as a hang")
	flags.BoolVar(&o.builder.Sanitize, "sanitize", false, "check for bad memory accesses and undefined behaviour")
	flags.BoolVar(&o.sketch.Debug, "debug", false, "run the sketch under gdb, stopped in setup()")
	o.addRunFlags(c)
	return c
}

func (o *sketchOptions) addRunFlags(c *cobra.Command) {
	c.Flags().StringVar(&o.sketch.Card, "sd", "", "the `directory` that is the SD card (default: no card)")
	c.Flags().IntVar(&o.sketch.Loops, "loops", 10, "end the run after this `number` of calls of loop() with bus traffic or output, once input has ended")
	o.addBoardFlags(c)
	o.addDebuggingFlags(c, &o.sketch.Debugging)
}

func (o *sketchOptions) checkRunFlags() error {
	if o.sketch.Loops < 0 {
		return errors.New("--loops is at least 0")
	}
	if info, err := os.Stat(o.sketch.Card); o.sketch.Card != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--sd %s is not a directory", o.sketch.Card)
	}
	return nil
}

func (o *sketchOptions) checkHost() error {
	switch {
	case o.sketch.Watchdog < 200*time.Millisecond:
		return errors.New("--watchdog is at least 200ms")
	case o.gdbPort != nil:
		return errors.New("--gdb needs --mcu; on the host, use --debug")
	}
	if o.sketch.IsDebugged() {
		if _, err := exec.LookPath("gdb"); err != nil {
			return errors.New("--debug and --break-on run the sketch under gdb, which was not found")
		}
	}
	return arduino.ErrUnsupported
}

// runFirmware gives run a board, an empty directory, and a context that ends at Ctrl-C.
func (o *sketchOptions) runFirmware(name string, run func(context.Context, *rig.Rig, string) (int, []string, error)) error {
	return o.end(o.runProgram(name, func(r *rig.Rig) (int, []string, error) {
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
		return run(ctx, r, directory)
	}))
}

func (o *sketchOptions) timeBuild(ctx context.Context, build func(context.Context) (string, error)) (string, error) {
	began := time.Now()
	path, err := build(ctx)
	if ctx.Err() != nil {
		return "", errors.New("the build was interrupted")
	}
	if err == nil {
		o.log.Info("built", zap.Duration("took", time.Since(began)))
	}
	return path, err
}

func (o *sketchOptions) buildAndRunOnHost(ctx context.Context, r *rig.Rig, directory string) (status int, remarks []string, err error) {
	o.builder.Directory, o.builder.Board = directory, r.Config.Board
	o.builder.Messages, o.sketch.Rig = o.stderr, r
	o.sketch.Program, err = o.timeBuild(ctx, o.builder.Program)
	if err != nil {
		return 0, nil, err
	}
	ending, err := o.sketch.Run(ctx)
	return ending.Status, ending.Remarks, err
}
