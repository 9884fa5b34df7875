package avr

import (
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/registers"
)

// The bits of SPCR and SPSR.
const spe, dord, mstr, spi2x = 0x40, 0x20, 0x10, 0x01

func spiSettings(control, status byte) spi.Settings {
	divider := [...]registers.Frequency{4, 16, 64, 128}[control&3] >> (status & spi2x)
	settings := spi.Settings{Speed: frequency / divider, Mode: control >> 2 & 3, Bits: 8}
	if control&dord != 0 {
		settings.Mode |= spi.LSBFirst
	}
	return settings
}

func (m *machine) chipForecast() forecast {
	bytes, miso := m.Rig.SPI.Forecast()
	return forecast{uint32(bytes), uint32(miso)}
}

func (m *machine) pinDrive(number int) board.Drive {
	pin := m.pins.byNumber[number]
	return pin.drive(pin.mask)
}

// transfer takes a byte at the end of its eighth clock, or at once if the SPI unit will not send it.
func (m *machine) transfer(control, status, mosi byte) {
	io := m.Rig.IO
	m.traffic()
	wire := m.pins.wire[:]
	wire[0] = mosi
	switch {
	case control&spe != 0 && control&mstr == 0 && m.pinDrive(m.part.sck) < board.Low:
		m.remark("SPI was used as a slave, and nothing on the board is a master")
	case control&(spe|mstr) != spe|mstr:
		// SPIF will never be set, so the firmware waits for ever.
		io.NotBegun("SPI")
		io.Stop()
		m.finish()
	case m.pinDrive(m.part.sck) < board.Low || m.pinDrive(m.part.mosi) < board.Low:
		io.NotBegun("SPI")
		wire[0] = 0xFF
	default:
		m.checkSlaveSelect()
		io.Transfer(spiSettings(control, status), wire, wire)
	}
	// The glue waits only for the last event of a turn, and any earlier answer is overwritten.
	m.data[spdr] = wire[0]
}

// updateForecast is for the end of a turn, when the board has caught up with the CPU.
func (m *machine) updateForecast() {
	m.forecast = forecast{}
	if m.Rig.IO.ChipSelected() {
		m.forecast = m.chipForecast()
	}
}

// checkSlaveSelect finds an SS pin that is a low or floating input, which turns a master into a slave.
func (m *machine) checkSlaveSelect() {
	if ss := board.Pin(m.part.ss); m.pinDrive(m.part.ss) < board.Low && !m.Rig.IO.Level(ss) {
		m.Rig.IO.Report.About("SS").Reportf("bus-not-begun",
			"SPI was used while SS, %v, was an input that nothing held high, so on a board the master can turn into a slave and hang", ss)
	}
}
