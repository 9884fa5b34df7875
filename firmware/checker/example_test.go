package checker_test

import (
	"fmt"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

func Example() {
	c, _ := chip.New(registers.NM500, 1)
	check := checker.New(c.Part())
	c.Observe(check.Observe)

	c.Write(registers.NCR, 2) // In normal mode a context goes to GCR.
	check.FinishProgram()

	for _, f := range check.Findings() {
		fmt.Printf("%s: %s\n", f.Rule, f.Message)
	}
	passed, _ := checker.Outcome{Findings: check.Findings()}.Verdict()
	fmt.Println(passed)
	// Output:
	// wrong-mode: Write NCR was lost: the chip has no such access in normal mode
	// false
}
