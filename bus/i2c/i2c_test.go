package i2c_test

import (
	"bytes"
	"errors"
	"testing"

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
		{bus.CM1KI2C, 0x4B, 100, []byte{6}, nil, true, "unknown-module"},
		{bus.CM1KI2C, 0x4B, 100, nil, nil, true, ""},
		{bus.NeuroShield, 0x4A, 100, []byte{6}, nil, true, "unknown-module"},
	} {
		rule := ""
		r, _ := rig.New(rig.Config{Board: c.board, OnFinding: func(f registers.Finding) { rule += f.Rule }})
		got := make([]byte, len(c.want))
		err := errors.Join(r.I2C.SetSpeed(c.speed*physic.KiloHertz), r.I2C.Tx(c.address, c.sent, got))
		if !bytes.Equal(got, c.want) || errors.Is(err, i2c.ErrNoAcknowledge) != c.refused || r.I2C.Acknowledged() == c.refused || rule != c.rule {
			t.Errorf("%+v: got %X, %v and %q", c, got, err, rule)
		}
	}
}

// Each whole word written, and each word begun in a read, is one command.
func FuzzTransfers(f *testing.F) {
	f.Add([]byte{0x0D, 0, 0x10, 0}, []byte{1, 0, 9}, uint8(5))
	f.Fuzz(func(t *testing.T, a, b []byte, reading uint8) {
		r, _ := rig.New(rig.Config{Board: bus.CM1KI2C})
		words := 0
		for _, message := range [][]byte{a, b} {
			if err := r.I2C.Tx(i2c.Address, message, make([]byte, reading)); err != nil {
				t.Fatal(err)
			}
			words += (len(message)-1)/2 + (int(reading)+1)/2
		}
		if r.Chip.Commands() != uint64(words) {
			t.Fatalf("%d commands for %d words", r.Chip.Commands(), words)
		}
	})
}
