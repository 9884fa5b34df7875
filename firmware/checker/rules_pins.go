package checker

import "github.com/nmsim/nmsim/registers"

// pinRules are found on the parallel bus, and in captures of any bus.
var pinRules = []Rule{
	{
		Name: "strobe-while-busy", Level: registers.Error,
		Cause:     "DS was high at a rising edge while RDY was low, other than from one Write COMP into the next or into Write LCOMP. The command is ignored.",
		Cure:      "Raise DS only after RDY has risen, and drop it after one rising edge.",
		Otherwise: "a controller that strobes Read CAT two cycles after Read DIST, without looking at RDY",
	},
	{
		Name: "strobe-lost", Level: registers.Error,
		Cause:     "DS rose and fell between two rising edges of G_CLK, or rose while G_RESET_ was low. The chip never sees the command.",
		Cure:      "Keep DS high over one rising edge, with the clock running and G_RESET_ high.",
		Otherwise: "a controller on a faster clock than G_CLK that raises DS for one of its own cycles",
	},
	{
		Name: "strobe-deselected", Level: registers.Warning,
		Cause:     "DS was high at a rising edge while CS_ was high, so the chip never saw the command. That is right only if another device shares the bus.",
		Cure:      "Keep CS_ low from before a strobe until RDY rises.",
		Otherwise: "a controller that leaves CS_ high after saving power",
	},
	{
		Name: "capture-cut", Level: registers.Warning,
		Cause:     "A capture, or a run on the pins, ends inside a command or a frame; or a capture begins inside a vector or a frame, or has a gap. What it lacks could not be judged.",
		Cure:      "Record from a reset until the last command has ended, without a gap.",
		Otherwise: "nmsim run --vcd cut.vcd --to 10 SCRIPT; nmsim check cut.vcd",
	},
	{
		Name: "capture-slow", Level: registers.Error,
		Cause:     "A serial capture has too few samples for its clock, so a frame could not be read. It is a note if the clock was high or low for a single sample, but the frame came out whole.",
		Cure:      "Sample at 4 times the link's clock or more, or lower the link's clock.",
		Otherwise: "a capture of SPI at 2 MHz with 3 million samples a second",
	},
	{
		Name: "capture-glitch", Level: registers.Warning,
		Cause:     "A serial capture has a pulse on CS, SCK, SCL or SDA that is far shorter than a bit. It was left out, but the board may have seen it.",
		Cure:      "Shorten the probes' leads and ground them near the board. If the pulse stays, look for ringing or crosstalk on that line.",
		Otherwise: "a capture in which SCK is high for one sample between two bits",
	},
	{
		Name: "replies-unchecked", Level: registers.Error,
		Cause:     "Replies in a serial capture could not be compared with the model: it has no MISO, or it lacks traffic that decided the chip's state. It is a warning if the capture has no read, or if only its first replies were left out: with --unknown-state, or no more than half after a late start.",
		Cure:      "Record MISO too, from a reset or a FORGET on, and have the driver read something.",
		Otherwise: "nmsim check on a capture of CS, SCK and MOSI alone",
	},
	{
		Name: "data-not-released", Level: registers.Error,
		Cause:     "The host still pulled DATA low at a rising edge while the chip was working. The neurons compare their values on those lines.",
		Cure:      "Let go of DATA when DS drops, and never drive it for a read.",
		Otherwise: "a controller that drives DATA until RDY rises",
	},
	{
		Name: "setup", Level: registers.Error,
		Cause:     "DS, or RW_, REG or written DATA under DS, changed less than 5 ns before a rising edge.",
		Cure:      "Change the host's lines on the falling edge of G_CLK.",
		Otherwise: "a controller that raises DS 2 ns before the rising edge",
	},
	{
		Name: "hold", Level: registers.Error,
		Cause:     "DS, or RW_, REG or written DATA under DS, changed less than 5 ns after a rising edge. A change exactly on the edge, as in a zero-delay simulation, is a note.",
		Cure:      "Change the host's lines on the falling edge of G_CLK.",
		Otherwise: "a controller that drops DS 2 ns after the rising edge",
	},
	{
		Name: "clock-too-fast", Level: registers.Error,
		Cause:     "G_CLK ran above the part's limit, which is lower for a chain: 35 and 18 MHz for nm500, 27 and 16 MHz for cm1k.",
		Cure:      "Slow G_CLK down, or name the right part with --chip and --chips.",
		Otherwise: "nmsim run --clock 40MHz SCRIPT",
	},
	{
		Name: "reset-too-short", Level: registers.Error,
		Cause:     "G_RESET_ was low for fewer than 5 clocks. The model resets all the same; a chip may not.",
		Cure:      "Hold G_RESET_ low for at least 5 rising edges of G_CLK.",
		Otherwise: "a testbench that holds G_RESET_ low for 2 cycles",
	},
}

// CheckClock reports a frequency that is above the limit of a chain.
func CheckClock(report registers.Reporter, part registers.Part, chips int, frequency registers.Frequency) {
	if limit := part.MaxClock(chips); frequency > limit {
		report.Reportf("clock-too-fast", "the clock is %v; the limit for %s is %v", frequency, part.Describe(chips), limit)
	}
}
