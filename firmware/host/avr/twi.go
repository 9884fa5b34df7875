package avr

import (
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/registers"
)

// The bits of TWCR.
const twint, twea, twsta, twsto, twwc, twen, twie = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04, 0x01

// A master's status codes in TWSR. Where the other side does not acknowledge, each is notAcknowledged more.
const (
	startSent, repeatedStartSent = 0x08, 0x10
	writeAddressed, dataSent     = 0x18, 0x28
	readAddressed, dataReceived  = 0x40, 0x50
	noStatus                     = 0xF8
	notAcknowledged              = 0x08
	prescalerBits                = 0x03
)

// twi is the two-wire unit as a master. It replaces simavr's, whose time does not depend on the bit rate.
type twi struct {
	rateSet  bool
	status   byte
	ownsBus  bool
	address  uint16
	message  []byte // the bytes of a write so far, or those fetched for a read
	writing  bool
	received int
}

func (m *machine) connectTWI() {
	m.watchWrites(twbr, noteWrites, func(byte) { m.twi.rateSet = true })
	m.watchWrites(twsr, awaitWrites|replaced, func(value byte) { m.data[twsr] = m.twi.status | value&prescalerBits })
	m.watchWrites(twcr, awaitWrites|replaced, m.controlTWI)
	m.watchWrites(twdr, awaitWrites|replaced, func(value byte) {
		if m.data[twcr]&twint == 0 {
			m.data[twcr] |= twwc
			return
		}
		m.data[twdr] = value
		m.data[twcr] &^= twwc
	})
	m.resetTWI()
}

func (m *machine) resetTWI() {
	m.twi = twi{status: noStatus}
	m.setAlarm(twiAlarm, 0, nil)
}

func (m *machine) bitCycles() uint64 {
	return 16 + 2*uint64(m.data[twbr])<<(2*(m.data[twsr]&prescalerBits))
}

func (m *machine) controlTWI(value byte) {
	t := &m.twi
	m.stacks.transfer = m.liveStack
	m.data[twcr] = value&^(twint|twwc) | m.data[twcr]&(twwc|twint&^value)
	m.signalTWI()
	switch {
	case value&twen == 0:
		m.endMessage()
		m.setAlarm(twiAlarm, 0, nil)
		t.ownsBus = false
	case value&twint == 0, m.alarms[twiAlarm].ring != nil:
	case value&twsto != 0:
		m.endMessage()
		t.ownsBus = false
		m.setTWIStatus(noStatus)
		m.setAlarm(twiAlarm, m.cycle+m.bitCycles(), func() {
			m.data[twcr] &^= twsto
			if m.data[twcr]&twsta != 0 {
				m.startMessage()
			}
		})
	case value&twsta != 0:
		m.startMessage()
	case t.ownsBus:
		m.completeAfter(9, m.transferTWI(value&twea != 0))
	}
}

func (m *machine) signalTWI() {
	kind := clearInterrupt
	if m.data[twcr]&(twint|twie) == twint|twie {
		kind = raiseInterrupt
	}
	m.send(command{kind: kind, target: byte(m.part.twiReady)})
}

func (m *machine) setTWIStatus(status byte) {
	m.twi.status, m.data[twsr] = status, status|m.data[twsr]&prescalerBits
}

func (m *machine) completeAfter(bits uint64, status byte) {
	m.traffic()
	m.setTWIStatus(noStatus)
	m.setAlarm(twiAlarm, m.cycle+bits*m.bitCycles(), func() {
		m.setTWIStatus(status)
		m.data[twcr] |= twint
		m.signalTWI()
	})
}

func (m *machine) startMessage() {
	m.endMessage()
	status := byte(startSent)
	if m.twi.ownsBus {
		status = repeatedStartSent
		m.Rig.I2C.Join(i2c.RepeatedStart)
	}
	m.twi.ownsBus = true
	m.completeAfter(1, status)
}

// transferTWI sends or receives the next byte, and returns the status after it.
func (m *machine) transferTWI(wantsMore bool) byte {
	t := &m.twi
	switch t.status {
	case startSent, repeatedStartSent:
		return m.sendAddress(uint16(m.data[twdr]>>1), m.data[twdr]&1 != 0)
	case writeAddressed, dataSent:
		t.message = append(t.message, m.data[twdr])
		return dataSent
	case writeAddressed + notAcknowledged, dataSent + notAcknowledged:
		return dataSent + notAcknowledged
	case readAddressed, dataReceived:
		m.data[twdr] = m.receive(wantsMore)
		if wantsMore {
			return dataReceived
		}
	default:
		m.data[twdr] = 0xFF
	}
	return dataReceived + notAcknowledged
}

func (m *machine) sendAddress(address uint16, reads bool) byte {
	t, slave := &m.twi, m.Rig.I2C.Slave
	t.address, t.received, t.message = address, 0, nil
	_ = slave.SetClock(frequency / registers.Frequency(m.bitCycles())) // It is never 0.
	status := byte(writeAddressed)
	if reads {
		status = readAddressed
	}
	switch {
	case !t.rateSet:
		m.Rig.IO.NotBegun("Wire")
	case slave.Acknowledges(address):
		t.writing = !reads
		return status
	default:
		// Nothing follows the address, so this looks like a scan. The slave's error is the missing acknowledge.
		_ = slave.Send(address, nil)
	}
	return status + notAcknowledged
}

// receive fetches a word at a time, since reads have side effects, and a master shows only at its last byte how many it wants.
func (m *machine) receive(wantsMore bool) byte {
	t := &m.twi
	if len(t.message) == 0 {
		t.message = make([]byte, 1, 2)
		if wantsMore {
			t.message = t.message[:2]
		}
		if t.received > 0 {
			m.Rig.I2C.Join(i2c.SameMessage)
		}
		if t.received > 0 && t.address == i2c.Address {
			m.Rig.I2C.Report.Assume(registers.I2CWordsRepeat)
		}
		_ = m.Rig.I2C.Receive(t.address, t.message) // It has acknowledged.
	}
	next := t.message[0]
	t.message, t.received = t.message[1:], t.received+1
	return next
}

func (m *machine) endMessage() {
	if t := &m.twi; t.writing {
		_ = m.Rig.I2C.Send(t.address, t.message) // It has acknowledged.
	}
	m.twi.writing, m.twi.received = false, 0
}
