package avr

import "iter"

// code is the contents of flash. nmsim reads a few instructions in it, to learn what a .hex file has no symbols for.
type code []byte

const vectorSize = 4

// An opcode is the first word of an instruction.
type opcode uint16

// An instruction is a mask, and the bits under it, from the AVR instruction set manual.
type instruction struct{ mask, bits opcode }

var (
	jmp, rjmp      = instruction{0xFE0E, 0x940C}, instruction{0xF000, 0xC000}
	call, rcall    = instruction{0xFE0E, 0x940E}, instruction{0xF000, 0xD000}
	icall          = instruction{0xFFEF, 0x9509}
	ret, sbiw, cp  = instruction{0xFFFF, 0x9508}, instruction{0xFF00, 0x9700}, instruction{0xFC00, 0x1400}
	reti, cli      = instruction{0xFFFF, 0x9518}, instruction{0xFFFF, 0x94F8}
	lds, sts       = instruction{0xFE0F, 0x9000}, instruction{0xFE0F, 0x9200}
	ldd            = instruction{0xD200, 0x8000}
	ldi, cpi, andi = instruction{0xF000, 0xE000}, instruction{0xF000, 0x3000}, instruction{0xF000, 0x7000}
	cpc, and       = instruction{0xFC00, 0x0400}, instruction{0xFC00, 0x2000}
	skipOnIOBit    = instruction{0xFD00, 0x9900} // sbic and sbis
	skipOnBit      = instruction{0xFC08, 0xFC00} // sbrc and sbrs
	outSPL, outSPH = instruction{0xFE0F, 0xBE0D}, instruction{0xFE0F, 0xBE0E}
)

func (o opcode) is(i instruction) bool { return o&i.mask == i.bits }

// The operands, for the instructions that have them.
func (o opcode) rd() int           { return int(o >> 4 & 0x1F) }
func (o opcode) rr() int           { return int(o>>5&0x10 | o&0x0F) }
func (o opcode) upperRd() int      { return o.rd() | 0x10 }
func (o opcode) constant() int     { return int(o>>4&0xF0 | o&0x0F) }
func (o opcode) displacement() int { return int(o>>8&0x20 | o>>7&0x18 | o&7) }

// pointer is the register pair of ldd: Y or Z.
func (o opcode) pointer() int { return 30 - int(o>>2&2) }

func (o opcode) size() int {
	if o.is(jmp) || o.is(call) || o.is(lds) || o.is(sts) {
		return 4
	}
	return 2
}

const erasedWord = 0xFFFF

func (c code) at(pc int) opcode {
	if pc < 0 || pc+1 >= len(c) {
		return erasedWord
	}
	return opcode(c[pc]) | opcode(c[pc+1])<<8
}

// from gives the instructions in order of address, to the end of flash.
func (c code) from(pc int) iter.Seq2[int, opcode] {
	return func(yield func(int, opcode) bool) {
		for pc >= 0 && pc < len(c) && yield(pc, c.at(pc)) {
			pc += c.at(pc).size()
		}
	}
}

func (c code) target(pc int, absolute, relative instruction) (int, bool) {
	switch o := c.at(pc); {
	case o.is(absolute):
		return 2 * (int(o>>3&0x3E|o&1)<<16 | int(c.at(pc+2))), true
	case o.is(relative):
		return pc + 2 + 2*int(int16(o<<4)>>4), true
	}
	return 0, false
}

func (c code) jumpAt(pc int) (int, bool) { return c.target(pc, jmp, rjmp) }
func (c code) callAt(pc int) (int, bool) { return c.target(pc, call, rcall) }

// startup is what avr-libc's start-up code shows. A field is 0 if it was not found.
type startup struct {
	stackTop, variablesEnd int
	main, exit             int
	// badInterrupt is where the vectors with no handler lead.
	badInterrupt int
}

func readStartup(c code) (s startup) {
	const longest, xl, xh = 1024, 26, 27
	var loaded [32]int
	start, _ := c.jumpAt(0)
	for pc, o := range c.from(start) {
		next := pc + o.size()
		main, calls := c.callAt(pc)
		exit, exits := c.jumpAt(next)
		switch {
		case pc > start+longest:
			return s
		case o.is(ldi):
			loaded[o.upperRd()] = o.constant()
		case o.is(outSPH):
			s.stackTop |= loaded[o.rd()] << 8
		case o.is(outSPL):
			s.stackTop |= loaded[o.rd()]
		case o.is(cpi) && o.upperRd() == xl && c.at(next).is(cpc) && c.at(next).rd() == xh:
			// The loops that fill .data and .bss end when X reaches their ends.
			s.variablesEnd = max(s.variablesEnd, loaded[c.at(next).rr()]<<8|o.constant())
		case calls && exits:
			s.main, s.exit = main, exit
			// exit() turns interrupts off and jumps to _exit, where abort() ends too.
			if onward, jumps := c.jumpAt(exit + 2); jumps && c.at(exit).is(cli) {
				s.exit = onward
			}
			next += c.at(next).size()
			if target, jumps := c.jumpAt(next); jumps && target == 0 {
				s.badInterrupt = next
			}
			return s
		}
	}
	return s
}
