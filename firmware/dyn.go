package firmware

import (
	"errors"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/chip/coprocessor/dyn"
	"github.com/nmsim/nmsim/registers"
)

// A Recall is the co-processor's answer.
type Recall struct {
	Status   dyn.Flags
	NID      int    // of the winner; 0 with none
	Category uint16 // 0 with none
	Clocks   uint16 // how long it was busy, saturating
}

// Sure reports whether the run settled on one prototype.
func (r Recall) Sure() bool { return r.Status == dyn.Done }

var errNoCoprocessor = errors.New("no co-processor answers on this port")

// Recall runs the co-processor on the last vector and waits for its answer. The
// first len(out) bytes of the recalled pattern go into out, which may be nil and is
// left alone if there was nothing to run on.
func (d *Driver) Recall(out []byte) (Recall, error) {
	if err := d.StartRecall(); err != nil {
		return Recall{}, err
	}
	return d.AwaitRecall(out)
}

// StartRecall is the first half of [Driver.Recall]. The neurons stay usable during the run.
func (d *Driver) StartRecall() error {
	d.port.Write(dyn.START, 0)
	return d.err()
}

// AwaitRecall is the second half of [Driver.Recall].
func (d *Driver) AwaitRecall(out []byte) (Recall, error) {
	status := dyn.Busy
	// A read takes at least a clock, so this outlasts the longest timeout.
	for reads := 0; status == dyn.Busy && reads <= dyn.MaxClocks; reads++ {
		status = dyn.Flags(d.port.Read(dyn.STATUS))
	}
	r := Recall{Status: status}
	switch {
	case d.err() != nil:
		return Recall{}, d.err()
	case status == registers.Undriven:
		return Recall{}, errNoCoprocessor
	case !status.Has(dyn.Done):
		return r, fmt.Errorf("the co-processor has ended no run: it is %v", status)
	case status.Has(dyn.BadSetting):
		return r, errors.New("a setting of the co-processor is out of range")
	case status.Has(dyn.TooMany):
		return r, fmt.Errorf("the co-processor takes at most %d neurons in context", dyn.MaxNeurons)
	case status.Has(dyn.Nothing):
		return r, nil
	}
	r.NID = int(d.port.Read(dyn.NID)) | int(d.port.Read(dyn.NIDHI))<<16
	r.Category = d.port.Read(dyn.CAT) & registers.CategoryMask
	r.Clocks = d.port.Read(dyn.CLOCKS)
	if len(out) > 0 {
		d.port.ReadBytes(dyn.OUT, out)
	}
	return r, d.err()
}

// SetDynWidth sets the RBFs' width as a fraction of g_sup, to the nearest 1024th.
func (d *Driver) SetDynWidth(fraction float64) error {
	value := math.Round(fraction * dyn.WidthUnit)
	if !(value >= 1 && value <= math.MaxUint16) {
		return fmt.Errorf("the co-processor's width must be a fraction of g_sup from 0.001 to 63.999, not %g", fraction)
	}
	return d.setDyn(dyn.WIDTH, uint16(value))
}

// SetDynTimeConstant sets the time constant, in clocks, that holds with gain control on.
func (d *Driver) SetDynTimeConstant(clocks uint16) error {
	if clocks == 0 {
		return errors.New("the co-processor's time constant must be at least 1 clock")
	}
	return d.setDyn(dyn.TAU, clocks)
}

// SetDynGain sets the gain that holds with gain control off, to K = 10^log10K per second.
func (d *Driver) SetDynGain(log10K uint16) error {
	if log10K > dyn.MaxLogK {
		return fmt.Errorf("the co-processor's gain is at most 1e%d, not 1e%d", dyn.MaxLogK, log10K)
	}
	return d.setDyn(dyn.LOGK, log10K)
}

// SetDynTimeout sets the clocks after which a run is cut off. 0 stands for [dyn.MaxClocks].
func (d *Driver) SetDynTimeout(clocks uint16) error { return d.setDyn(dyn.TIMEOUT, clocks) }

// SetDynMultiplier chooses [dyn.ClosedForm], [dyn.Table1] or [dyn.Exact].
func (d *Driver) SetDynMultiplier(multiplier uint16) error {
	if multiplier > dyn.Exact {
		return fmt.Errorf("the co-processor has no multiplier %d", multiplier)
	}
	return d.setDyn(dyn.MULT, multiplier)
}

// SetDynMode switches gain control and offset nulling. Both are on after a reset;
// the paper's network has neither.
func (d *Driver) SetDynMode(gainControl, nulling bool) error {
	var mode uint16
	if !gainControl {
		mode |= dyn.NoGainControl
	}
	if !nulling {
		mode |= dyn.NoNulling
	}
	return d.setDyn(dyn.MODE, mode)
}

func (d *Driver) setDyn(a registers.Address, value uint16) error {
	d.port.Write(a, value)
	return d.err()
}
