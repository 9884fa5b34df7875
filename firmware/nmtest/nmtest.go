// Package nmtest gives a Go test a chip in one line, and fails the test if the
// driver under test misuses it:
//
//	driver := mydriver.New(nmtest.SPI(t))
package nmtest

import (
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// New builds a rig. When the test ends, each error or warning of the checker
// fails it, as does sending no command, and each note is logged.
func New(t testing.TB, config rig.Config) *rig.Rig {
	t.Helper()
	r, err := rig.New(config)
	if err != nil {
		t.Fatalf("nmtest: %v", err)
	}
	r.I2C.SkipsEmptyTx = true
	t.Cleanup(func() {
		t.Helper()
		if t.Skipped() {
			return
		}
		r.FinishProgram()
		for _, f := range r.Checker.Findings() {
			if f.Level == registers.Note {
				t.Log(checker.Describe(f))
			} else {
				t.Error(checker.Describe(f))
			}
		}
	})
	return r
}

// Port gives an NM500's registers, with those rules silenced.
func Port(t testing.TB, allow ...string) registers.Port {
	t.Helper()
	return New(t, rig.Config{Allow: allow}).Port
}

// SPI gives a NeuroShield, which is both a periph.io SPI port and a connection.
// Like the bus of [I2C], it refuses what periph.io's Linux one does.
func SPI(t testing.TB, allow ...string) *spi.Port {
	t.Helper()
	return New(t, rig.Config{Allow: allow}).SPI
}

// I2C gives a periph.io I2C bus with a CM1K on it.
func I2C(t testing.TB, allow ...string) *i2c.Bus {
	t.Helper()
	return New(t, rig.Config{Board: bus.CM1KI2C, Allow: allow}).I2C
}
