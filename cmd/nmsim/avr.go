package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/board/sdcard"
	"github.com/nmsim/nmsim/firmware/host/avr"
	"github.com/nmsim/nmsim/firmware/host/avr/toolchain"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/spf13/cobra"
)

// avrFlags are what avr and sketch --mcu have besides the flags of any sketch. Each is nil unless given.
type avrFlags struct {
	mcu     *avr.Part
	gdbPort *uint16
}

func (f *avrFlags) addAVRFlags(c *cobra.Command, mcuUsage string) {
	parsedFlag(c, &f.mcu, "mcu", mcuUsage, avr.PartNamed, namesOf(avr.Parts(), func(p *avr.Part) string { return p.Name })...)
	parsedFlag(c, &f.gdbPort, "gdb", "wait for avr-gdb on this `port` of 127.0.0.1; 0 chooses a free one", func(text string) (*uint16, error) {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("%q is not a port from 0 to 65535", text)
		}
		return new(uint16(port)), nil
	})
}

func (a *app) avrCommand() *cobra.Command {
	o := &sketchOptions{boardSession: boardSession{session: session{app: a}}}
	c := &cobra.Command{
		Use:   "avr [flags] FIRMWARE.elf|.hex",
		Short: "Run the image of an Arduino Uno or Mega against the board",
		Long: `Run the image that would be flashed to an Uno or a Mega, on simavr, with the board on
its SPI, I2C and pins. Time is the CPU's. Serial is standard input and output, and the
SD card is a directory. A report follows on standard error.

` + howSketchesEnd + `

It needs simavr's library and a C compiler (cc, or $CC).`,
		Example: `  nmsim avr build/Recognise.ino.elf
  echo 2 | nmsim avr --sd ./card --strict --for 30s Train.ino.hex
  nmsim avr --gdb 1234 firmware.elf`,
		Args: needs(1, 1, "one ELF or Intel HEX file"),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := errors.Join(o.checkRunFlags(), o.checkAVR()); err != nil {
				return err
			}
			o.files.protect(args[0])
			return o.runFirmware(args[0], func(ctx context.Context, r *rig.Rig, directory string) (int, []string, error) {
				image, err := o.readImage(args[0], args[0])
				if err != nil {
					return 0, nil, err
				}
				return o.runImage(ctx, r, directory, image)
			})
		},
	}
	o.addAVRFlags(c, "the `board` that the image is for: uno or mega (default: what the image says)")
	o.addRunFlags(c)
	return c
}

func (o *sketchOptions) checkAVR() error {
	if o.board.Name != "" && o.board.SPISpeed == 0 && !o.board.Part.I2C {
		return fmt.Errorf("the %s has its own processor, so no AVR can reach its chip; use sketch without --mcu", o.board.Name)
	}
	if o.gdbPort == nil && o.sketch.Debugging.BreakOn != nil {
		return errors.New("--break-on stops an AVR for avr-gdb, so it needs --gdb PORT")
	}
	return avr.ErrUnsupported
}

// buildAndRunImage is sketch --mcu.
func (o *sketchOptions) buildAndRunImage(ctx context.Context, r *rig.Rig, directory string) (int, []string, error) {
	build := toolchain.Build{Sketch: o.builder.Sketch, Libraries: o.builder.Libraries, MCU: o.mcu.Name, Directory: directory, Messages: o.stderr}
	path, err := o.timeBuild(ctx, build.Image)
	if err != nil {
		return 0, nil, err
	}
	if o.gdbPort != nil {
		o.remark("the image to give avr-gdb is %s", path)
	}
	image, err := o.readImage(o.builder.Sketch, path)
	if err != nil {
		return 0, nil, err
	}
	image.Unrelaxed = sync.OnceValue(func() *avr.Image { return o.buildUnrelaxed(build) })
	return o.runImage(ctx, r, directory, image)
}

// buildUnrelaxed may be called after the run, when its directory has gone. If it fails, only the lines suffer.
func (o *sketchOptions) buildUnrelaxed(build toolchain.Build) (image *avr.Image) {
	directory, remove, err := atomicfile.MkdirTemp("nmsim-sketch-")
	if err != nil {
		return nil
	}
	defer remove()
	build.Directory, build.Messages, build.Unrelaxed = directory, nil, true
	if path, err := build.Image(context.Background()); err == nil {
		image, _ = o.readImage(o.builder.Sketch, path)
	}
	return image
}

func (o *sketchOptions) readImage(name, path string) (*avr.Image, error) {
	file, err := o.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return avr.ReadImage(name, file, o.mcu)
}

func (o *sketchOptions) runImage(ctx context.Context, r *rig.Rig, directory string, image *avr.Image) (status int, remarks []string, err error) {
	run := avr.Run{Image: image, Rig: r, Loops: o.sketch.Loops, Debugging: o.sketch.Debugging, Input: o.stdin, Output: os.Stdout}
	run.Directory, err = os.MkdirTemp(directory, "simavr")
	if err != nil {
		return 0, nil, err
	}
	if o.gdbPort != nil {
		run.Debugger, err = avr.ListenForDebugger(*o.gdbPort)
		if err != nil {
			return 0, nil, err
		}
		defer run.Debugger.Close() //nolint:errcheck // only listened
		o.remark("waiting for avr-gdb: target remote %v", run.Debugger.Addr())
	}
	if o.sketch.Card != "" {
		var card *sdcard.Card
		card, err = o.insertCard(r)
		if err != nil {
			return 0, nil, err
		}
		defer func() {
			err = errors.Join(err, card.Close())
			remarks = append(remarks, cardRemarks(r, card)...)
		}()
	}
	ending, err := run.Run(ctx)
	return ending.Status, ending.Remarks, err
}

func (o *sketchOptions) insertCard(r *rig.Rig) (*sdcard.Card, error) {
	pin := board.Pin(r.Config.Board.CardPin)
	switch pin {
	case 0:
		return nil, fmt.Errorf("--sd needs a board with an SD card slot, and the %s has none", r.Config.Board.Name)
	case r.IO.SelectPin():
		return nil, fmt.Errorf("the SD card's select is %v, so the chip's cannot be", pin)
	}
	card, err := sdcard.Open(o.sketch.Card)
	if err != nil {
		return nil, err
	}
	if names := card.LeftOff(); len(names) > 0 {
		o.remark("these cannot be on an SD card, and were left off: %s", strings.Join(names, ", "))
	}
	r.IO.AttachSPI(pin, cardName, card)
	return card, nil
}

const cardName = "the SD card"

func cardRemarks(r *rig.Rig, card *sdcard.Card) (remarks []string) {
	for _, name := range card.Emptied() {
		remarks = append(remarks, name+" is empty on the card, as when a file is not closed; the directory keeps what it held")
	}
	if !slices.ContainsFunc(r.IO.Others(), func(o board.Other) bool { return o.Name == cardName }) {
		remarks = append(remarks, fmt.Sprintf("the firmware never selected the SD card, which is on pin %d", r.Config.Board.CardPin))
	}
	return remarks
}
