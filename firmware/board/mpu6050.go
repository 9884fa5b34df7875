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
	accelOffsets    = 0x06
	selfTestTrims   = 0x0D
	gyroOffsets     = 0x13
	rateDivider     = 0x19
	filterConfig    = 0x1A
	gyroConfig      = 0x1B
	accelConfig     = 0x1C
	fifoSources     = 0x23
	interruptConfig = 0x37
	interruptBits   = 0x3A
	accelSamples    = 0x3B
	temperature     = 0x41
	gyroSamples     = 0x43
	samplesEnd      = 0x49
	readOnlyEnd     = 0x62
	signalPathReset = 0x68
	userControl     = 0x6A
	power           = 0x6B
	standby         = 0x6C
	processorMemory = 0x6F
	fifoCount       = 0x72
	fifoData        = 0x74
	identity        = 0x75
)

// Their bits.
const (
	anyReadClears = 0x10 // in interruptConfig

	dataReady    = 0x01 // in interruptBits
	fifoOverflow = 0x10

	clearSamples = 0x01 // in userControl
	clearFIFO    = 0x04
	selfClearing = 0x0F
	fifoOn       = 0x40

	noTemperature = 0x08 // in power
	cycling       = 0x20
	asleep        = 0x40
	deviceReset   = 0x80
)

const fifoSize = 1024

// Each axis has the factory trim 16, from which the register map's formulas give its response to a self-test.
const selfTestTrim = 16

var (
	selfTestG    = 0.34 * math.Pow(0.92/0.34, (selfTestTrim-1)/30.0)
	selfTestRate = 25 * math.Pow(1.046, selfTestTrim-1)
)

// An mpu6050 samples the stimulus's motion. It has no noise, bias, filter, interrupt pin, motion
// detection, auxiliary bus or motion processor.
type mpu6050 struct {
	clock    *bus.Clock
	stimulus *Stimulus

	registers  [0x80]byte
	pointer    byte
	lastSample time.Duration
	fifo       []byte
}

func newMPU6050(clock *bus.Clock, stimulus *Stimulus) *mpu6050 {
	m := &mpu6050{clock: clock, stimulus: stimulus}
	m.reset()
	return m
}

func (m *mpu6050) reset() {
	m.registers, m.fifo = [0x80]byte{power: asleep, identity: MPU6050Address}, nil
	for axis := range 3 {
		// The accelerometer's trim has its top three bits here, above the gyroscope's.
		m.registers[selfTestTrims+axis] = selfTestTrim>>2<<5 | selfTestTrim
	}
}

// Send takes a register's number, and then values for it and those after it.
func (m *mpu6050) Send(message []byte) {
	if len(message) == 0 {
		return
	}
	m.catchUp()
	m.pointer = message[0] & 0x7F
	for _, value := range message[1:] {
		m.write(m.next(), value)
	}
}

func (m *mpu6050) write(at, value byte) {
	switch {
	case at == power && value&deviceReset != 0:
		m.reset()
	case at == userControl:
		if value&clearSamples != 0 {
			clear(m.registers[accelSamples:samplesEnd])
		}
		if value&clearFIFO != 0 {
			m.fifo = nil
		}
		m.registers[at] = value &^ selfClearing
	case at == fifoData:
		m.enqueue(value)
	case at == identity, at == signalPathReset, at >= interruptBits && at < readOnlyEnd:
	case at == processorMemory:
		// Nothing is kept, so a driver that verifies its upload learns that there is no motion processor.
	default:
		m.registers[at] = value
	}
}

// Receive reads from the register last named. A burst sees one sample, as the sensor promises.
func (m *mpu6050) Receive(message []byte) {
	m.catchUp()
	binary.BigEndian.PutUint16(m.registers[fifoCount:], uint16(len(m.fifo)))
	for i := range message {
		at := m.next()
		// An empty FIFO repeats its last byte.
		if at == fifoData && len(m.fifo) > 0 {
			m.registers[at], m.fifo = m.fifo[0], m.fifo[1:]
		}
		message[i] = m.registers[at]
		if at == interruptBits || m.registers[interruptConfig]&anyReadClears != 0 {
			m.registers[interruptBits] = 0
		}
	}
}

