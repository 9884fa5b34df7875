// Package rig puts a simulator together from a configuration: the chip, its
// co-processor, the ways in, the checker, faults and a recorder. Every front
// end starts here.
package rig

import (
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/chip/coprocessor"
	"github.com/nmsim/nmsim/firmware/capture"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

// A Rig is one chip with everything round it. It is not safe for concurrent use.
type Rig struct {
	// Config has its defaults filled in.
	Config      Config
	Chip        *chip.Chip
	Coprocessor *coprocessor.Coprocessor
	Checker     *checker.Checker

	// Port reaches the chip and the co-processor by the configured way in, and
	// Timeline idles and resets by it.
	Port     registers.Port
	Timeline registers.Timeline

	// The chip's side of each way in, for a host of the caller's own.
	Pins *parallel.Chip
	SPI  *spi.Bridge
	I2C  *i2c.Slave
	// Master drives the pins, if they are the way in.
	Master *parallel.Master

	inspector registers.Inspector
	delayed   time.Duration
	recorder  *recorder
}

// New builds a rig, at clock 0.
func New(config Config) (*Rig, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	chips, err := config.Faults.working(config.Chips)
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
		r.record()
	}
	if err := r.prepare(); err != nil {
		return nil, err
	}
	r.wire()
	return r, nil
}

func (r *Rig) wire() {
	c := &r.Config
	r.Coprocessor = coprocessor.New(r.Chip, r.Now)
	r.Chip.OnReset = r.Coprocessor.Reset
	inside := &bus.Router{Chip: c.Faults.wrap(r.Chip), Coprocessor: r.Coprocessor}
	r.Pins = parallel.New(r.Chip)
	r.SPI = spi.NewBridge(c.Board, inside, r.Chip.Reset)
	r.I2C = i2c.NewSlave(c.Part, inside)
	r.SPI.Absent, r.I2C.Absent = c.Faults.NoBoard, c.Faults.NoBoard

	for _, observer := range c.Observers {
		r.Chip.Observe(observer)
	}
	if !c.Unchecked {
		r.Checker.OnFinding, r.Checker.Place = c.OnFinding, r.Place
		r.Pins.Decoder.Report, r.SPI.Report, r.I2C.Report = r.Checker.Report, r.Checker.Report, r.Checker.Report
		r.Chip.Observe(r.Checker.Observe)
		checker.CheckClock(r.Checker.Report, c.Part, c.Chips, r.Chip.Frequency())
	}

	r.Port, r.Timeline, r.inspector = inside, r.Chip, r.Chip
	switch c.Via {
	case Pins:
		r.Master = parallel.NewMaster(r.Pins)
		r.Port = &bus.Router{Chip: r.Master, Coprocessor: beside{r.Coprocessor, r.Master}}
		r.Timeline, r.inspector = r.Master, r.Master
	case SPI:
		master := spi.NewMaster(r.SPI)
		if r.Port = master; !c.Board.NoFPGA {
			r.Timeline = resetByFPGA{r.Chip, master}
		}
	case I2C:
		r.Port = &bus.Router{Chip: i2c.NewMaster(r.I2C), Coprocessor: r.Coprocessor}
	}
}

// Frames counts the SPI frames and I2C messages so far.
func (r *Rig) Frames() uint64 { return r.SPI.Frames() + r.I2C.Frames() }

// Place says where the input stands.
func (r *Rig) Place() registers.Place {
	if r.Config.Place != nil {
		return r.Config.Place()
	}
	return registers.Place{Frame: r.Frames()}
}

// Target offers the rig to a script.
func (r *Rig) Target() script.Target {
	return script.Target{
		Port: r.Port, Timeline: r.Timeline, Inspector: r.inspector,
		Part: r.Chip.Part(), Neurons: r.Chip.Size(), Allow: r.Checker.Allow, Rules: checker.Allowable(),
		OnExpectation: r.Checker.MarkChecked,
	}
}

// Attach has a capture checked against the rig's chip, and reported to its checker.
func (r *Rig) Attach(check *capture.Check) {
	check.Model, check.Report = r.Chip, r.Checker.Report
	check.OnTrack = func(known bool) {
		if known {
			r.Checker.Resume()
		} else {
			r.Checker.Pause()
		}
	}
}

// Finish ends what is under way, and settles the findings that awaited a further
// command. A run in which nothing reached the chip gets the error nothing-checked.
func (r *Rig) Finish() {
	r.SPI.Finish()
	if r.Master != nil {
		r.Master.Pass(0)
	}
	r.Pins.Finish()
	if r.recorder != nil {
		r.recorder.Flush()
	}
	// A driver that is tried on a missing board can reach nothing, and a scan of the bus sends no command.
	if r.Config.Faults.NoBoard && r.Frames() > 0 || r.I2C.Acknowledged() {
		r.Checker.MarkChecked()
	}
	if !r.Config.Unchecked {
		r.Checker.Finish()
	}
}

// FinishProgram is Finish after a program, which also answers for how it leaves the chip.
func (r *Rig) FinishProgram() {
	r.Finish()
	r.Checker.FinishProgram()
}

// beside reaches registers that have no address on the pins, while the pins pass the time.
type beside struct {
	port   registers.Port
	master *parallel.Master
}

func (b beside) Read(a registers.Address) uint16 {
	b.master.Pass(0)
	defer b.master.Pass(1)
	return b.port.Read(a)
}

func (b beside) Write(a registers.Address, value uint16) {
	b.master.Pass(0)
	defer b.master.Pass(1)
	b.port.Write(a, value)
}

func (b beside) ReadBytes(a registers.Address, into []byte)    { registers.ReadEach(b, a, into) }
func (b beside) WriteBytes(a registers.Address, values []byte) { registers.WriteEach(b, a, values) }

type resetByFPGA struct {
	registers.Timeline
	master *spi.Master
}

func (t resetByFPGA) Reset() { t.master.Write(spi.FPGAReset, 0) }
