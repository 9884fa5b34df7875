package planted

import (
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/rig"
	reg "github.com/nmsim/nmsim/registers"
)

type transport struct {
	name  string
	board bus.Board
	open  func(*rig.Rig, bug) link
}

var transports = []transport{
	{"spi", bus.NeuroShield, openSPI},
	{"i2c", bus.CM1KI2C, openI2C},
	{"pins", bus.NeuroShield, openPins},
}

// An outcome is what one run of the application leaves.
type outcome struct {
	log, traffic string
	findings     []reg.Finding
}

func (via transport) run(t *testing.T, b bug) outcome {
	t.Helper()
	var traffic strings.Builder
	r, err := rig.New(rig.Config{Board: via.board, Record: &traffic})
	if err != nil {
		t.Fatal(err)
	}
	log := monitor(&driver{bug: b, link: via.open(r, b)})
	r.FinishProgram()
	return outcome{log, traffic.String(), r.Checker.Findings()}
}

// tolerated reports whether f is the one note that the correct drivers draw. The
// application has a degenerated neuron, and the bus cannot show that its flag is masked.
func tolerated(f reg.Finding) bool { return f.Level == reg.Note && f.Rule == "degenerated-answer" }

func TestCorrectDriversDrawNoOtherFinding(t *testing.T) {
	for _, via := range transports {
		t.Run(via.name, func(t *testing.T) {
			for _, f := range via.run(t, "").findings {
				if !tolerated(f) {
					t.Error(f)
				}
			}
		})
	}
}

func TestTransportsAgree(t *testing.T) {
	// The first line is the capacity, in which the chips differ.
	_, want, _ := strings.Cut(transports[0].run(t, "").log, "\n")
	for _, via := range transports[1:] {
		if _, got, _ := strings.Cut(via.run(t, "").log, "\n"); got != want {
			t.Errorf("%s logs\n%s\nbut spi logs\n%s", via.name, got, want)
		}
	}
}
