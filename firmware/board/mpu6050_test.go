package board_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

type sensor struct {
	*testing.T
	*rig.Rig
}

// newSensor makes the bus so fast that only delays take time.
func newSensor(t *testing.T, stimulus string) sensor {
	s := sensor{t, newRig(t, rig.Config{}, stimulus)}
	_ = s.I2C.SetClock(1000 * registers.MHz)
	return s
}

func (s sensor) write(message ...byte) { _ = s.I2C.Exchange(board.MPU6050Address, message, nil) }

func (s sensor) read(register byte, count int) []byte {
	data := make([]byte, count)
	_ = s.I2C.Exchange(board.MPU6050Address, []byte{register}, data)
	return data
}

func (s sensor) words(register byte, count int) []int16 {
	words := make([]int16, count)
	_, _ = binary.Decode(s.read(register, 2*count), binary.BigEndian, words)
	return words
}

func (s sensor) sample() []int16 {
	s.Clock.Delay(time.Millisecond)
	return s.words(0x3B, 7)
}

func expect[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestSensorPower(t *testing.T) {
	s := newSensor(t, "t,ax,ay\n1,1,1\n")
	s.write(0x75, 0)
	expect(t, "identity", s.read(0x75, 1), 0x68)
	expect(t, "asleep", s.sample(), 0, 0, 0, 0, 0, 0, 0)
	s.write(0x6B, 0)
	expect(t, "at rest", s.sample(), 0, 0, 16384, -3920, 0, 0, 0)
	s.write(0x6C, 0x20)
	s.Clock.Delay(time.Second)
	expect(t, "x in standby", s.sample()[:2], 0, 16384)
	s.write(0x6A, 0x0F)
	expect(t, "reset bits", s.read(0x6A, 1), 0)
	expect(t, "cleared samples", s.words(0x3B, 3), 0, 0, 0)
	s.write(0x6B, 0x80)
	expect(t, "after a reset", s.read(0x6B, 2), 0x40, 0)
	if newRig(t, rig.Config{Board: bus.BrainCard}, "").I2C.Acknowledges(board.MPU6050Address) {
		t.Error("a BrainCard has the sensor")
	}
}

func TestSensorRangesAndOffsets(t *testing.T) {
	s := newSensor(t, "t,ax,ay,gx,gy\n0,-0.5,3,100,-300\n")
	s.write(0x6B, 0)
	expect(t, "the least ranges", s.sample(), -8192, 32767, 16384, -3920, 13100, -32768, 0)
	s.write(0x1B, 0x10, 0x10)
	expect(t, "8 g and 1000°/s", s.sample(), -2048, 12288, 4096, -3920, 3280, -9840, 0)
	// In these ranges the makers' sketches cancel a reading with minus half of it, and minus all of it.
	s.write(0x06, 0x04, 0x01, 0xE8, 0x00, 0xF8, 0x00)
	s.write(0x13, 0xF3, 0x30, 0x26, 0x70)
	expect(t, "with offsets", s.sample(), 0, 0, 0, -3920, 0, 0, 0)
}

func TestSensorPassesItsSelfTest(t *testing.T) {
	s := newSensor(t, "")
	s.write(0x6B, 0)
	s.write(0x1B, 0x00, 0x10)
	off := s.sample()
	s.write(0x1B, 0xE0, 0xF0)
	on, trims := s.sample(), s.read(0x0D, 4)
	for axis, sign := range []float64{1, -1, 1} {
		accelTrim, gyroTrim := float64(trims[axis]>>5<<2|trims[3]>>(4-2*axis)&3), float64(trims[axis]&0x1F)
		for word, want := range map[int]float64{
			axis:     4096 * 0.34 * math.Pow(0.92/0.34, (accelTrim-1)/30),
			4 + axis: sign * 25 * 131 * math.Pow(1.046, gyroTrim-1),
		} {
			if got := float64(on[word] - off[word]); math.Abs(got-want) > 1 {
				t.Errorf("word %d responds with %v, and its trim gives %v", word, got, want)
			}
		}
	}
}

func TestSensorDataReady(t *testing.T) {
	for name, setUp := range map[string][][]byte{"divided": {{0x19, 49, 1}, {0x6B, 0}}, "cycling": {{0x6B, 0x20, 0x80}}} {
		s := newSensor(t, "")
		for _, message := range setUp {
			s.write(message...)
		}
		var ready []int
		for ms := 1; ms <= 120; ms++ {
			s.Clock.Delay(time.Millisecond)
			if s.read(0x3A, 1)[0] == 1 {
				ready = append(ready, ms)
			}
		}
		expect(t, name, ready, 50, 100)
		s.write(0x37, 0x10)
		s.Clock.Delay(time.Second)
		expect(t, "cleared by any read", append(s.read(0x75, 1), s.read(0x3A, 1)...), 0x68, 0)
	}
}

func TestSensorFIFO(t *testing.T) {
	s := newSensor(t, "t,ax,gz\n0,1,1\n0.015,-1,2\n")
	s.write(0x19, 9, 1)
	s.write(0x23, 0x18)
	s.write(0x6A, 0x40, 0)
	s.Clock.Delay(25 * time.Millisecond)
	expect(t, "count", s.words(0x72, 1), 16)
	expect(t, "samples, and then the last byte", s.words(0x74, 9), 16384, 0, 16384, 131, -16384, 0, 16384, 262, 0x0606)
	s.Clock.Delay(time.Hour)
	expect(t, "overflow", s.read(0x3A, 1), 0x11)
	expect(t, "full", s.words(0x72, 1), 1024)
	s.write(0x6A, 0x04)
	s.write(0x6F, 1, 2, 3, 4, 5, 6, 7, 8)
	expect(t, "the motion processor's memory", s.read(0x6F, 8), make([]byte, 8)...)
	expect(t, "emptied", s.words(0x72, 1), 0)
}
