// Package board simulates everything on a board except the chip: the host's pins, the other
// devices on the SPI and I2C buses, and the inputs that a stimulus drives.
package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/registers"
)

// IO is a host's side of one board.
type IO struct {
	// Report takes the host's mistakes in setting up and selecting. It may be nil.
	Report registers.Reporter
	// ReportLater, if set, gives a reporter whose findings are placed at the present transfer.
	ReportLater func() registers.Reporter

	board    bus.Board
	bridge   *spi.Bridge
	clock    *bus.Clock
	reset    func()
	stimulus *Stimulus
	limit    time.Duration
	stopped  bool

	pins    map[Pin]*pin
	selects selects
	others  []Other
}

// Parts are what an [IO] is wired to.
type Parts struct {
	Board  bus.Board
	Bridge *spi.Bridge
	Slave  *i2c.Slave
	Clock  *bus.Clock
	// Reset pulses G_RESET_.
	Reset func()
	// Stimulus drives the inputs. It may be nil.
	Stimulus *Stimulus
	// Limit is the simulated time at which the host is to be stopped, or 0 for none.
	Limit time.Duration
}

// New wires a board up, and puts its own devices on the buses.
func New(p Parts) *IO {
	io := &IO{board: p.Board, bridge: p.Bridge, clock: p.Clock, reset: p.Reset, stimulus: cmp.Or(p.Stimulus, new(Stimulus)), limit: p.Limit, pins: map[Pin]*pin{}}
	p.Slave.OnOther = io.countI2C
	if p.Board.HasMPU6050 {
		p.Slave.Attach(MPU6050Address, newMPU6050(p.Clock, io.stimulus))
	}
	return io
}

// Motion is what an inertial sensor on the board feels now.
func (io *IO) Motion() Motion { return io.stimulus.motionAt(io.clock.Elapsed()) }

// NextChange gives the next time at which the stimulus changes an input, or false if it never will.
func (io *IO) NextChange() (time.Duration, bool) { return io.stimulus.changeAfter(io.clock.Elapsed()) }

// Limit returns the simulated time at which the host is to be stopped, or 0 if there is none.
func (io *IO) Limit() time.Duration { return io.limit }

// TimeIsUp reports whether the clock has reached [IO.Limit].
func (io *IO) TimeIsUp() bool { return io.limit != 0 && io.clock.Elapsed() >= io.limit }

// Stop records that the host was stopped from outside, so what it left unfinished is no mistake.
func (io *IO) Stop() {
	io.JudgeStray()
	io.stopped = true
	io.bridge.Abandon()
}

// Stopped reports whether [IO.Stop] was called.
func (io *IO) Stopped() bool { return io.stopped }

// An Other is a device other than the chip that the host has talked to. Its traffic is not checked.
type Other struct {
	Name  string `json:"name"`
	Bytes uint64 `json:"bytes"`
}

// Others lists those devices, in the order of their first use.
func (io *IO) Others() []Other { return io.others }

// CountOther adds traffic to a device's count.
func (io *IO) CountOther(name string, bytes int) {
	// A scan of the bus would otherwise fill the summary.
	const mostListed, rest = 8, "others"
	at := slices.IndexFunc(io.others, func(o Other) bool { return o.Name == name })
	switch {
	case at >= 0:
		io.others[at].Bytes += uint64(bytes)
	case len(io.others) < mostListed || name == rest:
		io.others = append(io.others, Other{name, uint64(bytes)})
	default:
		io.CountOther(rest, bytes)
	}
}

func (io *IO) countI2C(address uint16, bytes int) {
	name := i2c.Name(address)
	if io.board.HasMPU6050 && address == MPU6050Address {
		name = "the MPU-6050"
	}
	io.CountOther(name, bytes)
}

// NotBegun reports a transfer on a bus, "SPI" or "Wire", that the host never switched on.
func (io *IO) NotBegun(name string) {
	io.Report.Missed("%s was used with no %[1]s.begin()", name)
	io.Report.About(name).Reportf("bus-not-begun", "%s was used with no %[1]s.begin() before it, so on a board the transfer hangs or reaches nobody", name)
}
