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

// tolerated reports whether f is one of two notes that the correct drivers draw.
// They mask the degenerated flag, which the bus cannot show, and they clear
// memory in normal mode, which only the NM500's manual describes.
func tolerated(f reg.Finding) bool {
	return f.Level == reg.Note && (f.Rule == "degenerated-answer" || f.Subject == "testcomp-in-normal-mode")
}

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
