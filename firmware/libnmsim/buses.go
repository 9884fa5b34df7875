package main

// #include "glue.h"
import "C"

import (
	"cmp"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/registers"
)

func (h *handle) register(number int64) (registers.Address, error) {
	a := registers.Address(number)
	if int64(a) != number || a >= 1<<h.Chip.Part().RegLines && bus.Find(a, registers.Read) == nil {
		return 0, fmt.Errorf("the %s has no register %#x", h.Chip.Part().Name, number)
	}
	return a, nil
}

func (h *handle) read(c call) (int64, error)     { return h.readAt(h.register(c.first)) }
func (h *handle) mmioRead(c call) (int64, error) { return h.readAt(h.mapped(c.first)) }

// readAt reads a register, unless looking up its address failed.
func (h *handle) readAt(a registers.Address, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return int64(h.Port.Read(a)), nil
}

func (h *handle) write(c call) (int64, error) {
	a, err := h.register(c.first)
	if err == nil {
		err = within("the value", c.second, math.MaxUint16)
	}
	if err == nil {
		h.writeAt(a, c)
	}
	return 0, err
}

func (h *handle) writeAt(a registers.Address, c call) {
	h.Port.Write(a, uint16(c.second))
	h.gatherComponents(c, a)
}

func (h *handle) burst(register int64, values buffer, do func(registers.Port, registers.Address, []byte)) (int64, error) {
	a, err := h.register(register)
	err = cmp.Or(err, values.check())
	if err == nil {
		do(h.Port, a, values.bytes)
	}
	return 0, err
}

func (h *handle) readBytes(c call) (int64, error) {
	return h.burst(c.first, c.out, registers.Port.ReadBytes)
}

func (h *handle) writeBytes(c call) (int64, error) {
	return h.burst(c.first, c.in, registers.Port.WriteBytes)
}

func (h *handle) broadcast(c call) (int64, error) {
	if longest := h.Chip.Part().Length; c.in.size < 1 || c.in.size > uint64(longest) {
		return 0, fmt.Errorf("a vector has 1 to %d components, not %d", longest, c.in.size)
	}
	if err := c.in.check(); err != nil {
		return 0, err
	}
	registers.Broadcast(h.Port, c.in.bytes)
	return int64(h.Chip.Status()), nil
}

// spiBuffers takes a NULL mosi as zeros, and gives a scratch buffer for a NULL miso.
func (h *handle) spiBuffers(c call) (mosi, miso []byte, err error) {
	if c.out.size > C.MAX_BYTES {
		return nil, nil, c.out.check()
	}
	mosi, miso = c.in.bytes, c.out.bytes
	if miso == nil {
		h.scratch = append(h.scratch[:0], make([]byte, c.out.size)...)
		miso = h.scratch
	}
	if mosi == nil {
		clear(miso)
		mosi = miso
	}
	return mosi, miso, nil
}

func (h *handle) spiFrame(c call) (int64, error) {
	mosi, miso, err := h.spiBuffers(c)
	if err == nil {
		h.SPI.Frame(mosi, miso)
	}
	return 0, err
}

func (h *handle) spiTransfer(c call) (int64, error) {
	mosi, miso, err := h.spiBuffers(c)
	if err == nil {
		h.SPI.Transfer(mosi, miso)
	}
	return 0, err
}

func (h *handle) spiSelect(c call) (int64, error) {
	if c.first != 0 {
		h.SPI.Select()
	} else {
		h.SPI.Deselect()
	}
	return 0, nil
}

func (h *handle) spiConfigure(c call) (int64, error) {
	err := within("the mode", c.second, 3)
	if err == nil {
		h.SPI.Apply(spi.Settings{Speed: registers.Frequency(c.first), Mode: uint8(c.second), Bits: 8})
	}
	return 0, err
}

func (h *handle) i2c(c call) (int64, error) {
	if err := cmp.Or(c.in.check(), c.out.check(), within("the address", c.first, 0x7F)); err != nil {
		return 0, err
	}
	return 0, h.I2C.Exchange(uint16(c.first), c.in.bytes, c.out.bytes)
}

func (h *handle) i2cConfigure(c call) (int64, error) {
	return 0, h.I2C.SetClock(registers.Frequency(c.first))
}

func (h *handle) mapped(address int64) (registers.Address, error) {
	return bus.MappedOn(h.Chip.Part(), uint32(address))
}

func (h *handle) mmioWrite(c call) (int64, error) {
	a, err := h.mapped(c.first)
	if err == nil {
		h.writeAt(a, c)
	}
	return 0, err
}
