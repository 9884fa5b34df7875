package nmtest_test

import (
	"fmt"
	"testing"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/nmtest"
	"github.com/nmsim/nmsim/registers"
)

func ExampleSPI() {
	t := &exampleT{} // A test passes its own *testing.T.
	defer t.end()

	driver := spi.NewMaster(nmtest.SPI(t))
	driver.Write(registers.NSR, registers.ModeSR)
	// Output:
	// frame 1: warning: the program ended with the chip in Save/Restore mode [left-in-sr-mode, clock 0, count 1]. Write NSR 0 after saving or restoring.
	//   example_test.go:17 in nmtest_test.ExampleSPI   driver.Write(registers.NSR, registers.ModeSR)
}

// exampleT stands in for a test, and prints what would fail it.
type exampleT struct {
	testing.TB
	cleanup func()
}

func (*exampleT) Helper()            {}
func (*exampleT) Skipped() bool      { return false }
func (*exampleT) Error(args ...any)  { fmt.Println(args...) }
func (t *exampleT) Cleanup(f func()) { t.cleanup = f }
func (t *exampleT) end()             { t.cleanup() }
