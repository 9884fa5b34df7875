package board_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
)

// A button on pin 4 is pressed after half a second, as the board turns on its side.
func Example() {
	stimulus, _ := board.ReadStimulus("turn.csv", strings.NewReader("time,D4,ax,az\n0.5,0,1,0\n"))
	r, _ := rig.New(rig.Config{Stimulus: stimulus})
	r.IO.SetPin(4, board.PulledUp)
	_ = r.I2C.Exchange(board.MPU6050Address, []byte{0x6B, 0}, nil) // Wake the sensor.
	for range 2 {
		r.Clock.Delay(300 * time.Millisecond)
		acceleration := make([]byte, 6)
		_ = r.I2C.Exchange(board.MPU6050Address, []byte{0x3B}, acceleration)
		fmt.Printf("%v % X\n", r.IO.Level(4), acceleration)
	}
	// Output:
	// true 00 00 00 00 40 00
	// false 40 00 00 00 00 00
}
