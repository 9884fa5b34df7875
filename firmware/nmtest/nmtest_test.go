package nmtest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/nmtest"
	"github.com/nmsim/nmsim/registers"
)

// spy keeps what would fail a test.
type spy struct {
	testing.TB
	errors  string
	cleanup func()
}

func (s *spy) Error(args ...any) { s.errors += fmt.Sprint(args...) }
func (s *spy) Cleanup(f func())  { s.cleanup = f }

func TestEmptyI2CTransferProbesNothing(t *testing.T) {
	bus := nmtest.I2C(t)
	if err := bus.Tx(0x11, nil, nil); err != nil || bus.Frames() != 0 {
		t.Errorf("got %v, after %d frames", err, bus.Frames())
	}
	i2c.NewMaster(bus).Read(registers.MINIF)
}

func TestUnusedChipFailsTheTest(t *testing.T) {
	s := &spy{TB: t}
	nmtest.SPI(s)
	s.cleanup()
	if !strings.Contains(s.errors, "nothing-checked") {
		t.Errorf("got %q", s.errors)
	}
	t.Run("unless it is skipped", func(t *testing.T) {
		nmtest.SPI(t)
		t.SkipNow()
	})
}

func TestFrameLeftOpenFailsTheTest(t *testing.T) {
	s := &spy{TB: t}
	bridge := nmtest.SPI(s)
	bridge.Select()
	bridge.Transfer([]byte{1, 1, 0, 0, 6, 0, 0, 1, 0, 0}, make([]byte, 10))
	s.cleanup()
	if !strings.Contains(s.errors, "spi-left-selected") {
		t.Errorf("got %q", s.errors)
	}
}

func TestMistakeFailsTheTest(t *testing.T) {
	for name, open := range map[string]func(testing.TB, ...string) registers.Port{
		"direct": nmtest.Port,
		"SPI":    func(t testing.TB, allow ...string) registers.Port { return spi.NewMaster(nmtest.SPI(t, allow...)) },
		"I2C":    func(t testing.TB, allow ...string) registers.Port { return i2c.NewMaster(nmtest.I2C(t, allow...)) },
	} {
		for _, allow := range [][]string{nil, {"left-in-sr-mode"}} {
			s := &spy{TB: t}
			open(s, allow...).Write(registers.NSR, registers.ModeSR)
			s.cleanup()
			if failed := strings.Contains(s.errors, "left-in-sr-mode"); failed != (allow == nil) {
				t.Errorf("%s, allowing %v: %q", name, allow, s.errors)
			}
		}
	}
}

type skipped struct{ spy }

func (*skipped) Skipped() bool { return true }

func TestSkipKeepsEarlierMistakes(t *testing.T) {
	s := &skipped{spy{TB: t}}
	nmtest.Port(s).Write(registers.NSR, 0x1000)
	s.cleanup()
	if !strings.Contains(s.errors, "bytes-swapped") {
		t.Errorf("got %q", s.errors)
	}
}
