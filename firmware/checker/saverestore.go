package checker

import (
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A walk is one pass along the chain in Save/Restore mode. It ends at a RESETCHAIN, or with the mode.
type walk struct {
	fromStart bool // it began with a RESETCHAIN
	sawEnd    bool // a Read CAT has gone past the end of the chain
	wrote     bool
	isRegular bool // records and bare Read CATs have not alternated
	// first is the walk's first record, and current the one that no CAT has ended yet.
	first, current record
	lastRead       fieldSet     // by the last record that ended
	ended          int          // records
	endedBy        registers.Op // the last one
	restored       int          // records that were written with their components
	// miscounted is a Read NCOUNT at the first neuron, which gave miscount.
	miscounted *moment
	miscount   int
	// As they stood after the last command.
	pointer, committed int
}

// A record is the accesses to one neuron's NCR, COMP, AIF and MINIF.
type record struct {
	read, written    fieldSet
	beforeComponents fieldSet // those accessed before the last COMP
	length           int      // of the components written
	lengthRead       int
	ncr              uint8
	aif, minif       uint16
	began            moment
}

// A fieldSet has a bit for each register's address.
type fieldSet uint16

func (s fieldSet) has(a registers.Address) bool { return s>>a&1 != 0 }

func (r *record) accessed(op registers.Op) fieldSet {
	if op == registers.Read {
		return r.read
	}
	return r.written
}

func (c *Checker) saveRestore(e *registers.Event) {
	w := &c.walk
	switch past := e.Facts.Has(registers.PastEnd); {
	case past && e.Op == registers.Write:
		c.tripEach(e, about("past-end", e), "%v was lost: the pointer is past the last neuron", accessOf(e))
	case past && w.sawEnd:
		c.tripEach(e, about("past-end", e), "%v gave 0xFFFF: Read CAT had already found the end of the chain", accessOf(e))
	case past && e.Address == registers.CAT:
		w.sawEnd = true
	}
	switch e.Address {
	case registers.RESETCHAIN:
		c.endWalk()
		w.fromStart = true
	case registers.TESTCAT:
		c.walk, c.firstFields, c.restored = walk{fromStart: w.fromStart}, nil, nil
		c.byTestcat, c.withoutAIF = e.Committed > 0, nil
	case registers.NCOUNT:
		if w.fromStart && w.ended == 0 && int(e.Value) < e.Committed {
			w.miscounted, w.miscount = new(c.suspect(registers.OfMode)), int(e.Value)
		}
	case registers.NCR, registers.COMP, registers.AIF, registers.MINIF:
		c.field(e)
	case registers.CAT:
		c.endRecord(e)
	}
}

func (c *Checker) field(e *registers.Event) {
	w, r := &c.walk, &c.walk.current
	if r.read|r.written == 0 {
		r.began, r.ncr = c.suspect(registers.OfRecord), registers.DefaultGCR
	}
	w.pointer, w.committed = e.Pointer, e.Committed
	c.repeatedField(e)
	if e.Address == registers.COMP {
		c.components(e, "one neuron's memory")
	}
	if e.Op == registers.Read {
		r.read |= 1 << e.Address
		if e.Address == registers.NCR {
			r.ncr = uint8(e.Value)
		}
		if e.Address == registers.COMP {
			r.lengthRead = max(r.lengthRead, e.Index+e.Commands())
		}
		if e.Facts.Has(registers.StaleByte) && e.Pointer < e.Committed {
			c.staleByteRead(e)
		}
		return
	}
	r.written, w.wrote, c.usedSinceCleared = r.written|1<<e.Address, true, true
	switch e.Address {
	case registers.COMP:
		r.length = max(r.length, e.Index+e.Commands())
	case registers.NCR:
		c.highByte(e)
		r.ncr = uint8(e.Value)
	case registers.AIF:
		r.aif = e.Value
	case registers.MINIF:
		r.minif = e.Value
	}
}

func (c *Checker) endRecord(e *registers.Event) {
	w, r := &c.walk, &c.walk.current
	if w.ended == 0 && r.read|r.written == 0 {
		r.began = c.suspect(registers.OfRecord)
	}
	c.lastCategory(e)
	c.skippedRecord(e)
	switch {
	case e.Op == registers.Read && !w.fromStart && !w.wrote && e.Committed > 0 && r.read&^(1<<registers.NCR) != 0:
		c.missedResetchain(e.Committed)
	case e.Op == registers.Read && r.read.has(registers.AIF) && r.lengthRead > 0 && r.lengthRead == e.LearnedLength(r.ncr)-1:
		c.trip(kind{rule: "length-mismatch", subject: "save"}, "the save read %d of the %d components that neuron %d learned", r.lengthRead, r.lengthRead+1, e.Pointer+1)
	case e.Op == registers.Write && e.Value&registers.CategoryMask != 0 && !e.Facts.Has(registers.PastEnd):
		c.restoreRecord(e)
	}
	if w.ended == 0 {
		w.first = *r
	}
	w.wrote, w.lastRead = w.wrote || e.Op == registers.Write, r.read
	w.current, w.ended, w.endedBy = record{ncr: registers.DefaultGCR}, w.ended+1, e.Op
	w.pointer, w.committed = e.Pointer+1, e.Committed
}

func (c *Checker) missedResetchain(committed int) {
	w, k := &c.walk, kind{rule: "no-resetchain"}
	if w.ended == 0 && w.current.read&^(1<<registers.NCR) == 1<<registers.COMP {
		k.level = registers.Warning // A test may mean to read the last vector back.
	}
	c.tripAt(w.current.began, k, "%v began behind the %s, at the one that is ready to learn, so none of them was read",
		w.current.began.access, phrase.Plural(committed, "committed neuron"))
}

func (c *Checker) restoreRecord(e *registers.Event) {
	r := &c.walk.current
	if e.Pointer >= e.Committed && !e.Assumed.Has(registers.TestcatKeepsPointer) {
		c.trip(kind{rule: "not-committed", subject: "behind a gap"}, "neuron %d was given category %d, but stays idle: neuron %d before it has category 0",
			e.Pointer+1, e.Value&registers.CategoryMask, e.Committed+1)
	}
	if r.written.has(registers.AIF) && r.written.has(registers.MINIF) && r.aif < r.minif {
		c.trip(kind{rule: "aif-below-minif"}, "neuron %d was given AIF %d, below its MINIF of %d", e.Pointer+1, r.aif, r.minif)
	}
	if r.written.has(registers.COMP) {
		c.walk.restored++
		// A record of only COMP and CAT is how a test sets up a neuron with the default field.
		if c.withoutAIF == nil && !r.written.has(registers.AIF) && r.written&^(1<<registers.COMP) != 0 {
			c.withoutAIF = new(*r)
		}
	}
	if c.restored == nil {
		c.restored = map[uint8]int{}
	}
	if length, seen := c.restored[r.ncr]; seen && length != r.length || r.length >= c.part.Length {
		r.length = 0
	}
	c.restored[r.ncr] = r.length
}

// endWalk checks what the walk left undone.
func (c *Checker) endWalk() {
	w, r := &c.walk, &c.walk.current
	op, free := w.endedBy, w.pointer >= w.committed
	trailing, first := r.accessed(op), w.first.accessed(op)
	switch {
	// Reading CAT alone is how a driver skips to the neuron that it wants.
	case w.ended > 0 && trailing != 0 && trailing&first == 0 && (first != 0 || op == registers.Write || w.ended > 1 && w.lastRead == trailing && w.fromStart || free && w.pointer == w.committed && w.fromStart):
		c.tripAt(r.began, kind{rule: "cat-not-last", subject: op.String()}, "%v came after neuron %d's CAT, which had moved the pointer on, so it reached neuron %d%s",
			r.began.access, w.pointer, w.pointer+1, map[bool]string{true: "; the records before it are shifted too"}[w.ended > 1])
	case free && r.read == 0 && r.written.has(registers.COMP) && r.written != 1<<registers.COMP:
		c.tripAt(r.began, kind{rule: "not-committed", subject: "no CAT"}, "neuron %d was given a record with no Write CAT at its end, so it is not committed", w.pointer+1)
	case free && w.ended == 0 && r.read == 0 && r.written == 1<<registers.MINIF:
		c.tripAt(r.began, kind{rule: "setting-lost", subject: "Save/Restore mode"}, "Write MINIF in Save/Restore mode went to neuron %d, which is not committed, and not to the global register", w.pointer+1)
	case !w.fromStart && !w.wrote && w.ended == 0 && w.committed > 0 && r.read.has(registers.COMP) && r.read.has(registers.AIF):
		c.missedResetchain(w.committed)
	case !w.fromStart && !w.wrote && w.ended > 1 && w.ended == w.committed && w.first.read|r.read == 0 && !w.sawEnd:
		c.tripAt(w.first.began, kind{rule: "no-resetchain", level: registers.Warning, subject: "CAT"}, "%d categories were read from behind the %[1]d committed neurons, with no RESETCHAIN first", w.ended)
	case w.miscounted != nil && w.ended == w.miscount && w.first.read != 0:
		c.tripAt(*w.miscounted, kind{rule: "count-in-sr-mode"}, "Read NCOUNT gave the pointer's place, %d, and only that many of the %d committed neurons were then read", w.miscount, w.committed)
	case w.fromStart && w.restored > 1 && w.restored == w.pointer && !free:
		c.tripAt(w.first.began, kind{rule: "restore-without-forget"}, "the restore wrote %s, and left %d of the earlier ones committed behind them",
			phrase.Plural(w.restored, "neuron"), w.committed-w.pointer)
	}
	c.overwrittenRecord()
	c.rereadRecord()
	c.walk = walk{}
}
