package avr

import "time"

// connectEEPROM gives a write the datasheet's time. simavr stores the byte, and clears EEPE at once.
func (m *machine) connectEEPROM() {
	const writeTime = 3300 * time.Microsecond
	m.watchWrites(eecr, awaitWrites, func(value byte) {
		if value&(eempe|eepe) == eempe|eepe {
			m.progress.probe.spoil()
			m.setAlarm(eepromAlarm, m.cycle+cyclesIn(writeTime), func() { m.data[eecr] &^= eepe })
		}
		if m.alarms[eepromAlarm].ring != nil {
			m.data[eecr] |= eepe
		}
	})
}
