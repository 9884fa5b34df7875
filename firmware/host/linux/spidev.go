//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"math"
	"math/bits"
	"time"

	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

// The interface of linux/spi/spidev.h. A request holds its direction, the size
// of its argument, its type and its number.
const (
	spiIoctlType = 'k'

	toDriver, fromDriver = 1, 2

	spiMessage, spiMode, spiLSBFirst, spiBits, spiSpeed, spiMode32 = 0, 1, 2, 3, 4, 5

	spiThreeWire           = 0x10
	spiTxLanes, spiRxLanes = 0x2300, 0x4C00 // dual, quad and octal
)

// What spidev does on a 64-bit Raspberry Pi.
const (
	spiBufferSize = 4096
	// Each transfer takes a multiple of ARCH_DMA_MINALIGN from the buffer.
	spiAlignment = 128
	// The device tree's limit is the speed until a program sets one.
	spiDefaultSpeed = 125_000_000
	// The controller has no loopback and no ready line.
	spiSupportedModes = 0x5F
)

// spiTransfer is struct spi_ioc_transfer.
type spiTransfer struct {
	tx, rx              uint64
	length, speed       uint32
	delay               uint16
	bits, changesSelect uint8
	txLanes, rxLanes    uint8
	_                   [2]uint8
}

const spiTransferSize = 32

// An spiController is what all spidev nodes share.
type spiController struct {
	*wiring
	devices          map[SPIAddress]*spidev
	mosi, miso, idle [spiBufferSize]byte
}

// A spidev is one node. Its settings are shared by all who have it open.
type spidev struct {
	*spiController
	node       SPIAddress
	users      int
	mode, bits uint32
	speed      uint32 // 0 until it is set
}

func (c *spiController) open(node SPIAddress) *spidev {
	if c.devices[node] == nil {
		c.devices[node] = &spidev{spiController: c, node: node, bits: 8}
	}
	return c.devices[node]
}

func (d *spidev) isChips() bool { return d.node == d.address }

func (d *spidev) retain() { d.users++ }

// release restores the default speed at the last close. The mode and the word size stay.
func (d *spidev) release() {
	d.users--
	if d.users == 0 {
		d.speed = 0
	}
}

func (d *spidev) ioctl(c *call, request uint32, argument uint64) (int, error) {
	direction, size, number := request>>30, int(request>>16&0x3FFF), byte(request)
	settingSize := [256]uint8{spiMode: 1, spiLSBFirst: 1, spiBits: 1, spiSpeed: 4, spiMode32: 4}
	switch {
	case byte(request>>8) != spiIoctlType:
	case number == spiMessage && direction == toDriver:
		if size%spiTransferSize != 0 {
			return 0, refusal(unix.EINVAL, "SPI_IOC_MESSAGE has %d bytes, which is no multiple of %d", size, spiTransferSize)
		}
		if size == 0 && d.isChips() {
			// The kernel returns 0 here, so a program whose list of transfers overflowed the size field sees no error.
			d.rig.SPI.Report.About("empty message").ReportAs(registers.Warning, "bad-transfer",
				"SPI_IOC_MESSAGE sent nothing: it had no transfers, or more than 511")
		}
		transfers, err := fetch[spiTransfer](c, argument, size/spiTransferSize)
		if err != nil {
			return 0, err
		}
		return d.message(c, transfers)
	case size == 0 || size != int(settingSize[number]):
	case direction == fromDriver:
		return 0, c.write(argument, bytesOf(d.setting(number))[:size])
	case direction == toDriver:
		value := []uint32{0}
		if err := c.read(argument, bytesOf(value...)[:size]); err != nil {
			return 0, err
		}
		return 0, d.set(number, value[0])
	}
	return 0, refusal(unix.ENOTTY, "spidev has no ioctl 0x%08X", request)
}

func (d *spidev) setting(number byte) uint32 {
	switch number {
	case spiLSBFirst:
		return d.mode / spi.LSBFirst & 1
	case spiBits:
		return d.bits
	case spiSpeed:
		return cmp.Or(d.speed, spiDefaultSpeed)
	}
	return d.mode
}

func (d *spidev) set(number byte, value uint32) error {
	switch {
	case number == spiLSBFirst:
		d.mode = d.mode&^spi.LSBFirst | min(value, 1)*spi.LSBFirst
	case number == spiBits && value > 32:
		return refusal(unix.EINVAL, "SPI_IOC_WR_BITS_PER_WORD asks for %d bits", value)
	case number == spiBits:
		d.bits = cmp.Or(value, 8)
	case number == spiSpeed && value == 0:
		return refusal(unix.EINVAL, "SPI_IOC_WR_MAX_SPEED_HZ asks for 0 Hz")
	case number == spiSpeed:
		d.speed = value
	default:
		return d.setMode(value)
	}
	return nil
}

// setMode drops a request for more data lanes, as the kernel does, unless it contradicts itself.
func (d *spidev) setMode(mode uint32) error {
	lanes := mode & (spiTxLanes | spiRxLanes)
	if missing := mode &^ lanes &^ spiSupportedModes; missing != 0 {
		return refusal(unix.EINVAL, "SPI_IOC_WR_MODE asks for mode bits 0x%X, which the controller lacks", missing)
	}
	if bits.OnesCount32(mode&spiTxLanes) > 1 || bits.OnesCount32(mode&spiRxLanes) > 1 || lanes != 0 && mode&spiThreeWire != 0 {
		return refusal(unix.EINVAL, "SPI_IOC_WR_MODE asks for mode 0x%X, whose numbers of data lanes conflict", mode)
	}
	d.mode = mode &^ lanes
	return nil
}

