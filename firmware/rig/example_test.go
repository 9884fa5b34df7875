package rig_test

import (
	"fmt"

	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

func ExampleRig_Run() {
	r, _ := rig.New(rig.Config{Part: registers.CM1K, Via: rig.SPI})
	fmt.Println(r.Run("vector 11*4\nwrite CAT 55\nexpect neuron 1 cat 55"))
	fmt.Println(r.Run("vector 12*4\nread DIST == 5"))
	fmt.Println(r.Run("chip nm500"))
	fmt.Println(r.Clock.Seconds())
	// Output:
	// <nil>
	// script:2: read DIST: expected 5, got 4
	// script:1: the script is for nm500, and this is cm1k
	// 273.74 µs
}

// A driver of your own gets the rig's side of a bus, and the checker gives the verdict.
func ExampleRig_FinishProgram() {
	r, _ := rig.New(rig.Config{})
	r.SPI.Frame([]byte{1, 0x81, 0, 0, byte(registers.NCR), 0, 0, 1, 0, 2}, make([]byte, 10))
	r.FinishProgram()
	passed, _ := checker.Outcome{Findings: r.Checker.Findings()}.Verdict()
	fmt.Println(passed, r.Checker.Findings()[0].Message)
	// Output: false Write NCR was lost: the chip has no such access in normal mode
}
