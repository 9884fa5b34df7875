package planted

import (
	"fmt"
	"math/rand/v2"
	"strings"

	reg "github.com/nmsim/nmsim/registers"
)

// A sensor has a context of its own, since its vectors compare with no other's.
type sensor struct {
	context, norm uint16
	length        int
}

var (
	vibration = sensor{context: 1, length: 128}
	current   = sensor{context: 2, length: 48, norm: reg.NormLsup}
)

// The states of the motor serve as categories.
const (
	healthy = iota + 1
	unbalanced
	loose
	wornBearing
	stalled
)

// measure gives a noisy spectrum, with a peak whose place depends on the state.
func (s sensor) measure(noise *rand.Rand, state uint16) []byte {
	spectrum := make([]byte, s.length)
	peak := int(state) * s.length / 6
	for i := range spectrum {
		away := max(i-peak, peak-i)
		spectrum[i] = byte(20 + max(0, 200-25*away) + noise.IntN(12))
	}
	return spectrum
}

// monitor watches a motor through two sensors, and returns its log.
func monitor(d *driver) string {
	var log strings.Builder
	noise := rand.New(rand.NewPCG(1, 2))
	learn := func(vector []byte, state uint16) {
		if d.has("categories-from-zero") {
			state--
		}
		fmt.Fprintln(&log, "neurons", d.learn(vector, state))
	}
	teach := func(s sensor, states ...uint16) {
		d.setContext(s.context, s.norm)
		for range 3 {
			for _, state := range states {
				learn(s.measure(noise, state), state)
			}
		}
	}
	watch := func(s sensor) {
		if d.has("norm-only-when-learning") {
			s.norm = 0
		}
		d.setContext(s.context, s.norm)
		for state := uint16(healthy); state <= stalled; state++ {
			vector := s.measure(noise, state)
			status, best := d.classify(vector)
			fmt.Fprintln(&log, "state", state, "status", status, best, d.topK(vector, 3))
		}
	}

	fmt.Fprintln(&log, "capacity", d.begin())
	d.setFields(10, 2000)
	teach(current, healthy, unbalanced, stalled)
	teach(vibration, healthy, unbalanced, loose)

	// An operator gives one recording two labels, which degenerates a neuron.
	disputed := vibration.measure(noise, stalled)
	learn(disputed, stalled)
	learn(disputed, loose)
	fmt.Fprintln(&log, "disputed", d.topK(disputed, 3))
	watch(vibration)
	watch(current)

	// An unknown noise is looked up by its nearest neighbours, and then taught.
	d.setContext(vibration.context, vibration.norm)
	d.setKNN(true)
	fmt.Fprintln(&log, "nearest", d.topK(vibration.measure(noise, wornBearing), 3))
	d.setKNN(false)
	teach(vibration, wornBearing)

	backup := d.save()
	fmt.Fprintln(&log, "saved", backup)
	watch(vibration)

	// A bad lesson is undone from the backup, and teaching goes on.
	teach(vibration, stalled)
	d.restore(backup)
	teach(current, loose)
	teach(vibration, stalled)
	watch(vibration)
	watch(current)
	return log.String()
}
