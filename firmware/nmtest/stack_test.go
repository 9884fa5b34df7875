package nmtest_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/nmtest"
	"github.com/nmsim/nmsim/registers"
)

// These tests make mistakes on purpose, which must not be annotated.
func init() { _ = os.Unsetenv("GITHUB_ACTIONS") }

func learn(port registers.Port, value, category uint16) {
	port.Write(registers.LCOMP, value)
	port.Write(registers.CAT, category)
}

// classify is small enough to be inlined.
func classify(port registers.Port) uint16 { return port.Read(registers.CAT) }

func TestFindingsHaveTheDriversLines(t *testing.T) {
	s := &spy{TB: t}
	driver := spi.NewMaster(nmtest.SPI(s))
	learn(driver, 10, 55)
	learn(driver, 20, 33)
	driver.Write(registers.LCOMP, 12)
	classify(driver)
	driver.Read(registers.COMP)
	s.cleanup()
	for _, want := range []string{
		`cat-before-dist.*\n  stack_test.go:22 in nmtest_test.classify +func classify.*\n  stack_test.go:30 in nmtest_test.TestFindingsHaveTheDriversLinesframe`,
		`wrong-mode.*\n  stack_test.go:31 in nmtest_test.TestFindingsHaveTheDriversLines +driver.Read\(registers.COMP\)$`,
	} {
		if !regexp.MustCompile(want).MatchString(s.errors) {
			t.Errorf("no %s in:\n%s", want, s.errors)
		}
	}
}

func TestAllLinesOutlastTheBudget(t *testing.T) {
	for lines, want := range map[string]string{"all": `LCOMP\.\n  stack_test.go:\d+ .*COMP, 2\)$`, "off": `LCOMP\.$`} {
		t.Setenv("NMSIM_LINES", lines)
		s := &spy{TB: t}
		port := nmtest.Port(s)
		for range 20000 {
			port.Write(registers.COMP, 1)
			port.Write(registers.LCOMP, 1)
		}
		port.Write(registers.COMP, 2)
		s.cleanup()
		if !regexp.MustCompile(want).MatchString(s.errors) {
			t.Errorf("%s: got %s", lines, s.errors)
		}
	}
}

func BenchmarkLines(b *testing.B) {
	for _, lines := range []string{"auto", "off"} {
		b.Run(lines, func(b *testing.B) {
			b.Setenv("NMSIM_LINES", lines)
			driver, vector := spi.NewMaster(nmtest.SPI(b)), make([]byte, 15)
			for b.Loop() {
				driver.WriteBytes(registers.COMP, vector)
				driver.Write(registers.LCOMP, 1)
				driver.Read(registers.DIST)
				driver.Read(registers.CAT)
			}
		})
	}
}
