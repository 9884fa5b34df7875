package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/waveform"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

// A boardSession is a session for somebody else's program: exec, sketch and serve.
// Standard output is the program's, so the report goes to standard error or to files.
type boardSession struct {
	session
	board         bus.Board
	faultTexts    []string
	faults        rig.Faults
	selectPin     *board.Pin // nil unless given
	stimulusPath  string
	stimulus      *board.Stimulus
	limit         time.Duration
	recordPath    string
	showRegisters bool
	recordFile    *atomicfile.File
	vcdPath       string
	vcdFile       *atomicfile.File
}

// A boardRun is one chip of such a session.
type boardRun struct {
	*rig.Rig
	tally report.Tally
	probe *waveform.SerialProbe // nil without --vcd
}

func (s *boardSession) addBoardFlags(c *cobra.Command) {
	addBoardFlag(c, &s.board, "default neuroshield")
	s.addFlags(c)
	flags := c.Flags()
	parsedFlag(c, &s.selectPin, "cs", "the `pin` of the chip's select, such as 10 or GPIO25 (default: the board's)", func(text string) (*board.Pin, error) {
		pin, err := board.ParsePin(text)
		return &pin, err
	})
	flags.StringVar(&s.stimulusPath, "stimulus", "", "drive the pins, analog inputs and motion sensor from a CSV `file`")
	parsedFlag(c, &s.limit, "for", "end the run at this simulated `time`, such as 2.5s", positiveDuration)
	flags.StringVar(&s.reports.jsonPath, "json", "", "write the report as JSON Lines to a `file`")
	flags.BoolVar(&s.showRegisters, "registers", false, "print a table of the commands and clocks on each register")
	flags.StringVar(&s.recordPath, "record", "", "write the traffic to a `file`, as a script that replays")
	flags.StringVar(&s.vcdPath, "vcd", "", "write the wires of SPI and I2C to a VCD `file`, for PulseView or GTKWave")
	flags.StringSliceVar(&s.faultTexts, "fault", nil, "break the hardware with a `fault`: "+rig.FaultForms+"; may be repeated")
	complete(c, "fault", rig.FaultNames())
	flags.Uint64Var(&s.faults.Seed, "seed", 1, "the `number` that seeds what a fault leaves open")
}

func (s *boardSession) beginBoard() (err error) {
	for _, text := range s.faultTexts {
		if err := s.faults.Add(text); err != nil {
			return err
		}
	}
	s.files.protect(s.stimulusPath)
	if err := s.begin(report.To(console.New(s.stderr), false)); err != nil {
		return err
	}
	if err := s.wireBoard(); err != nil {
		return err
	}
	if s.vcdPath != "" && s.board.Part.MemoryMapped {
		return fmt.Errorf("--vcd shows SPI and I2C, and the %s board's neurons are inside its processor; --record writes their traffic", s.board.Name)
	}
	s.vcdFile, err = s.files.createAs(s.vcdPath, vcdKind)
	if err != nil {
		return err
	}
	s.recordFile, err = s.files.createAs(s.recordPath, scriptKind)
	return err
}

// wireBoard applies --cs and --stimulus.
func (s *boardSession) wireBoard() error {
	s.board = cmp.Or(s.board, bus.NeuroShield)
	if s.selectPin != nil {
		if s.board.SPISpeed == 0 {
			return fmt.Errorf("--cs is for a chip on SPI, and the %s board's is not", s.board.Name)
		}
		s.board.SelectPin = int(*s.selectPin)
	}
	if s.stimulusPath == "" {
		return nil
	}
	file, err := s.open(s.stimulusPath)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	s.stimulus, err = board.ReadStimulus(s.stimulusPath, file)
	return err
}

func (s *boardSession) powerOn() (*boardRun, error) {
	run := &boardRun{tally: report.Tally{}}
	config := s.configOn(s.board, registers.Part{}, 0)
	config.Faults, config.Observers = s.faults, []registers.Observer{run.tally.Observe}
	config.Stimulus, config.Limit = s.stimulus, s.limit
	if s.recordFile != nil {
		config.Record = s.recordFile
	}
	var err error
	run.Rig, err = s.build(config)
	return run, err
}

// probeWires starts the --vcd file.
func (s *boardSession) probeWires(run *boardRun) {
	if s.vcdFile != nil {
		run.probe = waveform.AttachSerial(run.Rig, waveform.Options{}, true)
		run.probe.WriteVCD(s.vcdFile.Writer, false)
	}
}

// judgeRun ends a run. A program's status is nil for a client of serve.
func (s *boardSession) judgeRun(name string, run *boardRun, status *int, remarks ...string) *report.Summary {
	run.FinishProgram()
	summary := report.Summarize(name, run.Rig, false)
	summary.Registers, summary.Status, summary.Remarks = run.tally.Uses(), status, remarks
	summary.ShowRegisters, summary.Others = s.showRegisters, run.IO.Others()
	s.judge(summary)
	return summary
}

// endBoard writes a run's files, and then reports it, so that a file that could not be written is no pass.
func (s *boardSession) endBoard(run *boardRun, summary *report.Summary) error {
	err := s.saveKnowledge(run.Rig, summary.Passed)
	if s.recordFile != nil && !s.keepsOld(s.recordFile, run.Rig) {
		err = errors.Join(err, s.recordFile.Commit())
	}
	// Traffic that missed the chip is worth seeing too.
	if run.probe != nil && (run.probe.HasTraffic() || !s.keepsOld(s.vcdFile, run.Rig)) {
		err = errors.Join(err, run.probe.Finish(), s.vcdFile.Commit())
	}
	if err != nil && summary.Passed {
		summary.Passed, summary.Cause = false, err.Error()
	}
	s.announce(summary)
	return err
}

// runProgram runs a program against a fresh board, and takes on its exit status.
func (s *boardSession) runProgram(name string, program func(*rig.Rig) (status int, remarks []string, err error)) error {
	if err := s.beginBoard(); err != nil {
		return err
	}
	run, err := s.powerOn()
	var status int
	var remarks []string
	if err == nil {
		s.probeWires(run)
		status, remarks, err = program(run.Rig)
	}
	if err != nil {
		s.abandon(name, err)
		return nil
	}
	return s.endBoard(run, s.judgeRun(name, run, &status, remarks...))
}
