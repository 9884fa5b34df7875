// Package sdcard simulates an SDHC card in SPI mode, whose FAT32 volume is made from a directory.
package sdcard

import (
	"encoding/binary"

	"github.com/sigurn/crc16"
)

// A Card is a board.SPIDevice. It follows chapter 7 of the SD Association's Physical Layer
// Simplified Specification, and takes no time to read or program a block.
type Card struct {
	volume *volume

	inSPIMode, checksCRC bool
	initialisation       int // the ACMD41s taken since the reset
	isApplicationCommand bool

	command []byte // so far
	reply   []byte // yet to be sent
	// transfer is the command whose blocks are being read or written, or 0.
	transfer   byte
	next       uint32 // its next block
	received   []byte // a block's token, data and CRC so far
	eraseRange [2]uint32
}

// The commands. An application command, which follows CMD55, has 64 added.
const (
	goIdle          = 0
	sendOpCond      = 1
	sendIfCond      = 8
	sendCSD         = 9
	sendCID         = 10
	stopTransfer    = 12
	sendStatus      = 13
	setBlockLength  = 16
	readBlock       = 17
	readBlocks      = 18
	writeBlock      = 24
	writeBlocks     = 25
	eraseFrom       = 32
	eraseTo         = 33
	erase           = 38
	applicationNext = 55
	readOCR         = 58
	switchCRC       = 59

	application   = 64
	sendSDStatus  = application + 13
	preEraseCount = application + 23
	sdSendOpCond  = application + 41
	cardDetect    = application + 42
	sendSCR       = application + 51
)

// The bits of the response R1.
const (
	isIdle         = 0x01
	illegalCommand = 0x04
	badCommandCRC  = 0x08
	badParameter   = 0x40
)

// The tokens round a block.
const (
	startBlock      = 0xFE
	startOneOfMany  = 0xFC
	stopWriting     = 0xFD
	dataAccepted    = 0xE5
	dataHasBadCRC   = 0xEB
	dataNotWritten  = 0xED
	readOutOfRange  = 0x08
	busy, lineIsOff = 0x00, 0xFF
)

// A card is still idle after the first ACMD41, so a driver must repeat it.
const pollsToInitialise = 2

// Transfer clocks mosi in and miso out. They have one length, and may be one slice.
func (c *Card) Transfer(mosi, miso []byte) {
	for i, in := range mosi {
		miso[i] = c.send()
		c.take(in)
	}
}

// Deselect drops a command that is incomplete. A transfer of blocks goes on when the card is selected again.
func (c *Card) Deselect() { c.command = c.command[:0] }

func (c *Card) send() (out byte) {
	if len(c.reply) == 0 && c.transfer == readBlocks {
		c.replyNextBlock()
	}
	if len(c.reply) == 0 {
		return lineIsOff
	}
	out, c.reply = c.reply[0], c.reply[1:]
	return out
}

func (c *Card) take(in byte) {
	switch {
	case len(c.received) > 0:
		c.received = append(c.received, in)
		if len(c.received) == 1+blockSize+2 {
			c.program()
		}
	case len(c.command) > 0 || in&0xC0 == 0x40:
		c.command = append(c.command, in)
		if len(c.command) == 6 {
			c.execute()
			c.command = c.command[:0]
		}
	case c.transfer == writeBlock && in == startBlock, c.transfer == writeBlocks && in == startOneOfMany:
		c.received = append(c.received, in)
	case c.transfer == writeBlocks && in == stopWriting:
		c.transfer, c.reply = 0, []byte{lineIsOff, busy}
	}
}

func (c *Card) execute() {
	index, argument, crcIsRight := c.command[0]&0x3F, binary.BigEndian.Uint32(c.command[1:]), c.command[5] == crc7(c.command[:5])
	if !c.inSPIMode && (index != goIdle || !crcIsRight) {
		return
	}
	if c.isApplicationCommand {
		switch index + application {
		case sendSDStatus, preEraseCount, sdSendOpCond, cardDetect, sendSCR:
			index += application
		}
	}
	// The response comes one byte after the command.
	c.inSPIMode, c.isApplicationCommand, c.transfer, c.reply = true, false, 0, []byte{lineIsOff, 0}
	var status byte
	switch {
	case !crcIsRight && (c.checksCRC || index == sendIfCond):
		status = badCommandCRC
	case c.setUp(index, argument):
	case c.initialisation < pollsToInitialise:
		status = illegalCommand
	default:
		status = c.access(index, argument)
	}
	if c.initialisation < pollsToInitialise {
		status |= isIdle
	}
	c.reply[1] = status
}

