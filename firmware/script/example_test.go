package script_test

import (
	"fmt"
	"strings"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
)

// A real board's master is a port like this one, which has no clock and no view of the neurons.
func ExampleRun() {
	board, _ := rig.New(rig.Config{})
	port := spi.NewMaster(board.SPI)
	result, err := script.Run(script.Target{Port: port}, "board.nms", strings.NewReader(`
		vector 11*4
		write CAT 55 in 19
		idle 10
		expect neuron 1 cat 55
		expect clocks 33
		read NCOUNT == 1
		allow wrong-mode
		poll NCOUNT == 2 within 5
		reset`))
	fmt.Println(result.Unchecked, "unchecked")
	fmt.Println(result.Err())
	fmt.Println(err)
	// Output:
	// 3 unchecked
	// board.nms:9: poll NCOUNT: expected 2 within 5 clocks, got 1 after 5
	// board.nms:10: this port cannot pulse G_RESET_
}
