package capture

import (
	"fmt"
	"math/bits"
	"regexp"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

// A guess is made from the start of a capture with few channels.
const guessedChannels, guessedSamples = 16, 1 << 15

// A guesser tries channels in each role, for a capture whose names say nothing.
type guesser struct {
	names   []string
	samples []vcd.Sample
	active  []int // the channels that change
}

// guessMapping returns the --map under which a capture's start holds traffic for the chip, or "". It uses the source up.
func guessMapping(source samples.Source) string {
	var g guesser
	variables := source.Declared().Variables
	if len(variables) > guessedChannels {
		return ""
	}
	for i := range variables {
		source.Bind(&variables[i], i, 1<<i)
		g.names = append(g.names, variables[i].Name)
	}
	var changed uint32
	for sample, more := source.Next(); more && len(g.samples) < guessedSamples; sample, more = source.Next() {
		g.samples = append(g.samples, sample)
		changed |= sample.High ^ g.samples[0].High
	}
	for ; changed != 0; changed &= changed - 1 {
		g.active = append(g.active, bits.TrailingZeros32(changed))
	}
	mapping, best := "", 0
	for _, clock := range g.active {
		for _, other := range g.active {
			if count := g.i2cMessages(clock, other); count > best {
				mapping, best = fmt.Sprintf("SCL=%s,SDA=%s", g.names[clock], g.names[other]), count
			}
			if mosi, miso, count := g.spiFrames(clock, other); count > best {
				mapping, best = fmt.Sprintf("CS=%s,SCK=%s,MOSI=%s", g.names[other], g.names[clock], g.names[mosi]), count
				if miso >= 0 {
					mapping += ",MISO=" + g.names[miso]
				}
			}
		}
	}
	if needsQuotes.MatchString(mapping) {
		return "'" + strings.ReplaceAll(mapping, "'", `'\''`) + "'"
	}
	return mapping
}

// needsQuotes keeps a file's names text when the suggestion is pasted into a shell.
var needsQuotes = regexp.MustCompile(`[^\w=,./+-]`)

// i2cMessages counts those that the chip's address begins.
func (g *guesser) i2cMessages(scl, sda int) (count int) {
	decoder := i2c.Decoder{OnMessage: func(m *i2c.Decoded) {
		if len(m.Bytes) > 1 && m.Bytes[0]>>1 == i2c.Address && m.SpareBits == 0 {
			count++
		}
	}}
	var before bus.Levels
	for i, s := range g.samples {
		now := bus.Levels{Lines: bus.Pins(0).With(bus.SCL, s.High>>scl&1 != 0).With(bus.SDA, s.High>>sda&1 != 0)}
		if i > 0 {
			decoder.Step(before, now)
		}
		before = now
	}
	return count
}

// spiFrames finds the channel that carries most headers. MISO is then the one that is low in headers, and moves in most reads.
func (g *guesser) spiFrames(sck, cs int) (mosi, miso, count int) {
	const headerBits = 8 * spi.HeaderBytes
	var frames [][]uint32 // all channels at each rising edge
	var open []uint32
	for i := 1; i < len(g.samples); i++ {
		before, now := g.samples[i-1].High, g.samples[i].High
		if now>>cs&1 != 0 {
			if len(open) > headerBits {
				frames = append(frames, open)
			}
			open = nil
		} else if (now&^before)>>sck&1 != 0 {
			open = append(open, now)
		}
	}
	miso = -1
	for _, channel := range g.active {
		var headers, mostReplies int
		var replies [guessedChannels]int
		for _, frame := range frames {
			var header [spi.HeaderBytes]byte
			var inHeader, inWords uint32
			for i, word := range frame[:headerBits] {
				header[i/8], inHeader = header[i/8]<<1|byte(word>>channel&1), inHeader|word
			}
			if !spi.BeginsFrame(header[:]) {
				continue
			}
			headers++
			if op, _ := spi.Access(header[:]); op == registers.Read {
				for _, word := range frame[headerBits:] {
					inWords |= word
				}
			}
			for _, other := range g.active {
				replies[other] += int((inWords &^ inHeader) >> other & 1)
			}
		}
		if headers <= count {
			continue
		}
		mosi, miso, count = channel, -1, headers
		for other, n := range replies {
			if n > mostReplies {
				miso, mostReplies = other, n
			}
		}
	}
	return mosi, miso, count
}
