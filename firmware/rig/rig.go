// Package rig assembles a simulator from a configuration: the chip, its
// co-processor, the interfaces, the checker, faults and a recorder. Every front
// end starts here.
package rig

import (
	"errors"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor"
	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

// A Rig is a chain of chips with its board and checker. It is not safe for concurrent use.
type Rig struct {
	// Config has its defaults filled in.
	Config      Config
	Chip        *chip.Chip
	Coprocessor *coprocessor.Coprocessor
	Checker     *checker.Checker
	Clock       *bus.Clock

	// Port reaches the chip and the co-processor through the interface in Config.Via.
	// Timeline idles and resets the chip through the same interface.
	Port     registers.Port
	Timeline registers.Timeline

	// These are the chip's side of each interface, for a caller that acts as the host.
	Pins *parallel.Chip
	SPI  *spi.Port
	I2C  *i2c.Bus
	// IO is the rest of the board, for a host that has pins.
	IO *board.IO
	// Master drives the pins. It is nil unless Config.Via is [Pins].
	Master *parallel.Master

	modules   *bus.Map
	inspector registers.Inspector
	recorder  *recorder
}

// New builds a rig, at clock 0.
func New(config Config) (*Rig, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	chips, err := config.Faults.workingChips(config.Chips)
	if err != nil {
		return nil, err
	}
	core, err := chip.New(config.Part, chips, config.chipOptions()...)
	if err != nil {
		return nil, err
	}
	r := &Rig{Config: config, Chip: core, Checker: checker.New(config.Part)}
	if err := r.Checker.Allow(config.Allow...); err != nil {
		return nil, err
	}
	// The recorder sees the preparation too, or its script would not replay.
	if config.Record != nil {
		r.record(config.Record)
	}
	if err := r.prepare(); err != nil {
		return nil, err
	}
	r.wire()
	return r, nil
}

func (r *Rig) wire() {
	c := &r.Config
	r.Pins = parallel.New(r.Chip)
	// On the pins, a host that waits for RDY spends more cycles than the commands' clocks.
	r.Clock = bus.NewClock(r.Chip.Frequency(), func() uint64 { return max(r.Chip.Clock(), r.Pins.Cycles()) })
	r.Coprocessor = coprocessor.New(r.Chip, r.Clock.Now)
	r.Chip.OnReset = r.Coprocessor.Reset
	modules := bus.NewMap(r.Chip).With(dyn.Module, r.Coprocessor)
	r.SPI = spi.NewPort(spi.NewBridge(c.Board, modules, r.Clock, r.Chip.Reset))
	r.I2C = i2c.NewBus(i2c.NewSlave(c.Part, modules, r.Clock))
	r.modules = modules
	r.applyLinkFaults()

	r.IO = board.New(board.Parts{
		Board: c.Board, Bridge: r.SPI.Bridge, Slave: r.I2C.Slave, Clock: r.Clock, Reset: r.Chip.Reset, Stimulus: c.Stimulus, Limit: c.Limit,
	})
	for _, observer := range c.Observers {
		r.Chip.Observe(observer)
	}
	if !c.Unchecked {
		r.Checker.OnFinding, r.Checker.Place = c.OnFinding, r.Place
		r.Pins.Decoder.Report, r.SPI.Report, r.I2C.Report = r.Checker.Report, r.Checker.Report, r.Checker.Report
		r.IO.Report, r.IO.ReportLater = r.Checker.Report, r.Checker.ReportLater
		r.Chip.Observe(r.Checker.Observe)
		checker.CheckClock(r.Checker.Report, c.Part, c.Chips, r.Chip.Frequency())
	}

	r.Port, r.Timeline, r.inspector = modules, r.Chip, r.Chip
	switch c.Via {
	case Pins:
		r.Master = parallel.NewMaster(r.Pins)
		r.Master.Bypass = modules
		r.Port, r.Timeline, r.inspector = r.Master, r.Master, r.Master
	case SPI:
		r.SPI.Apply(spi.Settings{Speed: c.LinkSpeed, Bits: 8})
		master := spi.NewMaster(r.SPI)
		r.Port = master
		if !c.Board.NoFPGA {
			r.Timeline = resetByFPGA{r.Chip, master}
		}
	case I2C:
		_ = r.I2C.SetClock(c.LinkSpeed) // it only refuses 0
		r.Port = modules.With(registers.ModuleChip, i2c.NewMaster(r.I2C))
	}
}

// Frames counts the SPI frames and I2C messages so far.
func (r *Rig) Frames() uint64 { return r.SPI.Frames() + r.I2C.Frames() }

// Place returns the current position in the input.
func (r *Rig) Place() registers.Place {
	if r.Config.Place != nil {
		return r.Config.Place()
	}
	return registers.Place{Frame: r.Frames()}
}

// Target returns the rig as the target of a script.
func (r *Rig) Target() script.Target {
	return script.Target{Port: r.Port, Timeline: r.Timeline, Inspector: r.inspector, Part: r.Chip.Part(), Chips: r.Chip.Chips(), Checker: r.Checker}
}

// Run runs script statements on the rig in its current state. The error lists every expectation that failed.
func (r *Rig) Run(statements string) error {
	result, err := script.Run(r.Target(), "script", strings.NewReader(statements))
	return errors.Join(result.Err(), err)
}

// Prepare is [Rig.Run] for a test that has a driver under test: the statements do not count as the driver's traffic. mark
// holds the start of the stopwatch from call to call, so that it can time the driver.
func (r *Rig) Prepare(statements string, mark *uint64) (result script.Result, err error) {
	target := r.Target()
	target.Mark = mark
	r.Checker.Prepare(func() { result, err = script.Run(target, "script", strings.NewReader(statements)) })
	return result, err
}

// Attach sets up check to compare a capture with the rig's chip, and to report to the rig's checker.
func (r *Rig) Attach(check *capture.Check) {
	check.Model, check.Clock, check.Report = r.Chip, r.Clock, r.Checker.Report
	check.OnTrack = func(known bool) {
		if known {
			r.Checker.Resume()
		} else {
			r.Checker.Pause()
		}
	}
}

// Finish completes any transfer in progress, and reports the findings that were waiting for the next
// command. If nothing reached the chip, it reports the error nothing-checked.
func (r *Rig) Finish() {
	r.IO.Finish()
	r.SPI.Finish()
	if !r.IO.Stopped() {
		r.I2C.Finish()
	}
	if r.IO.Stopped() {
		r.Checker.Pause() // What the host had begun is not its mistake.
	}
	if r.Master != nil {
		r.Master.Pass(0)
	}
	r.Pins.Finish()
	if r.recorder != nil {
		r.recorder.Flush()
	}
	// Two valid tests send no command: a driver run against a missing board, and a scan of the I2C bus.
	triedChip := r.Config.Board.SPISpeed != 0 && r.SPI.Frames() > 0 || r.I2C.WasAddressed()
	if r.Config.Faults.NoBoard && triedChip || r.I2C.FoundByScan() {
		r.Checker.MarkChecked()
	}
	if !r.Config.Unchecked {
		r.Checker.Finish()
	}
}

// FinishProgram calls [Rig.Finish], and also checks the state in which a program left the chip.
func (r *Rig) FinishProgram() {
	r.Finish()
	r.Checker.FinishProgram()
}

type resetByFPGA struct {
	registers.Timeline
	master *spi.Master
}

func (t resetByFPGA) Reset() { t.master.Write(spi.FPGAReset, 0) }
