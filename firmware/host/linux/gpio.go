//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nmsim/nmsim/firmware/board"
)

// The stand-in for RPi.GPIO reads a link whose path is this, a function's name, the number of its module and the
// arguments, with spaces between them. The link's text is a number, None, or the class and message of an exception.
// That takes one system call, and no descriptor that the program could notice or close.
const gpioPrefix = "/dev/nmsim-gpio/"

// The constants of RPi.GPIO. It has unset for an argument that was left out.
const (
	gpioOut, gpioIn           = 0, 1
	headerMode, bcmMode       = 10, 11
	pullOff, pullDown, pullUp = 20, 21, 22
	rising, falling, bothWays = 31, 32, 33
	unset                     = -666
)

// headerPins gives the BCM number of each pin of the 40-pin header that RPi.GPIO takes.
var headerPins = map[int]int{
	3: 2, 5: 3, 7: 4, 8: 14, 10: 15, 11: 17, 12: 18, 13: 27, 15: 22, 16: 23, 18: 24, 19: 10, 21: 9,
	22: 25, 23: 11, 24: 8, 26: 7, 29: 5, 31: 6, 32: 12, 33: 13, 35: 19, 36: 16, 37: 26, 38: 20, 40: 21,
}

// gpio is the state of the pins that all processes share.
type gpio struct {
	*wiring
	modules []*gpioModule
	// latchedHigh holds the level that each pin has when it is an output.
	latchedHigh map[board.Pin]bool
	waits       map[task]*edgeDetector
}

// A gpioModule is what RPi.GPIO keeps in one process.
type gpioModule struct {
	mode       int
	directions map[board.Pin]int
	hasPWM     map[board.Pin]bool
	detectors  map[board.Pin]*edgeDetector
	// callbacksDue lists the channels whose callbacks are yet to run.
	callbacksDue []int
}

func newGPIO(w *wiring) gpio {
	return gpio{
		wiring: w, modules: []*gpioModule{{directions: map[board.Pin]int{}}},
		latchedHigh: map[board.Pin]bool{board.GPIO(7): true, board.GPIO(8): true}, waits: map[task]*edgeDetector{},
	}
}

// A pythonError is raised by the stand-in. Programs see these, so they have the real module's words.
type pythonError string

func (e pythonError) Error() string { return string(e) }

func valueError(text string) error   { return pythonError("ValueError " + text) }
func runtimeError(text string) error { return pythonError("RuntimeError " + text) }

const none = -1

// A gpioCall is one call of a function of the module.
type gpioCall struct {
	*supervisor
	*gpioModule
	caller *call
	args   [4]float64
	pin    board.Pin // of the first argument, if that is a channel
}

func (g *gpioCall) arg(i int) int { return int(g.args[i]) }

var gpioFunctions = map[string]struct {
	serve        func(*gpioCall) (int, error)
	takesChannel bool
}{
	"import":              {(*gpioCall).copyModule, false},
	"setmode":             {(*gpioCall).setMode, false},
	"getmode":             {(*gpioCall).getMode, false},
	"cleanup_all":         {(*gpioCall).cleanUpAll, false},
	"next_callback":       {(*gpioCall).nextCallback, false},
	"cleanup":             {(*gpioCall).cleanUp, true},
	"setup":               {(*gpioCall).setUp, true},
	"output":              {(*gpioCall).output, true},
	"input":               {(*gpioCall).input, true},
	"gpio_function":       {(*gpioCall).function, true},
	"add_event_detect":    {(*gpioCall).addDetector, true},
	"add_event_callback":  {(*gpioCall).addCallback, true},
	"remove_event_detect": {(*gpioCall).removeDetector, true},
	"event_detected":      {(*gpioCall).eventDetected, true},
	"wait_for_edge":       {(*gpioCall).waitForEdge, true},
	"pwm":                 {(*gpioCall).newPWM, true},
	"pwm_stop":            {(*gpioCall).stopPWM, false},
	"pwm_frequency":       {(*gpioCall).checkFrequency, false},
	"pwm_duty":            {(*gpioCall).checkDutyCycle, false},
}

// serveGPIO serves a readlink of a request, whose buffer and its size are in args.
func (s *supervisor) serveGPIO(c *call, request string, args []uint64) (int, error) {
	words := strings.Split(request, " ")
	function, known := gpioFunctions[words[0]]
	var numbers [5]float64
	for i, word := range words[1:min(len(words), 1+len(numbers))] {
		numbers[i], _ = strconv.ParseFloat(word, 64)
	}
	module, buffer, size := int(numbers[0]), args[0], int(int32(args[1]))
	if !known || module < 0 || module >= len(s.gpio.modules) || size <= 0 || words[0] != "import" && module == 0 {
		return 0, errNotOurs
	}
	if function.takesChannel {
		s.noteUser(c.thread)
	}
	// A wait that a signal ended is still listed.
	delete(s.gpio.waits, c.thread)
	s.gpio.detectEdges()
	g := &gpioCall{supervisor: s, gpioModule: s.gpio.modules[module], args: [4]float64(numbers[1:])}
	return s.block(c, func(c *call) (value int, err error) {
		g.caller = c
		if function.takesChannel {
			g.pin, err = g.pinOf(g.arg(0))
		}
		if err == nil {
			value, err = function.serve(g)
		}
		text := strconv.Itoa(value)
		switch {
		case errors.Is(err, errDeferred):
			return 0, err
		case err != nil:
			text = err.Error()
		case value == none:
			text = "None"
		}
		text = text[:min(len(text), size)]
		return len(text), c.write(buffer, []byte(text))
	})
}

