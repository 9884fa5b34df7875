package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/waveform"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

// waveformFlags are run's flags for --vcd and --wave.
type waveformFlags struct {
	vcdPath, wavePath string
	splitBits         bool
	from, to          moment
	neurons           []int

	vcdFile, waveFile *atomicfile.File
	probe             wireProbe
	drawDiagram       func(io.Writer) error
}

// A wireProbe watches the pins or a serial link.
type wireProbe interface {
	WriteVCD(w *bufio.Writer, splitBits bool)
	Diagram() func(io.Writer) error
	Finish() error
}

// A moment is given in cycles, or as a time.
type moment struct {
	cycles uint64
	time   time.Duration
}

func parseMoment(text string) (m moment, err error) {
	m.cycles, err = strconv.ParseUint(text, 10, 63)
	if err == nil {
		return m, nil
	}
	m.time, err = time.ParseDuration(text)
	if err != nil || m.time < 0 {
		return m, errors.New("give a cycle, such as 120, or a time, such as 2.5us")
	}
	return moment{time: m.time}, nil
}

func (m moment) at(f registers.Frequency) uint64 {
	return m.cycles + registers.GHz.Convert(uint64(m.time), f)
}

// parseNeurons reads identifiers and ranges, as in 1,4..6, and adds them to earlier ones.
func (w *waveformFlags) parseNeurons(text string) ([]int, error) {
	ids := w.neurons
	for item := range strings.SplitSeq(strings.ReplaceAll(text, "..", "-"), ",") {
		first, last, ranged := strings.Cut(strings.TrimSpace(item), "-")
		if !ranged {
			last = first
		}
		from, err := positive(first)
		to, err2 := positive(last)
		if err != nil || err2 != nil || to < from {
			return nil, errors.New("give identifiers from 1, as in 1,4..6")
		}
		if len(ids)+to-from >= waveform.MaxNeurons {
			return nil, fmt.Errorf("a waveform shows at most %d neurons", waveform.MaxNeurons)
		}
		for id := from; id <= to; id++ {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (w *waveformFlags) addWaveformFlags(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&w.vcdPath, "vcd", "", "write the wires to a VCD `file`: those of --via spi or i2c, and otherwise the pins")
	flags.BoolVar(&w.splitBits, "vcd-bits", false, "give the VCD one wire a bit, for PulseView and sigrok")
	flags.StringVar(&w.wavePath, "wave", "", "draw a short run as a timing diagram, in an SVG `file`")
	parsedFlag(c, &w.from, "from", "begin the waveform at a cycle or a `time`, such as 120 or 2.5us", parseMoment)
	parsedFlag(c, &w.to, "to", "end the waveform before a cycle or a `time`", parseMoment)
	parsedFlag(c, &w.neurons, "neuron", "add the state, distance, ID_ and UNC_ of some `neurons`, such as 1,4..6", w.parseNeurons)
}

func (w *waveformFlags) wanted() bool { return w.vcdPath != "" || w.wavePath != "" }

// interfaceToProbe gives the interface that --via, --pins and the waveform flags choose together.
func (w *waveformFlags) interfaceToProbe(via rig.Interface, pins bool) (rig.Interface, error) {
	isSerial := via == rig.SPI || via == rig.I2C
	switch {
	case isSerial && pins:
		return via, fmt.Errorf("--pins drives the parallel bus, so it does not go with --via %v", via)
	case isSerial && w.neurons != nil:
		return via, fmt.Errorf("--neuron follows the chip's clock on the pins, so it does not go with --via %v", via)
	case !isSerial && (pins || w.wanted()):
		return rig.Pins, nil
	}
	return via, nil
}

func (w *waveformFlags) createWaveformFiles(f *files) (err error) {
	switch {
	case !w.wanted() && (w.from != moment{} || w.to != moment{} || w.neurons != nil):
		return errors.New("--from, --to and --neuron need --vcd or --wave")
	case w.splitBits && w.vcdPath == "":
		return errors.New("--vcd-bits needs --vcd FILE")
	case w.wavePath != "" && !strings.EqualFold(filepath.Ext(w.wavePath), ".svg"):
		return fmt.Errorf("--wave draws SVG, so %s should end in .svg", w.wavePath)
	}
	w.vcdFile, err = f.createAs(w.vcdPath, vcdKind)
	if err == nil {
		w.waveFile, err = f.create(w.wavePath)
	}
	return err
}

func (w *waveformFlags) attach(r *rig.Rig) error {
	if !w.wanted() {
		return nil
	}
	options := waveform.Options{Neurons: w.neurons, From: w.from.at(r.Chip.Frequency()), To: w.to.at(r.Chip.Frequency())}
	if w.to != (moment{}) && options.To <= options.From {
		return errors.New("--to must be at least a cycle after --from")
	}
	if r.Config.Via == rig.Pins {
		pins, err := waveform.Attach(r, options)
		if err != nil {
			return err
		}
		w.probe = pins
	} else {
		w.probe = waveform.AttachSerial(r, options, false)
	}
	if w.vcdFile != nil {
		w.probe.WriteVCD(w.vcdFile.Writer, w.splitBits)
	}
	if w.waveFile != nil {
		w.drawDiagram = w.probe.Diagram()
	}
	return nil
}

func (w *waveformFlags) commitWaveforms(wanted func(*atomicfile.File) bool) error {
	if w.probe == nil {
		return nil
	}
	err := w.probe.Finish()
	if err == nil && wanted(w.waveFile) {
		err = w.waveFile.Fill(w.drawDiagram)
	}
	if err == nil && wanted(w.vcdFile) {
		err = w.vcdFile.Commit()
	}
	return err
}
