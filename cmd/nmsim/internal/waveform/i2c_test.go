package waveform_test

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/waveform"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

func TestReadInSeveralCallsIsDrawnAsOneMessage(t *testing.T) {
	draw := func(read func(*i2c.Slave)) string {
		var vcd bytes.Buffer
		r, _ := rig.New(rig.Config{Via: rig.I2C})
		r.Clock.Set(0) // As under a CPU, the messages' own bits take no time.
		out, probe := bufio.NewWriter(&vcd), waveform.AttachSerial(r, waveform.Options{}, true)
		probe.WriteVCD(out, false)
		_ = r.I2C.Send(i2c.Address, []byte{byte(registers.MINIF)})
		read(r.I2C.Slave)
		if err := probe.Finish(); err != nil || out.Flush() != nil {
			t.Fatal(err)
		}
		return vcd.String()
	}
	inTwo := func(joint i2c.Joint) string {
		return draw(func(s *i2c.Slave) {
			_ = s.Receive(i2c.Address, make([]byte, 2))
			s.Join(joint)
			_ = s.Receive(i2c.Address, make([]byte, 2))
		})
	}
	whole := draw(func(s *i2c.Slave) { _ = s.Receive(i2c.Address, make([]byte, 4)) })
	if inTwo(i2c.SameMessage) != whole || inTwo(i2c.AfterStop) == whole || inTwo(i2c.RepeatedStart) == inTwo(i2c.AfterStop) {
		t.Error("the joints are not drawn as they were given")
	}
}
