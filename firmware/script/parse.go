package script

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// verbs is indexed by verb. The three kinds of expectation share the word "expect".
var (
	verbs        = []string{"", "chip", "write", "read", "vector", "poll", "idle", "reset", "repeat", "end", "mark", "expect", "allow"}
	expectations = []string{"clocks", "status", "neuron"}
)

// A parser turns lines into statements, reusing its buffers.
type parser struct {
	words
	statement
	part       registers.Part
	neurons    int
	components [registers.MaxLength]byte
	spellings  map[string]*registers.Register
	firstValue int // where a write's values begin in its line
}

// begin reads a line's first word, which says whether it needs a chip.
func (p *parser) begin(number int, line []byte) error {
	p.words = words{line: line}
	p.statement = statement{line: number, text: line, mask: 0xFFFF, values: p.values[:0], claims: p.claims[:0]}
	word := p.next()
	found := slices.IndexFunc(verbs, func(v string) bool { return is(word, v) })
	switch {
	case found < 0:
		return phrase.UnknownName("statement", string(word), verbs[1:])
	case verbs[found] == "allow":
		p.verb = allow
	default:
		p.verb = verb(found)
	}
	return nil
}

// rest reads the remainder of the line.
func (p *parser) rest() (err error) {
	switch p.verb {
	case chooseChip:
		err = p.chip()
	case write:
		err = p.write()
	case read:
		err = p.read()
	case vector:
		err = p.vectorValues()
	case poll:
		err = p.poll()
	case idle, repeat:
		p.count, err = number(p.next(), "a count", MaxCount)
	case expectClocks:
		err = p.expect()
	case allow:
		err = p.allow()
	}
	if err != nil {
		return err
	}
	return p.finish()
}

func (p *parser) allow() error {
	for word := p.next(); len(word) > 0; word = p.next() {
		rule, err := phrase.Choose("rule", string(word), checker.Allowable(), strings.Clone)
		if err != nil {
			return err
		}
		p.names = append(p.names, rule)
	}
	if p.names == nil {
		return errors.New("allow needs the name of a rule")
	}
	return nil
}

func (p *parser) chip() error {
	part, err := registers.PartNamed(string(p.next()))
	if err != nil {
		return err
	}
	p.names, p.count = []string{part.Name}, 1
	if word := p.next(); len(word) > 0 {
		p.count, err = number(word, "a number of chips", 1<<31-1)
		if err != nil {
			return err
		}
	}
	return part.CheckChain(int(p.count))
}

func (p *parser) register(op registers.Op) error {
	word := p.next()
	if len(word) == 0 {
		return errors.New("expected a register, found the end of the line")
	}
	if word[0] >= '0' && word[0] <= '9' {
		offset, err := number(word, "an address on "+p.part.Name, 1<<p.part.RegLines-1)
		p.address = registers.Address(offset)
		return err
	}
	r := p.spellings[string(word)]
	if r == nil {
		var err error
		r, err = bus.Named(string(word))
		if err != nil {
			return err
		}
		p.spellings[string(word)] = r
	}
	if (r.Normal|r.SR)&op == 0 {
		if twin := bus.Find(r.Address, op); twin.Name != r.Name {
			return fmt.Errorf("cannot %v %s: a %v at its address is %s", op, r.Name, op, twin.Name)
		}
	}
	p.address = r.Address
	return nil
}