// setUp performs a command that an idle card takes, and reports whether it was one.
func (c *Card) setUp(index byte, argument uint32) bool {
	const highCapacity, poweredUp, from2V7To3V6 = 1 << 30, 1 << 31, 0xFF8000
	switch index {
	case goIdle:
		c.initialisation, c.checksCRC = 0, false
	case sendIfCond:
		c.reply = binary.BigEndian.AppendUint32(c.reply, argument&0x1FF)
	case sendOpCond, sdSendOpCond:
		// It stays idle for a host that cannot address it by blocks.
		if argument&highCapacity != 0 {
			c.initialisation = min(c.initialisation+1, pollsToInitialise)
		}
	case applicationNext:
		c.isApplicationCommand = true
	case switchCRC:
		c.checksCRC = argument&1 != 0
	case readOCR:
		ocr := uint32(from2V7To3V6)
		if c.initialisation == pollsToInitialise {
			ocr |= poweredUp | highCapacity
		}
		c.reply = binary.BigEndian.AppendUint32(c.reply, ocr)
	default:
		return false
	}
	return true
}

// access performs any other command, and returns the error bits of its response.
func (c *Card) access(index byte, argument uint32) (status byte) {
	switch index {
	case readBlock, readBlocks, writeBlock, writeBlocks, eraseFrom, eraseTo:
		if argument >= cardBlocks {
			return badParameter
		}
	}
	switch index {
	case readBlock:
		c.next = argument
		c.replyNextBlock()
	case readBlocks, writeBlock, writeBlocks:
		c.transfer, c.next = index, argument
	case eraseFrom, eraseTo:
		c.eraseRange[index-eraseFrom] = argument
	case erase:
		for number := c.eraseRange[0]; number <= c.eraseRange[1]; number++ {
			c.volume.write(number, new(block))
		}
		c.reply = append(c.reply, busy)
	case sendCSD:
		const size = cardBlocks/1024 - 1
		c.replyRegister(0x40, 0x0E, 0x00, 0x32, 0x5B, 0x59, 0x00, size>>16, size>>8&0xFF, size&0xFF, 0x7F, 0x80, 0x0A, 0x40, 0x00)
	case sendCID:
		c.replyRegister(0x00, 'N', 'M', 'N', 'M', 'S', 'I', 'M', 0x10, 0, 0, 0, 1, 0x01, 0x41)
	case sendSCR:
		c.replyData([]byte{0x02, 0x35, 0, 0, 0, 0, 0, 0})
	case sendStatus:
		c.reply = append(c.reply, 0)
	case sendSDStatus:
		c.reply = append(c.reply, 0)
		c.replyData(make([]byte, 64))
	case stopTransfer, setBlockLength, preEraseCount, cardDetect:
	default:
		return illegalCommand
	}
	return 0
}

func (c *Card) replyRegister(register ...byte) { c.replyData(append(register, crc7(register))) }

func (c *Card) replyData(data []byte) {
	c.reply = append(append(c.reply, lineIsOff, startBlock), data...)
	c.reply = binary.BigEndian.AppendUint16(c.reply, crc16.Checksum(data, dataCRC))
}

func (c *Card) replyNextBlock() {
	if c.next >= cardBlocks {
		c.transfer, c.reply = 0, append(c.reply, lineIsOff, readOutOfRange)
		return
	}
	c.replyData(c.volume.image.block(c.next)[:])
	c.next++
}

// program stores a block once all of it has come, so a run that is cut leaves no half of one.
func (c *Card) program() {
	data, response := block(c.received[1:]), byte(dataAccepted)
	switch {
	case c.checksCRC && binary.BigEndian.Uint16(c.received[1+blockSize:]) != crc16.Checksum(data[:], dataCRC):
		response = dataHasBadCRC
	case c.next >= cardBlocks:
		response = dataNotWritten
	default:
		c.volume.write(c.next, &data)
		c.next++
	}
	c.received, c.reply = c.received[:0], []byte{response, busy}
	if c.transfer == writeBlock {
		c.transfer = 0
	}
}

var dataCRC = crc16.MakeTable(crc16.CRC16_XMODEM)

// crc7 returns the last byte of a command or a register: the CRC, and then the end bit.
func crc7(data []byte) (crc byte) {
	for _, b := range data {
		crc ^= b
		for range 8 {
			crc = crc<<1 ^ crc>>7*0x12
		}
	}
	return crc | 1
}
