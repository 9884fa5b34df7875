package board_test

import (
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

type host struct{ *rig.Rig }

func (h host) set(drive board.Drive, pins ...board.Pin) {
	for _, p := range pins {
		h.IO.SetPin(p, drive)
	}
}

func (h host) send(data ...byte) []byte {
	h.IO.Transfer(spi.Settings{Speed: 2 * registers.MHz, Bits: 8}, data, data)
	return data
}

func (h host) readMINIF() []byte { return h.send(1, 1, 0, 0, byte(registers.MINIF), 0, 0, 1, 0, 0)[8:] }

func (h host) selecting(p board.Pin, transfer func()) {
	h.set(board.High, p)
	h.set(board.Low, p)
	transfer()
	h.set(board.High, p)
}

func TestSelects(t *testing.T) {
	useOther := func(h host) { h.selecting(9, func() { h.send(0x40, 0) }) }
	useChip := func(h host) { h.selecting(7, func() { h.readMINIF() }) }
	withLow := func(h host, p board.Pin) { h.selecting(p, func() { useChip(h) }) }
	for _, c := range []struct {
		name string
		run  func(h host)
		want []string
	}{
		{"two devices in turn", func(h host) { useOther(h); useChip(h); useOther(h) }, nil},
		{"an LED that is low", func(h host) { withLow(h, 13) }, nil},
		{"dummy clocks", func(h host) { h.set(board.High, 7); h.send(0xFF, 0xFF); useChip(h) }, nil},
		{"a known select is low too", func(h host) { useOther(h); withLow(h, 9) }, []string{"two-selects"}},
		{"it proves to be one later", func(h host) { withLow(h, 9); useOther(h) }, []string{"two-selects"}},
		{"the select is an input", func(h host) { h.readMINIF() }, []string{"select-not-output"}},
		{"the select stays high", func(h host) { h.set(board.High, 7); h.readMINIF() }, []string{"spi-unselected"}},
		{"no begin", func(h host) { h.IO.NotBegun("SPI") }, []string{"bus-not-begun"}},
		{"a frame that --for cuts", func(h host) { h.set(board.Low, 7); h.send(1, 1, 0); h.IO.Stop() }, nil},
	} {
		h := host{newRig(t, rig.Config{}, "")}
		useChip(h)
		h.set(board.Input, 7)
		c.run(h)
		h.FinishProgram()
		var got []string
		for _, finding := range h.Checker.Findings() {
			got = append(got, finding.Rule)
		}
		expect(t, c.name, got, c.want...)
	}
}

// An inverter answers with the complement of each byte.
type inverter struct{ deselects int }

func (d *inverter) Deselect() { d.deselects++ }

func (d *inverter) Transfer(mosi, miso []byte) {
	for i, b := range mosi {
		miso[i] = ^b
	}
}

func TestEachSelectReachesItsDevice(t *testing.T) {
	h, device := host{newRig(t, rig.Config{}, "")}, new(inverter)
	h.IO.AttachSPI(6, "the inverter", device)
	h.selecting(6, func() { expect(t, "the device", h.send(1, 2), 0xFE, 0xFD) })
	h.selecting(7, func() { expect(t, "the chip", h.readMINIF(), 0, 2) })
	h.selecting(9, func() { expect(t, "nothing", h.send(1), 0xFF) })
	expect(t, "deselects", []int{device.deselects}, 1)
	expect(t, "the counts", h.IO.Others(), board.Other{Name: "the inverter", Bytes: 2}, board.Other{Name: "SPI on pin 9", Bytes: 1})
}

func TestTwoPinsResetABrainCard(t *testing.T) {
	h := host{newRig(t, rig.Config{Board: bus.BrainCard}, "")}
	h.Chip.Write(registers.MINIF, 9)
	h.selecting(8, func() {})
	h.selecting(10, func() { expect(t, "after one pin", h.readMINIF(), 0, 9) })
	h.selecting(8, func() { h.selecting(10, func() {}) })
	h.selecting(10, func() { expect(t, "after both", h.readMINIF(), 0, 2) })
}

func TestLimit(t *testing.T) {
	r := newRig(t, rig.Config{Limit: time.Second}, "")
	r.Clock.Delay(time.Second - 1)
	early := r.IO.TimeIsUp()
	r.Clock.Delay(1)
	expect(t, "time is up", []bool{early, r.IO.TimeIsUp()}, false, true)
}

func TestSelectIsJudgedAsItWasForTheFrame(t *testing.T) {
	h := host{newRig(t, rig.Config{}, "")}
	h.readMINIF()
	h.set(board.High, 7)
	h.Finish()
	if got := h.Checker.Findings()[0].Rule; got != "select-not-output" {
		t.Error(got)
	}
}
