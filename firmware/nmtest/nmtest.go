// Package nmtest gives a Go test a chip in one line, and fails the test if the
// driver under test misuses it:
//
//	driver := mydriver.New(nmtest.SPI(t))
package nmtest

import (
	"fmt"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// New builds a rig. When the test ends, it fails if the checker found an error or a warning, or if no
// command reached the chip. Notes are logged. Each finding comes with the driver's call stack.
func New(t testing.TB, config rig.Config) *rig.Rig {
	t.Helper()
	r, err := rig.New(config)
	if err != nil {
		t.Fatalf("nmtest: %v", err)
	}
	r.I2C.SkipsEmptyTx = true
	r.Checker.Capture = newCapture()
	t.Cleanup(func() {
		t.Helper()
		// A skipped test may stop anywhere, but the mistakes that it made before then still count.
		if !t.Skipped() {
			r.FinishProgram()
		}
		for _, f := range r.Checker.Findings() {
			if f.Level == registers.Note {
				t.Log(checker.Describe(f))
			} else {
				t.Error(checker.Describe(f))
			}
			if checker.UnderGitHubActions() {
				// It must begin a line, and t.Log indents.
				fmt.Println(checker.Annotation(f))
			}
		}
	})
	return r
}

// Port returns the registers of an NM500. The checker ignores the rules named in allow.
func Port(t testing.TB, allow ...string) registers.Port {
	t.Helper()
	return New(t, rig.Config{Allow: allow}).Port
}

// SPI returns a NeuroShield, as both a periph.io SPI port and a connection. Like [I2C], it refuses the
// calls that periph.io refuses on Linux.
func SPI(t testing.TB, allow ...string) *spi.Port {
	t.Helper()
	return New(t, rig.Config{Allow: allow}).SPI
}

// I2C returns a periph.io I2C bus with a CM1K on it.
func I2C(t testing.TB, allow ...string) *i2c.Bus {
	t.Helper()
	return New(t, rig.Config{Board: bus.CM1KI2C, Allow: allow}).I2C
}
