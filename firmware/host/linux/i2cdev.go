//go:build linux && (amd64 || arm64)

package linux

import (
	"math"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// The interface of linux/i2c-dev.h and linux/i2c.h.
const (
	i2cIoctlType = 0x07

	i2cRetries    = 0x0701
	i2cTimeout    = 0x0702
	i2cSlave      = 0x0703
	i2cTenBit     = 0x0704
	i2cFuncs      = 0x0705
	i2cSlaveForce = 0x0706
	i2cReadWrite  = 0x0707
	i2cPEC        = 0x0708
	i2cSMBus      = 0x0720

	// The adapter has plain I2C and the SMBus calls that the kernel builds on it, with PEC.
	i2cFunctions = 0x0EFF0009

	i2cMostMessages, i2cMostBytes = 42, 8192

	i2cReadFlag, i2cTenBitFlag, i2cReceiveLengthFlag = 0x0001, 0x0010, 0x0400
)

// These are i2c_rdwr_ioctl_data and i2c_msg.
type (
	i2cMessages struct {
		messages uint64
		count, _ uint32
	}
	i2cMessage struct {
		address, flags, length, _ uint16
		buffer                    uint64
	}
)

func (m i2cMessage) reads() bool { return m.flags&i2cReadFlag != 0 }

// An i2cClient is one open of an i2c-dev node. Each has its own settings.
type i2cClient struct {
	slave       *i2c.Bus
	report      registers.Reporter
	address     uint16
	tenBit, pec bool
}

func (*i2cClient) retain()  {}
func (*i2cClient) release() {}

func (d *i2cClient) ioctl(c *call, request uint32, argument uint64) (int, error) {
	switch request {
	case i2cSlave, i2cSlaveForce:
		width := 7
		if d.tenBit {
			width = 10
		}
		if argument>>width != 0 {
			return 0, refusal(unix.EINVAL, "I2C_SLAVE takes a %d-bit address, not 0x%X", width, argument)
		}
		d.address = uint16(argument)
	case i2cTenBit:
		d.tenBit = argument != 0
	case i2cPEC:
		d.pec = argument != 0
	case i2cFuncs:
		return 0, c.write(argument, bytesOf(uint64(i2cFunctions)))
	case i2cReadWrite:
		return d.combined(c, argument)
	case i2cSMBus:
		return 0, d.smbus(c, argument)
	case i2cRetries, i2cTimeout:
		if argument > math.MaxInt32 {
			return 0, refusal(unix.EINVAL, "I2C_RETRIES or I2C_TIMEOUT asks for %d", argument)
		}
	default:
		return 0, refusal(unix.ENOTTY, "i2c-dev has no ioctl 0x%04X", request)
	}
	return 0, nil
}

// message begins a message to the address that I2C_SLAVE set.
func (d *i2cClient) message(reading bool) i2cMessage {
	m := i2cMessage{address: d.address}
	if reading {
		m.flags |= i2cReadFlag
	}
	if d.tenBit {
		m.flags |= i2cTenBitFlag
	}
	return m
}

func (d *i2cClient) transfer(reading bool, b buffer) (int, error) {
	m := d.message(reading)
	m.buffer, m.length = b.address, uint16(min(b.length, i2cMostBytes))
	return int(m.length), d.exchange(b.memory, []i2cMessage{m})
}

func (d *i2cClient) combined(c *call, argument uint64) (int, error) {
	header, err := fetch[i2cMessages](c, argument, 1)
	if err != nil {
		return 0, err
	}
	count := header[0].count
	if header[0].messages == 0 || count == 0 || count > i2cMostMessages {
		return 0, refusal(unix.EINVAL, "I2C_RDWR has %d messages, and takes 1 to %d", count, i2cMostMessages)
	}
	messages, err := fetch[i2cMessage](c, header[0].messages, int(count))
	if err != nil {
		return 0, err
	}
	return len(messages), d.exchange(c, messages)
}

// exchange copies all the messages in before any reaches the chip, and copies out only if all succeed.
func (d *i2cClient) exchange(program memory, messages []i2cMessage) error {
	buffers := make([][]byte, len(messages))
	for i, m := range messages {
		if m.length > i2cMostBytes {
			return refusal(unix.EINVAL, "an I2C message has %d bytes, and i2c-dev takes %d", m.length, i2cMostBytes)
		}
		buffers[i] = make([]byte, m.length)
		if err := program.read(m.buffer, buffers[i]); err != nil {
			return err
		}
	}
	if err := d.carry(messages, buffers); err != nil {
		return err
	}
	for i, m := range messages {
		if m.reads() {
			if err := program.write(m.buffer, buffers[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// carry is the adapter, which puts the messages on the bus.
func (d *i2cClient) carry(messages []i2cMessage, buffers [][]byte) error {
	for _, m := range messages {
		switch {
		case m.flags&i2cTenBitFlag != 0:
			return refusal(unix.EOPNOTSUPP, "an I2C message goes to the 10-bit address 0x%03X, and the chip has the 7-bit address 0x%02X", m.address, i2c.Address)
		case m.flags&i2cReceiveLengthFlag != 0:
			return refusal(unix.EOPNOTSUPP, "an I2C message has I2C_M_RECV_LEN, which the adapter lacks")
		}
	}
	for i, m := range messages {
		if i > 0 {
			d.slave.Join(i2c.RepeatedStart)
		}
		send := d.slave.Send
		if m.reads() {
			send = d.slave.Receive
		}
		// The slave reports a missing acknowledge itself. This is the errno that a Pi's adapters give for it.
		if send(m.address, buffers[i]) != nil {
			return unix.EREMOTEIO
		}
		if m.reads() && i < len(messages)-1 {
			d.report.Reportf("i2c-read-not-last", "message %d of the %d in an I2C_RDWR is a read", i+1, len(messages))
		}
	}
	return nil
}
