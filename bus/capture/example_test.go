package capture_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
)

func ExampleCheck() {
	// An on-chip analyser saw a Read MINIF give 3, with one sample a clock.
	const recording = `
$var wire 1 s DS $end  $var wire 1 w RW_ $end  $var wire 1 y RDY $end
$var wire 4 a REG $end  $var wire 16 d DATA $end  $enddefinitions $end
#0 1s 1w 1y b0110 a b1111111111111111 d
#1 0s 0y b11 d
#2 1y
`
	reader, err := vcd.NewReader(strings.NewReader(recording))
	if err != nil {
		log.Fatal(err)
	}
	model, _ := chip.New(registers.NM500, 1)
	check := capture.Check{File: "ila.vcd", Model: model, TickPerClock: true, OnFailure: func(message string) { fmt.Println(message) }}
	result, err := check.Run(reader)
	fmt.Println(result.Commands, result.WrongResults, err)
	// Output:
	// read MINIF: DATA gave 3, expected 2
	// 1 1 <nil>
}
