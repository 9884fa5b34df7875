package avr

// loopPlaces are two addresses in main().
type loopPlaces struct {
	// entry is first reached when setup() has returned.
	entry int
	// between is passed once between any two calls of loop().
	between int
}

// findLoop finds the call of loop() by its symbol. A .hex file has none, and the Arduino tools inline loop() into main(), so
// it then looks for the end of the core's main(): for (;;) { loop(); if (serialEventRun) serialEventRun(); }.
// That shows as a call of address 0, which is where a weak function lies if the sketch does not define it.
func (m *Image) findLoop() (loopPlaces, bool) {
	loop, named := m.symbols.function("loop")
	const longestTest = 24
	c, main, nullTest := m.flash, m.startup.main, 0
	for pc, o := range c.from(main) {
		callee, calls := c.callAt(pc)
		top, jumps := c.jumpAt(pc + o.size())
		switch {
		case main == 0 || o.is(ret):
			return loopPlaces{}, false
		case named && calls && callee == loop:
			return loopPlaces{pc, pc}, true
		case o.is(sbiw) && o&0xCF == 0, o.is(cp) && o.rr() == 1 && c.at(pc+2).is(cpc):
			nullTest = pc
		case !calls || !jumps || top < main || top > pc:
		case callee == 0 && pc-nullTest <= longestTest && top <= nullTest:
			return loopPlaces{top, nullTest}, true
		case callee != 0 && c.callsNull(callee):
			return loopPlaces{top, pc}, true
		}
	}
	return loopPlaces{}, false
}

// callsNull reports whether a short function calls or jumps to address 0.
func (c code) callsNull(function int) bool {
	const longest = 64
	for pc, o := range c.from(function) {
		callee, calls := c.callAt(pc)
		target, jumps := c.jumpAt(pc)
		if calls && callee == 0 || jumps && target == 0 {
			return true
		}
		if o.is(ret) || pc > function+longest {
			break
		}
	}
	return false
}
