package main

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/registers"
)

func (h *handle) register(reg C.int32_t) (registers.Address, error) {
	a := registers.Address(reg)
	if C.int32_t(a) != reg || a >= 1<<h.Chip.Part().RegLines && registers.Find(a, registers.Read) == nil {
		return 0, fmt.Errorf("the %s has no register %#x", h.Chip.Part().Name, reg)
	}
	return a, nil
}

//export nmsim_read
func nmsim_read(chip C.nmsim_chip, reg C.int32_t) C.int32_t {
	return call(chip, func(h *handle) (int, error) {
		a, err := h.register(reg)
		if err != nil {
			return 0, err
		}
		return int(h.Port.Read(a)), nil
	})
}

//export nmsim_write
func nmsim_write(chip C.nmsim_chip, reg, value C.int32_t) C.int32_t {
	return act(chip, func(h *handle) error {
		a, err := h.register(reg)
		if err = errors.Join(err, within("the value", value, math.MaxUint16)); err == nil {
			h.Port.Write(a, uint16(value))
		}
		return err
	})
}

func burst(chip C.nmsim_chip, reg C.int32_t, start *C.uint8_t, count C.size_t, do func(registers.Port, registers.Address, []byte)) C.int32_t {
	return act(chip, func(h *handle) error {
		a, err := h.register(reg)
		values, badBuffer := bytesAt(start, count)
		if err = errors.Join(err, badBuffer); err == nil {
			do(h.Port, a, values)
		}
		return err
	})
}

//export nmsim_read_bytes
func nmsim_read_bytes(chip C.nmsim_chip, reg C.int32_t, into *C.uint8_t, count C.size_t) C.int32_t {
	return burst(chip, reg, into, count, registers.Port.ReadBytes)
}

//export nmsim_write_bytes
func nmsim_write_bytes(chip C.nmsim_chip, reg C.int32_t, values *C.const_byte, count C.size_t) C.int32_t {
	return burst(chip, reg, values, count, registers.Port.WriteBytes)
}

//export nmsim_broadcast
func nmsim_broadcast(chip C.nmsim_chip, vector *C.const_byte, length C.size_t) C.int32_t {
	return call(chip, func(h *handle) (int, error) {
		if longest := h.Chip.Part().Length; length < 1 || length > C.size_t(longest) {
			return 0, fmt.Errorf("a vector has 1 to %d components, not %d", longest, length)
		}
		components, err := bytesAt(vector, length)
		return int(h.Chip.Broadcast(components)), err
	})
}

// spiBuffers stands zeros in for a NULL mosi, and a scratch buffer for a NULL miso.
func (h *handle) spiBuffers(mosi *C.const_byte, miso *C.uint8_t, count C.size_t) (out, in []byte, err error) {
	if in, err = bytesAt(miso, count); miso == nil && count <= maxBytes {
		h.scratch = append(h.scratch[:0], make([]byte, count)...)
		in, err = h.scratch, nil
	}
	if err != nil || mosi == nil {
		clear(in)
		return in, in, err
	}
	out, err = bytesAt(mosi, count)
	return out, in, err
}

//export nmsim_spi
func nmsim_spi(chip C.nmsim_chip, mosi *C.const_byte, miso *C.uint8_t, count C.size_t) C.int32_t {
	return act(chip, func(h *handle) error {
		out, in, err := h.spiBuffers(mosi, miso, count)
		if err == nil {
			h.SPI.Frame(out, in)
		}
		return err
	})
}

//export nmsim_spi_transfer
func nmsim_spi_transfer(chip C.nmsim_chip, mosi *C.const_byte, miso *C.uint8_t, count C.size_t) C.int32_t {
	return act(chip, func(h *handle) error {
		out, in, err := h.spiBuffers(mosi, miso, count)
		if err == nil {
			h.SPI.Transfer(out, in)
		}
		return err
	})
}

//export nmsim_spi_select
func nmsim_spi_select(chip C.nmsim_chip, selected C.int32_t) C.int32_t {
	return act(chip, func(h *handle) error {
		if selected != 0 {
			h.SPI.Select()
		} else {
			h.SPI.Deselect()
		}
		return nil
	})
}

//export nmsim_spi_configure
func nmsim_spi_configure(chip C.nmsim_chip, hertz C.uint32_t, mode C.int32_t) C.int32_t {
	return act(chip, func(h *handle) error {
		err := within("the mode", mode, 3)
		if err == nil {
			h.SPI.ConfigureAsLinux(registers.Frequency(hertz), uint8(mode), 8)
		}
		return err
	})
}

//export nmsim_i2c
func nmsim_i2c(chip C.nmsim_chip, address C.int32_t, sent *C.const_byte, send C.size_t, received *C.uint8_t, receive C.size_t) C.int32_t {
	return act(chip, func(h *handle) error {
		out, badOut := bytesAt(sent, send)
		in, badIn := bytesAt(received, receive)
		if err := errors.Join(badOut, badIn, within("the address", address, 0x7F)); err != nil {
			return err
		}
		return h.I2C.Exchange(uint16(address), out, in)
	})
}

//export nmsim_i2c_configure
func nmsim_i2c_configure(chip C.nmsim_chip, hertz C.uint32_t) C.int32_t {
	return act(chip, func(h *handle) error { return h.I2C.SetClock(registers.Frequency(hertz)) })
}

func (h *handle) mapped(address C.uint32_t) (registers.Address, error) {
	a, ok := bus.Mapped(uint32(address))
	if !ok || h.Chip.Part() != registers.Curie {
		return 0, fmt.Errorf("the %s has no register at memory address 0x%08X", h.Chip.Part().Name, address)
	}
	return a, nil
}

//export nmsim_mmio_read
func nmsim_mmio_read(chip C.nmsim_chip, address C.uint32_t) C.int32_t {
	return call(chip, func(h *handle) (int, error) {
		a, err := h.mapped(address)
		if err != nil {
			return 0, err
		}
		return int(h.Port.Read(a)), nil
	})
}

//export nmsim_mmio_write
func nmsim_mmio_write(chip C.nmsim_chip, address, value C.uint32_t) C.int32_t {
	return act(chip, func(h *handle) error {
		a, err := h.mapped(address)
		if err == nil {
			h.Port.Write(a, uint16(value))
		}
		return err
	})
}

//export nmsim_pins
func nmsim_pins(chip C.nmsim_chip, levels C.int32_t) C.int32_t {
	return with(chip, func(h *handle) (C.int32_t, error) {
		h.Pins.Step(bus.Pins(levels))
		return C.int32_t(h.Pins.Outputs()), nil
	})
}
