package avr

import "github.com/nmsim/nmsim/registers"

// connectSleep reports the modes in which a real CPU would stop its timers, since simavr's only idles.
func (m *machine) connectSleep() {
	const smcr, enabled, mode = 0x53, 0x01, 0x0E
	m.watchWrites(smcr, noteWrites, func(value byte) {
		if value&enabled != 0 && value&mode != 0 {
			m.Rig.IO.Report.About("sleep").ReportAs(registers.Note, "not-simulated",
				"the firmware chose a sleep mode deeper than idle, in which any interrupt wakes this CPU; its wake-up was not checked")
		}
	})
}
