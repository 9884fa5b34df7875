package avr

import "github.com/nmsim/nmsim/firmware/host/ending"

// convert samples the chosen input. The stimulus gives readings, so the reference does not change them.
func (m *machine) convert() {
	const bandGapAt5V = 225 // 1.1 V
	channel := int(m.data[admux] & 0x1F)
	var reading int
	switch {
	case channel < 8:
		if m.part.analogInputs > 8 && m.data[adcsrb]&mux5 != 0 {
			channel += 8
		}
		reading = m.Rig.IO.Analog(channel)
		m.polled(ending.Analog(channel))
	case channel == 2*m.part.analogInputs-2:
		reading = bandGapAt5V
	case channel != 2*m.part.analogInputs-1: // That one is ground.
		m.remark("the ADC's differential and temperature inputs are not simulated, and read 0")
	}
	if m.data[admux]&adlar != 0 {
		reading <<= 6
	}
	m.analog = uint32(reading)
}
