package i2c_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3/physic"
)

func TestTransfers(t *testing.T) {
	for _, c := range []struct {
		board      bus.Board
		address    uint16
		speed      physic.Frequency
		sent, want []byte
		refused    bool
		rule       string
	}{
		{bus.CM1KI2C, 0x4A, 400, []byte{7, 0x12, 0x34}, []byte{0x12, 0x34}, false, ""},
		{bus.CM1KI2C, 0x4A, 100, []byte{7, 0x12}, []byte{0x40, 0}, false, "i2c-cut"},
		{bus.CM1KI2C, 0x4A, 100, []byte{7}, []byte{0x40}, false, "i2c-cut"},
		{bus.CM1KI2C, 0x4A, 1000, []byte{6}, []byte{0, 2}, false, "link-too-fast"},
		{bus.CM1KI2C, 0x4B, 100, []byte{6}, nil, true, ""},
		{bus.CM1KI2C, 0x4B, 100, nil, nil, true, ""},
		{bus.NeuroShield, 0x4A, 100, []byte{6}, nil, true, "unknown-module"},
	} {
		rule := ""
		r, _ := rig.New(rig.Config{Board: c.board, OnFinding: func(f registers.Finding) { rule += f.Rule }})
		got := make([]byte, len(c.want))
		err := errors.Join(r.I2C.SetSpeed(c.speed*physic.KiloHertz), r.I2C.Tx(c.address, c.sent, got))
		if !bytes.Equal(got, c.want) || errors.Is(err, i2c.ErrNoAcknowledge) != c.refused || rule != c.rule {
			t.Errorf("%+v: got %X, %v and %q", c, got, err, rule)
		}
	}
}

// A write is a start, four bytes with an acknowledge each, and a stop: 38 bits at 100 kHz.
func TestWriteTakesItsBitsTime(t *testing.T) {
	r, _ := rig.New(rig.Config{Board: bus.CM1KI2C})
	i2c.NewMaster(r.I2C).Write(registers.MINIF, 3)
	if got := r.Clock.LinkTime(); got != 380*time.Microsecond {
		t.Errorf("got %v", got)
	}
}

func rules(r *rig.Rig) (found []string) {
	for _, f := range r.Checker.Findings() {
		found = append(found, f.Rule)
	}
	return found
}

func TestScansDrawNoFinding(t *testing.T) {
	for _, board := range bus.Boards() {
		r, _ := rig.New(rig.Config{Board: board})
		scan := func() {
			for _, probe := range [][]byte{nil, {0}} {
				for address := range uint16(0x78) {
					if found := r.I2C.Tx(address, nil, probe) == nil; found != (address == i2c.Address && board.Part == registers.CM1K || address == 0x68 && board.HasMPU6050) {
						t.Errorf("%s: found %v at 0x%X", board.Name, found, address)
					}
				}
			}
		}
		scan()
		if r.Chip.Commands() != 0 {
			t.Errorf("%s: a scan made %d commands", board.Name, r.Chip.Commands())
		}
		if board.Part == registers.CM1K {
			i2c.NewMaster(r.I2C).Read(registers.MINIF)
			scan()
		}
		if found := rules(r); found != nil {
			t.Errorf("%s: %v", board.Name, found)
		}
	}
}

func TestEachRegisterHasItsOwnFindingAndOtherAddressesNone(t *testing.T) {
	r, _ := rig.New(rig.Config{Board: bus.CM1KI2C})
	for range 2 {
		_ = r.I2C.Tx(0x25, []byte{6}, nil)
		_ = r.I2C.Tx(0x26, nil, make([]byte, 2))
		_ = r.I2C.Tx(i2c.Address, []byte{6, 0}, nil)
		_ = r.I2C.Tx(i2c.Address, []byte{7, 0}, nil)
		_ = r.I2C.Tx(i2c.Address, []byte{7}, make([]byte, 1))
	}
	if found := rules(r); !slices.Equal(found, []string{"i2c-cut", "i2c-cut", "i2c-cut"}) {
		t.Error(found)
	}
}

func TestBusRefusesWhatLinuxDoes(t *testing.T) {
	r, _ := rig.New(rig.Config{Board: bus.CM1KI2C})
	for i, err := range []error{
		r.I2C.SetSpeed(400 * physic.Hertz),
		r.I2C.SetSpeed(101 * physic.MegaHertz),
		r.I2C.Tx(0x94, []byte{6}, nil),
		r.I2C.Tx(i2c.Address, []byte{6}, make([]byte, 8194)),
		errors.Join(r.I2C.Close(), r.I2C.Tx(i2c.Address, []byte{6}, nil)),
		r.I2C.Close(),
	} {
		if err == nil {
			t.Errorf("call %d succeeded", i)
		}
	}
	if found := rules(r); r.Frames() != 0 || !slices.Equal(found, slices.Repeat([]string{"bad-transfer"}, 3)) {
		t.Errorf("%d frames, and %v", r.Frames(), found)
	}
	r.I2C.Reopen()
	if err := r.I2C.Tx(i2c.Address, []byte{6}, nil); err != nil {
		t.Error(err)
	}
}

// Once a register is named, each whole word written, and each word begun in a read, is one command.
func FuzzTransfers(f *testing.F) {
	f.Add([]byte{0x0D, 0, 0x10, 0}, []byte{1, 0, 9}, uint8(5))
	f.Fuzz(func(t *testing.T, a, b []byte, reading uint8) {
		r, _ := rig.New(rig.Config{Board: bus.CM1KI2C})
		_ = r.I2C.Send(i2c.Address, []byte{6})
		words := 0
		for _, message := range [][]byte{a, b} {
			if err := r.I2C.Exchange(i2c.Address, message, make([]byte, reading)); err != nil {
				t.Fatal(err)
			}
			words += (len(message)-1)/2 + (int(reading)+1)/2
		}
		if r.Chip.Commands() != uint64(words) {
			t.Fatalf("%d commands for %d words", r.Chip.Commands(), words)
		}
	})
}

func TestOnlyAScanCountsAsReachingTheChipWithNoCommand(t *testing.T) {
	for _, addresses := range [][]uint16{{i2c.Address}, {0x20}, {0x20, i2c.Address}} {
		r, _ := rig.New(rig.Config{Board: bus.CM1KI2C})
		for _, address := range addresses {
			_ = r.I2C.Send(address, nil)
		}
		r.Finish()
		if passed := len(r.Checker.Findings()) == 0; passed != (len(addresses) == 2) {
			t.Errorf("probing %X: %v", addresses, r.Checker.Findings())
		}
	}
}