func (m *gpioModule) pinOf(channel int) (board.Pin, error) {
	const lastBCM = 53
	number, onHeader := headerPins[channel]
	switch {
	case m.mode == 0:
		return 0, runtimeError("Please set pin numbering mode using GPIO.setmode(GPIO.BOARD) or GPIO.setmode(GPIO.BCM)")
	case m.mode == headerMode && onHeader:
		return board.GPIO(number), nil
	case m.mode == bcmMode && 0 <= channel && channel <= lastBCM:
		return board.GPIO(channel), nil
	}
	return 0, valueError("The channel sent is invalid on a Raspberry Pi")
}

func (g *gpioCall) is(direction int) bool {
	actual, isSetUp := g.directions[g.pin]
	return isSetUp && actual == direction
}

// copyModule makes the module of a process that has imported it, or has been forked.
func (g *gpioCall) copyModule() (int, error) {
	g.gpio.modules = append(g.gpio.modules, &gpioModule{
		mode: g.mode, directions: maps.Clone(g.directions), hasPWM: map[board.Pin]bool{}, detectors: map[board.Pin]*edgeDetector{},
	})
	return len(g.gpio.modules) - 1, nil
}

func (g *gpioCall) setMode() (int, error) {
	switch mode := g.arg(0); {
	case g.mode != 0 && mode != g.mode:
		return 0, valueError("A different mode has already been set!")
	case mode != headerMode && mode != bcmMode:
		return 0, valueError("An invalid mode was passed to setmode()")
	}
	g.mode = g.arg(0)
	return none, nil
}

func (g *gpioCall) getMode() (int, error) {
	if g.mode == 0 {
		return none, nil
	}
	return g.mode, nil
}

func (g *gpioCall) setUp() (int, error) {
	switch direction, pull, initial := g.arg(1), g.arg(2), g.arg(3); {
	case direction != gpioIn && direction != gpioOut:
		return 0, valueError("An invalid direction was passed to setup()")
	case direction == gpioOut && pull != pullOff:
		return 0, valueError("pull_up_down parameter is not valid for outputs")
	case direction == gpioIn && initial != none:
		return 0, valueError("initial parameter is not valid for inputs")
	case pull < pullOff || pull > pullUp:
		return 0, valueError("Invalid value for pull_up_down - should be either PUD_OFF, PUD_UP or PUD_DOWN")
	case direction == gpioOut:
		g.driveOutput(initial == 1 || initial != 0 && g.gpio.latchedHigh[g.pin])
	case pull == pullUp, g.pin == board.GPIO(2), g.pin == board.GPIO(3): // The I2C pins have resistors on the board.
		g.gpio.setPin(g.pin, board.PulledUp)
	default:
		g.gpio.setPin(g.pin, board.Input)
	}
	g.directions[g.pin] = g.arg(1)
	return none, nil
}

func (g *gpioCall) driveOutput(high bool) {
	drive := board.Low
	if high {
		drive = board.High
	}
	g.gpio.latchedHigh[g.pin] = high
	g.gpio.setPin(g.pin, drive)
}

func (g *gpioCall) output() (int, error) {
	if !g.is(gpioOut) {
		return 0, runtimeError("The GPIO channel has not been set up as an OUTPUT")
	}
	g.driveOutput(g.arg(1) != 0)
	return none, nil
}

// poll charges for a look at a pin, so that a loop with no sleep sees the stimulus play, at about its real speed.
func (g *gpioCall) poll() {
	const pollTime = 20 * time.Microsecond
	g.advance(g.rig.Clock.Elapsed()+pollTime, false)
}

func (g *gpioCall) input() (int, error) {
	if !g.is(gpioIn) && !g.is(gpioOut) {
		return 0, runtimeError("You must setup() the GPIO channel first")
	}
	defer g.poll()
	return bit(g.gpio.rig.IO.Level(g.pin)), nil
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (g *gpioCall) function() (int, error) { return bit(g.gpio.rig.IO.Drive(g.pin) < board.Low), nil }

// cleanUp returns whether the pin had been set up.
func (g *gpioCall) cleanUp() (int, error) {
	_, isSetUp := g.directions[g.pin]
	if isSetUp {
		g.gpio.setPin(g.pin, board.Input)
	}
	delete(g.directions, g.pin)
	delete(g.detectors, g.pin)
	return bit(isSetUp), nil
}

func (g *gpioCall) cleanUpAll() (int, error) {
	pins := slices.Sorted(maps.Keys(g.directions))
	for _, g.pin = range pins {
		_, _ = g.cleanUp()
	}
	if len(pins) > 0 {
		g.mode = 0
	}
	return len(pins), nil
}

// newPWM returns the pin, for stopPWM. Nothing on the board takes the pulses, so they are not simulated.
func (g *gpioCall) newPWM() (int, error) {
	switch {
	case g.hasPWM[g.pin]:
		return 0, runtimeError("A PWM object already exists for this GPIO channel")
	case !g.is(gpioOut):
		return 0, runtimeError("You must setup() the GPIO channel as an output first")
	}
	_, err := g.checkFrequency()
	g.hasPWM[g.pin] = err == nil
	return int(g.pin), err
}

func (g *gpioCall) stopPWM() (int, error) {
	delete(g.hasPWM, board.Pin(g.arg(0)))
	return none, nil
}

func (g *gpioCall) checkFrequency() (int, error) {
	if g.args[1] <= 0 {
		return 0, valueError("frequency must be greater than 0.0")
	}
	return none, nil
}

func (g *gpioCall) checkDutyCycle() (int, error) {
	if g.args[1] < 0 || g.args[1] > 100 {
		return 0, valueError("dutycycle must have a value from 0.0 to 100.0")
	}
	return none, nil
}