func (p *parser) write() error {
	if err := p.register(registers.Write); err != nil {
		return err
	}
	first := p.at
	p.firstValue = first
	// A neuron's worth of plain bytes goes out as one burst, before any other values.
	p.vector = p.plainBytes(p.components[:0])
	if err := p.list("a value", 0xFFFF, false); err != nil {
		return err
	}
	switch words := len(p.vector) + len(p.values); {
	case words == 0 && keepsLastWrite(p.address) && hashNumber.Match(p.words.line[first:]):
		return errors.New("# begins a comment, so this would write 0: leave the # out")
	case words == 0:
		p.vector = append(p.vector, 0)
	case words > 1 && keepsLastWrite(p.address):
		return fmt.Errorf("%s keeps only the last of these %d values: write one, with no comma or space in it", bus.Name(p.address, registers.Write), words)
	case words == 2 && p.address == registers.CAT && thousands.Match(p.words.line[first:p.at]):
		return errors.New("this may be one category or two: leave the comma out, or put a space after it")
	}
	if v := p.values; len(p.vector) == 0 && len(v) == 1 && v[0].count == 1 && v[0].first <= 0xFF {
		p.vector, p.values = append(p.vector, byte(v[0].first)), v[:0]
	}
	err := p.timing()
	p.writesOneByte = len(p.vector) == 1 && len(p.values) == 0 && !p.clocks.made
	return err
}

func keepsLastWrite(a registers.Address) bool {
	if a == registers.COMP {
		return false // Most long lines are these, so the table is not searched.
	}
	r := bus.Find(a, registers.Write)
	return r != nil && r.KeepsLastWrite
}

var (
	thousands  = regexp.MustCompile(`^[\s,]*\d\d?,\d\d\d\b`)
	hashNumber = regexp.MustCompile(`^[\s,]*#(\$|0x)?\d[[:xdigit:]]*\s*(;|$)`)
)

func (p *parser) read() error {
	if err := p.register(registers.Read); err != nil {
		return err
	}
	if p.accept("==") {
		first := p.at
		if err := p.list("a value", 0xFFFF, true); err != nil {
			return err
		}
		switch {
		case len(p.values) == 0:
			return errors.New("== needs a value after it")
		case len(p.values) == 2 && keepsLastWrite(p.address) && thousands.Match(p.words.line[first:p.at]):
			return errors.New("this may be one value or two: leave the comma out, or put a space after it")
		}
	}
	if err := errors.Join(p.masking(), p.timing()); err != nil {
		return err
	}
	if word := p.next(); len(word) > 0 && len(p.values) == 0 && !p.clocks.made {
		return fmt.Errorf("unexpected %s; to check a value, write read %s == VALUE", quote(word), bus.Name(p.address, registers.Read))
	}
	p.at = p.last.from
	return nil
}

func (p *parser) vectorValues() error {
	p.vector = p.components[:0:p.part.Length]
	for {
		p.vector = p.plainBytes(p.vector)
		v, more, err := p.nextValues("a component", 0xFF, false)
		if err != nil {
			return err
		}
		if !more {
			break
		}
		if uint64(len(p.vector))+uint64(v.count) > uint64(p.part.Length) {
			return fmt.Errorf("the vector is longer than the %d bytes that a %s neuron holds", p.part.Length, p.part.Name)
		}
		for range v.count {
			p.vector = append(p.vector, byte(v.first))
			v.first += v.step
		}
	}
	if len(p.vector) == 0 {
		return errors.New("a vector needs at least one component")
	}
	return p.timing()
}

func (p *parser) poll() error {
	const form = "write poll REG == VALUE [mask M] within N"
	if err := p.register(registers.Read); err != nil {
		return err
	}
	if !p.accept("==") {
		return errors.New("poll needs ==: " + form)
	}
	value, err := number(p.next(), "a value", 0xFFFF)
	if err != nil {
		return err
	}
	p.values = append(p.values, values{first: uint16(value), count: 1})
	if err := p.masking(); err != nil {
		return err
	}
	if !p.accept("within") {
		return errors.New("poll needs a limit: " + form)
	}
	p.count, err = number(p.next(), "a number of clocks", MaxCount)
	return err
}

func (p *parser) expect() error {
	switch word := p.next(); {
	case is(word, "clocks"):
		p.atMost = !p.accept("==") && p.accept("<=")
		return p.clockCount()
	case is(word, "status"):
		p.verb = expectStatus
		return p.claim(&statusField)
	case is(word, "neuron"):
		p.verb = expectNeuron
		return p.neuron()
	default:
		return phrase.UnknownName("expectation", string(word), expectations)
	}
}