func (d *spidev) transfer(reading bool, b buffer) (int, error) {
	t := spiTransfer{tx: b.address, length: uint32(min(b.length, math.MaxUint32))}
	if b.address == 0 && b.length > 0 {
		return 0, unix.EFAULT
	}
	if reading {
		t.tx, t.rx = 0, b.address
	}
	return d.message(b.memory, []spiTransfer{t})
}

// message checks all of a message and copies it in, as the kernel does, before any of it reaches the chip.
func (d *spidev) message(program memory, transfers []spiTransfer) (total int, err error) {
	total, err = messageLength(transfers)
	if err != nil {
		return 0, err
	}
	mosi := d.mosi[:]
	for _, t := range transfers {
		if err := d.validate(t); err != nil {
			return 0, err
		}
		if t.tx != 0 {
			if err := program.read(t.tx, mosi[:t.length]); err != nil {
				return 0, err
			}
			mosi = mosi[t.length:]
		}
	}
	mosi = d.mosi[:]
	for i, t := range transfers {
		settings := spi.Settings{Speed: d.speedOf(t), Mode: uint8(d.mode), Bits: d.bitsOf(t)}
		for left := int(t.length); left > 0; left -= spiBufferSize {
			out := d.idle[:min(left, spiBufferSize)]
			if t.tx != 0 {
				out, mosi = mosi[:left], mosi[left:]
			}
			d.wiring.transfer(d.node, settings, out, d.miso[:len(out)])
		}
		d.reportDefaultSpeed(t)
		d.rig.Clock.Delay(time.Duration(t.delay) * time.Microsecond)
		// cs_change ends the frame early inside a message, and on its last transfer keeps it open.
		if last := i == len(transfers)-1; last == (t.changesSelect == 0) && d.isChips() {
			d.deselect()
		}
		if t.rx != 0 && err == nil {
			err = program.write(t.rx, d.miso[:t.length])
		}
	}
	return total, err
}

// messageLength refuses a message that overflows spidev's buffer for either direction.
func messageLength(transfers []spiTransfer) (total int, err error) {
	txSpace, rxSpace := 0, 0
	for _, t := range transfers {
		total += int(t.length)
		space := (int(t.length) + spiAlignment - 1) &^ (spiAlignment - 1)
		if t.tx != 0 {
			txSpace += space
		}
		if t.rx != 0 {
			rxSpace += space
		}
	}
	space := max(txSpace, rxSpace)
	switch {
	case space <= spiBufferSize && total <= math.MaxInt32:
		return total, nil
	case total > spiBufferSize:
		return 0, refusal(unix.EMSGSIZE, "an SPI message has %d bytes, and spidev takes %d", total, spiBufferSize)
	}
	return 0, refusal(unix.EMSGSIZE, "an SPI message has %d bytes in %d transfers; on arm64 spidev rounds each up to %d bytes, which makes %d, and it takes %d",
		total, len(transfers), spiAlignment, space, spiBufferSize)
}

// validate makes the checks of the kernel's SPI core.
func (d *spidev) validate(t spiTransfer) error {
	wordBits := d.bitsOf(t)
	wordBytes := uint32(1) << bits.Len(uint(wordBits-1)/8)
	switch {
	case d.mode&spiThreeWire != 0 && t.tx != 0 && t.rx != 0:
		return &refusalError{errno: unix.EINVAL, rule: "spi-mode", format: "the port is set to use three wires, on which a transfer cannot both send and receive"}
	case wordBits > 32:
		return refusal(unix.EINVAL, "an SPI transfer asks for %d bits a word", wordBits)
	case t.length%wordBytes != 0:
		return refusal(unix.EINVAL, "an SPI transfer has %d bytes, which is no whole number of %d-bit words", t.length, wordBits)
	case t.tx != 0 && t.txLanes > 1, t.rx != 0 && t.rxLanes > 1:
		return refusal(unix.EINVAL, "an SPI transfer asks for %d data lanes, and the controller has one", max(t.txLanes, t.rxLanes))
	}
	return nil
}

func (d *spidev) bitsOf(t spiTransfer) int { return int(cmp.Or(uint32(t.bits), d.bits)) }

// usesDefaultSpeed also holds if a library has read the default and copied it into the transfer.
func (d *spidev) usesDefaultSpeed(t spiTransfer) bool {
	return cmp.Or(t.speed, d.speed, spiDefaultSpeed) == spiDefaultSpeed && d.speed == 0
}

// speedOf puts the board's limit in place of the default speed, which has a finding of its own.
func (d *spidev) speedOf(t spiTransfer) registers.Frequency {
	if d.usesDefaultSpeed(t) && d.isChips() {
		return cmp.Or(d.rig.Config.Board.SPISpeed, spiDefaultSpeed)
	}
	return registers.Frequency(cmp.Or(t.speed, d.speed, spiDefaultSpeed))
}

func (d *spidev) reportDefaultSpeed(t spiTransfer) {
	board := &d.rig.Config.Board
	if d.usesDefaultSpeed(t) && t.length > 0 && board.SPISpeed != 0 && d.isChips() && d.rig.SPI.Selected() {
		d.rig.SPI.Report.About("default speed").Reportf("link-too-fast",
			"no SPI speed was set since the device was opened, so Linux takes the device tree's limit, %v on recent Raspberry Pis; the %s takes at most %v",
			registers.Frequency(spiDefaultSpeed), board.Name, board.SPISpeed)
	}
}
