//go:build linux && (amd64 || arm64)

package linux

import "golang.org/x/sys/unix"

// The sizes of an SMBus call.
const (
	smbusQuick = iota
	smbusByte
	smbusByteData
	smbusWordData
	smbusProcessCall
	smbusBlockData
	smbusOldI2CBlock
	smbusBlockProcessCall
	smbusI2CBlock

	smbusBlockLimit = 32
)

// smbusCall is struct i2c_smbus_ioctl_data.
type smbusCall struct {
	direction, command uint8
	_                  uint16
	size               uint32
	data               uint64
}

// smbus builds a call from plain messages. Its words go low byte first, as they
// lie in memory, so the chip's registers appear with their bytes swapped.
func (d *i2cClient) smbus(c *call, argument uint64) error {
	calls, err := fetch[smbusCall](c, argument, 1)
	if err != nil {
		return err
	}
	s, reading := calls[0], calls[0].direction == 1
	switch {
	case s.size > smbusI2CBlock || s.direction > 1:
		return refusal(unix.EINVAL, "I2C_SMBUS has size %d and direction %d", s.size, s.direction)
	case s.size == smbusQuick:
		return d.carry([]i2cMessage{d.message(reading)}, [][]byte{nil})
	case s.size == smbusByte && !reading:
		return d.writeThenRead([]byte{s.command}, nil, d.pec)
	case s.data == 0:
		return refusal(unix.EINVAL, "I2C_SMBUS has no data")
	case s.size == smbusBlockProcessCall, s.size == smbusBlockData && reading:
		return refusal(unix.EOPNOTSUPP, "the adapter lacks SMBus block reads; use an I2C block read")
	}
	data, payload, err := s.payload(c)
	if err != nil {
		return err
	}
	sent, received := []byte{s.command}, payload
	switch {
	case s.size == smbusByte:
		sent = nil
	case s.size == smbusProcessCall:
		sent = append(sent, payload...)
	case !reading:
		sent, received = append(sent, payload...), nil
	}
	// An I2C block is not part of SMBus, so it never has a PEC.
	withPEC := d.pec && s.size != smbusI2CBlock && s.size != smbusOldI2CBlock
	if err := d.writeThenRead(sent, received, withPEC); err != nil || received == nil {
		return err
	}
	return c.write(s.data, data)
}

// payload returns the call's data, and the part of it that goes over the bus.
func (s *smbusCall) payload(c *call) (data, payload []byte, err error) {
	size := smbusBlockLimit + 2
	if s.size <= smbusByteData {
		size = 1
	} else if s.size <= smbusProcessCall {
		size = 2
	}
	data, err = fetch[byte](c, s.data, size)
	if err != nil || size <= 2 {
		return data, data, err
	}
	if s.size == smbusOldI2CBlock && s.direction == 1 {
		data[0] = smbusBlockLimit
	}
	switch length := int(data[0]); {
	case length > smbusBlockLimit:
		return nil, nil, refusal(unix.EINVAL, "an SMBus block has %d bytes, and the limit is %d", length, smbusBlockLimit)
	case s.size == smbusBlockData:
		return data, data[:1+length], nil
	default:
		return data, data[1 : 1+length], nil
	}
}

// writeThenRead leaves out the message whose buffer is nil. With PEC, the last
// message has one more byte: a checksum of all before it, addresses included.
func (d *i2cClient) writeThenRead(sent, received []byte, withPEC bool) error {
	var messages []i2cMessage
	var buffers [][]byte
	var pec byte
	if sent != nil {
		pec = crc8(crc8(0, byte(d.address<<1)), sent...)
		if withPEC && received == nil {
			sent = append(sent, pec)
		}
		messages, buffers = append(messages, d.message(false)), append(buffers, sent)
	}
	if received == nil {
		return d.carry(messages, buffers)
	}
	reply := make([]byte, len(received))
	if withPEC {
		reply = append(reply, 0)
	}
	if err := d.carry(append(messages, d.message(true)), append(buffers, reply)); err != nil {
		return err
	}
	// The checksum of bytes that end in their own checksum is 0.
	if withPEC && crc8(crc8(pec, byte(d.address<<1|1)), reply...) != 0 {
		return refusal(unix.EBADMSG, "I2C_PEC is on, and the chip sends no packet error code")
	}
	copy(received, reply)
	return nil
}

// crc8 continues SMBus's checksum, whose polynomial is x^8 + x^2 + x + 1.
func crc8(sum byte, data ...byte) byte {
	for _, b := range data {
		sum ^= b
		for range 8 {
			sum = sum<<1 ^ (sum>>7)*0x07
		}
	}
	return sum
}