func (p *parser) neuron() (err error) {
	p.count, err = number(p.next(), "a neuron's identifier", MaxCount)
	if err != nil {
		return err
	}
	if p.count < 1 || p.count > uint64(p.neurons) {
		return fmt.Errorf("neuron %d is outside the chain, which has neurons 1 to %d", p.count, p.neurons)
	}
	for word := p.next(); len(word) > 0; word = p.next() {
		f, err := phrase.Choose("field", string(word), neuronFields, func(f field) string { return f.name })
		if err != nil {
			return err
		}
		if err := p.claim(&f); err != nil {
			return err
		}
	}
	if len(p.claims) == 0 {
		return errors.New("expect neuron needs a field and a value, such as aif 16")
	}
	return nil
}

func (p *parser) claim(f *field) (err error) {
	p.accept("==")
	word := p.next()
	c := claim{made: true, field: f, extent: p.last}
	if f.words == nil {
		c.value, err = number(word, "a value of "+f.name, f.limit)
	} else if i := slices.IndexFunc(f.words, func(w string) bool { return is(word, w) }); i >= 0 {
		c.value = uint64(i)
	} else {
		err = phrase.UnknownName(f.name, string(word), f.words)
	}
	p.claims = append(p.claims, c)
	return err
}

func (p *parser) masking() error {
	if !p.accept("mask") {
		return nil
	}
	mask, err := number(p.next(), "a mask", 0xFFFF)
	p.mask = uint16(mask)
	for _, v := range p.values {
		if err == nil && v.step == 0 && (p.mask == 0 || v.first != 0 && v.first&p.mask == 0) {
			return fmt.Errorf("mask 0x%X hides all of the value 0x%X, so this would not check it", p.mask, v.first)
		}
	}
	return err
}

func (p *parser) timing() error {
	if !p.accept("in") {
		return nil
	}
	return p.clockCount()
}

func (p *parser) clockCount() error {
	clocks, err := number(p.next(), "a number of clocks", MaxCount)
	p.clocks = claim{made: true, value: clocks, extent: p.last}
	return err
}

func (p *parser) list(what string, limit uint64, wildcard bool) error {
	for {
		v, more, err := p.nextValues(what, limit, wildcard)
		if !more {
			return err
		}
		p.values = append(p.values, v)
	}
}

// nextValues takes one word of a list, if there is one more.
func (p *parser) nextValues(what string, limit uint64, wildcard bool) (v values, more bool, err error) {
	word := p.next()
	if len(word) == 0 || is(word, "in") || is(word, "mask") {
		p.at = p.last.from
		return v, false, nil
	}
	v = values{count: 1, extent: p.last}
	value, times, repeated := bytes.Cut(word, []byte("*"))
	from, to, ranged := bytes.Cut(value, []byte(".."))
	switch {
	case repeated && ranged:
		return v, false, fmt.Errorf("%s: a range cannot be repeated; put it in a repeat", quote(word))
	case len(from) == 0 || repeated && len(times) == 0 || ranged && len(to) == 0:
		return v, false, fmt.Errorf("%s is incomplete: write V*N or A..B, without spaces", quote(word))
	case repeated:
		count, err := number(times, "a count", MaxCount)
		if err == nil && count == 0 {
			err = fmt.Errorf("%s: a count is at least 1", quote(word))
		}
		if err != nil {
			return v, false, err
		}
		v.count = uint32(count)
	}
	v.any = wildcard && is(value, "_")
	if v.any {
		return v, true, nil
	}
	first, err := number(from, what, limit)
	v.first = uint16(first)
	if ranged && err == nil {
		var last uint64
		last, err = number(to, what, limit)
		v.count, v.step = uint32(max(first, last)-min(first, last))+1, 1
		if last < first {
			v.step = -v.step
		}
	}
	return v, err == nil, err
}