// next steps through the registers, except at the two that are ports to a memory.
func (m *mpu6050) next() (at byte) {
	at = m.pointer
	if at != fifoData && at != processorMemory {
		m.pointer = (at + 1) & 0x7F
	}
	return at
}

// period is the time between samples: 8 kHz with the low-pass filter off and otherwise 1 kHz, divided.
func (m *mpu6050) period() time.Duration {
	if m.registers[power]&cycling != 0 {
		return []time.Duration{800, 200, 50, 25}[m.registers[standby]>>6] * time.Millisecond
	}
	base := time.Millisecond
	if filter := m.registers[filterConfig] & 7; filter == 0 || filter == 7 {
		base /= 8
	}
	return base * (1 + time.Duration(m.registers[rateDivider]))
}

// catchUp takes the samples that are due. Asleep, the sensor keeps its last ones.
func (m *mpu6050) catchUp() {
	now, period := m.clock.Elapsed(), m.period()
	// Only the latest shows, unless they go to the FIFO. That many are enough to overflow it.
	showing := time.Duration(1)
	if m.registers[userControl]&fifoOn != 0 {
		showing = fifoSize
	}
	first := max(m.lastSample, now-showing*period).Truncate(period) + period
	for at := first; at <= now && m.registers[power]&asleep == 0; at += period {
		m.sample(at)
	}
	m.lastSample = now
}

func (m *mpu6050) sample(at time.Duration) {
	// The accelerometer is never faster than 1 kHz.
	g, rate := m.stimulus.motionAt(at.Truncate(time.Millisecond)).Acceleration, m.stimulus.motionAt(at).Rotation
	accelRange, gyroRange := m.registers[accelConfig]>>3&3, m.registers[gyroConfig]>>3&3
	for axis := range 3 {
		if m.registers[accelConfig]&(0x80>>axis) != 0 {
			g[axis] += selfTestG
		}
		if m.registers[gyroConfig]&(0x80>>axis) != 0 {
			rate[axis] += selfTestRate * []float64{1, -1, 1}[axis]
		}
		// The offsets count in the units of the ranges ±16 g and ±1000°/s. The accelerometer's lowest bit is reserved.
		if m.registers[standby]&(0x20>>axis) == 0 {
			m.setWord(accelSamples+2*axis, (16384*g[axis]+8*float64(m.word(accelOffsets+2*axis)&^1))/math.Exp2(float64(accelRange)))
		}
		if m.registers[standby]&(0x04>>axis) == 0 {
			offset := 4 * float64(m.word(gyroOffsets+2*axis)) / math.Exp2(float64(gyroRange))
			m.setWord(gyroSamples+2*axis, rate[axis]*[]float64{131, 65.5, 32.8, 16.4}[gyroRange]+offset)
		}
	}
	if m.registers[power]&noTemperature == 0 {
		const roomTemperature = 25
		m.setWord(temperature, (roomTemperature-36.53)*340)
	}
	m.registers[interruptBits] |= dataReady
	if m.registers[userControl]&fifoOn == 0 {
		return
	}
	// These are the bits that send each word to the FIFO, in the order of their registers.
	for word, source := range []byte{0x08, 0x08, 0x08, 0x80, 0x40, 0x20, 0x10} {
		if m.registers[fifoSources]&source != 0 {
			m.enqueue(m.registers[accelSamples+2*word:][:2]...)
		}
	}
}

// enqueue adds to the FIFO, which loses its oldest bytes when it is full.
func (m *mpu6050) enqueue(data ...byte) {
	m.fifo = append(m.fifo, data...)
	if len(m.fifo) > fifoSize {
		m.fifo = m.fifo[len(m.fifo)-fifoSize:]
		m.registers[interruptBits] |= fifoOverflow
	}
}

func (m *mpu6050) word(at int) int16 { return int16(binary.BigEndian.Uint16(m.registers[at:])) }

func (m *mpu6050) setWord(at int, value float64) {
	binary.BigEndian.PutUint16(m.registers[at:], uint16(int16(max(math.MinInt16, min(math.Round(value), math.MaxInt16)))))
}
