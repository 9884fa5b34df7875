package board

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/nmsim/nmsim/bus"
)

// MPU6050Address is where a NeuroShield's inertial sensor answers on I2C.
const MPU6050Address = 0x68

// The registers that do something, as InvenSense's register map (RM-MPU-6000A) numbers them. The
// offsets are from its application note on them. Every other register only keeps what is written.
const (
	accelOffsets  = 0x06
	gyroOffsets   = 0x13
	rateDivider   = 0x19
	filterConfig  = 0x1A
	gyroConfig    = 0x1B
	accelConfig   = 0x1C
	interruptBits = 0x3A
	accelSamples  = 0x3B
	temperature   = 0x41
	gyroSamples   = 0x43
	samplesEnd    = 0x49
	power         = 0x6B
	identity      = 0x75

	dataReady   = 0x01 // in interruptBits
	asleep      = 0x40 // in power
	deviceReset = 0x80 // in power
)

// An mpu6050 samples the stimulus's motion. It has no noise, filter, FIFO, interrupt pin or motion processor.
type mpu6050 struct {
	clock    *bus.Clock
	stimulus *Stimulus

	registers  [0x80]byte
	pointer    byte
	lastSample time.Duration
}

func newMPU6050(clock *bus.Clock, stimulus *Stimulus) *mpu6050 {
	m := &mpu6050{clock: clock, stimulus: stimulus}
	m.reset()
	return m
}

func (m *mpu6050) reset() {
	m.registers = [0x80]byte{power: asleep, identity: MPU6050Address}
}

// Send takes a register's number, and then values for it and those after it.
func (m *mpu6050) Send(message []byte) {
	if len(message) == 0 {
		return
	}
	m.sample()
	m.pointer = message[0] & 0x7F
	for _, value := range message[1:] {
		switch at := m.next(); {
		case at == power && value&deviceReset != 0:
			m.reset()
		case at != identity && (at < interruptBits || at >= samplesEnd):
			m.registers[at] = value
		}
	}
}

// Receive reads from the register last named. A burst sees one sample, as the sensor promises.
func (m *mpu6050) Receive(message []byte) {
	m.sample()
	for i := range message {
		at := m.next()
		message[i] = m.registers[at]
		if at == interruptBits {
			m.registers[at] = 0
		}
	}
}

func (m *mpu6050) next() (at byte) {
	at, m.pointer = m.pointer, (m.pointer+1)&0x7F
	return at
}

// period is the time between samples: 8 kHz with the low-pass filter off and otherwise 1 kHz, divided.
func (m *mpu6050) period() time.Duration {
	base := time.Millisecond
	if filter := m.registers[filterConfig] & 7; filter == 0 || filter == 7 {
		base /= 8
	}
	return base * (1 + time.Duration(m.registers[rateDivider]))
}

// sample brings the sample registers up to date. Asleep, the sensor keeps its last ones.
func (m *mpu6050) sample() {
	latest := m.clock.Elapsed().Truncate(m.period())
	if latest <= m.lastSample {
		return
	}
	m.lastSample = latest
	if m.registers[power]&asleep != 0 {
		return
	}
	motion := m.stimulus.motionAt(latest)
	for axis := range 3 {
		// The offsets count in the units of the ranges ±16 g and ±1000°/s. The accelerometer's lowest bit is reserved.
		g := motion.Acceleration[axis] + float64(m.word(accelOffsets+2*axis)&^1)/2048
		rate := motion.Rotation[axis] + float64(m.word(gyroOffsets+2*axis))/32.8
		m.setWord(accelSamples+2*axis, g*[]float64{16384, 8192, 4096, 2048}[m.registers[accelConfig]>>3&3])
		m.setWord(gyroSamples+2*axis, rate*[]float64{131, 65.5, 32.8, 16.4}[m.registers[gyroConfig]>>3&3])
	}
	const roomTemperature = 25
	m.setWord(temperature, (roomTemperature-36.53)*340)
	m.registers[interruptBits] |= dataReady
}

func (m *mpu6050) word(at int) int16 { return int16(binary.BigEndian.Uint16(m.registers[at:])) }

func (m *mpu6050) setWord(at int, value float64) {
	binary.BigEndian.PutUint16(m.registers[at:], uint16(int16(max(math.MinInt16, min(math.Round(value), math.MaxInt16)))))
}
