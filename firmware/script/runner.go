package script

import (
	"cmp"
	"errors"
	"io"
	"sync/atomic"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// A Runner runs one script. Set its fields, then call Run, or Enter for each line.
type Runner struct {
	// File is the script's name in messages.
	File string
	// Open supplies the target before the first command. Without a chip
	// statement, part and chips are zero.
	Open func(part registers.Part, chips int) (Target, error)
	// OnRead is called for each read that has no expected value.
	OnRead func(a registers.Address, value uint16)
	// OnFailure is called for each failed expectation. [Runner.Place] returns its line.
	OnFailure func(message string)
	// Edits, if set, collects a correction for each failure that can be corrected. OnFailure then gets only the rest.
	Edits *Edits
	// Interrupt, once set, stops a long statement with ErrInterrupted.
	Interrupt atomic.Bool

	target    Target
	link      interface{ Err() error } // the target's port, if it can fail
	parser    parser
	top       level
	lines     int
	current   *statement
	looping   int // repeats in progress
	unchecked uint64
	timed     bool
	expected  Expectations
	burst     [registers.MaxLength]byte
	verdict   verdict
}

// ErrInterrupted reports that [Runner.Interrupt] was set.
var ErrInterrupted = errors.New("interrupted")

// Run runs a whole script. Failed expectations are not errors.
func (r *Runner) Run(text io.Reader) error {
	defer r.top.discard()
	if err := r.top.takeAll(r, textfile.NewReader(text), &r.lines); err != nil {
		return withPlace(err, registers.Place{File: r.File, Line: r.lines + 1})
	}
	if r.Depth() > 0 {
		return &Error{r.place(r.top.innermost()), errors.New("this repeat has no end")}
	}
	r.current = nil
	return withPlace(r.Start(), r.Place())
}

// Enter runs the next line, or keeps it until the repeat that it is in ends. A
// line that cannot be read is left out, and the script can go on without it.
func (r *Runner) Enter(line []byte) error {
	if err := r.parse(r.lines+1, line); err != nil {
		return err
	}
	err := r.top.take(r, &r.parser.statement)
	if err != nil && (errors.Is(err, errStrayEnd) || errors.Is(err, errTooDeep)) {
		return err
	}
	r.lines++
	return err
}

// Lines counts the lines that were accepted so far.
func (r *Runner) Lines() int { return r.lines }

// Timed reports whether the script has expected a number of clocks.
func (r *Runner) Timed() bool { return r.timed }

// Depth is the number of repeats that are still open.
func (r *Runner) Depth() int { return len(r.top.open) }

// Place is the statement that is running, or ran last.
func (r *Runner) Place() registers.Place { return r.place(r.current) }

func (r *Runner) place(s *statement) registers.Place {
	if s == nil {
		return registers.Place{File: r.File}
	}
	return registers.Place{File: r.File, Line: s.line, Source: shorten(s.text, 100)}
}

// Start opens the default target, unless one is open.
func (r *Runner) Start() error {
	if r.target.Port != nil {
		return nil
	}
	return r.open(registers.Part{}, 0)
}

func (r *Runner) open(part registers.Part, chips int) (err error) {
	r.target, err = r.Open(part, chips)
	if err != nil {
		return err
	}
	r.link, _ = r.target.Port.(interface{ Err() error })
	r.parser.part = cmp.Or(r.target.Part, registers.NM500)
	r.parser.neurons = r.parser.part.Neurons * max(1, r.target.Chips)
	r.parser.spellings = map[string]*registers.Register{}
	if r.target.Mark == nil {
		r.target.Mark = new(r.clock())
	}
	return nil
}

func (r *Runner) clock() uint64 {
	if r.target.Timeline == nil {
		return 0
	}
	return r.target.Timeline.Clock()
}

// Unchecked counts the expectations that were skipped because the target cannot check them.
func (r *Runner) Unchecked() uint64 { return r.unchecked }

// Expectations counts those that have run, of the kinds that no read shows.
type Expectations struct{ Clocks, Status, Neurons uint64 }

// Expectations gives the counts so far.
func (r *Runner) Expectations() Expectations { return r.expected }

func (e *Expectations) count(s *statement) {
	switch {
	case s.clocks.made, s.verb == poll:
		e.Clocks++
	case s.verb == expectStatus:
		e.Status++
	case s.verb == expectNeuron:
		e.Neurons++
	}
}

// canCheck counts an expectation as unchecked if the target lacks what it needs.
func (r *Runner) canCheck(has bool) bool {
	if !has {
		r.unchecked++
	}
	return has
}

func (r *Runner) parse(number int, line []byte) error {
	p := &r.parser
	err := p.begin(number, line)
	r.current = &p.statement
	switch {
	case err != nil, p.verb == nothing:
	case p.verb != chooseChip:
		err = r.Start()
	case r.target.Port != nil:
		err = errors.New("chip must be the first statement")
	}
	if err == nil {
		err = p.rest()
	}
	switch {
	case err == nil:
		return nil
	case looksBinary(line):
		return &Error{registers.Place{File: r.File, Line: number}, errBinary}
	}
	return &Error{r.Place(), err}
}

func (r *Runner) run(s *statement) error {
	r.current = s
	var err error
	if s.writesOneByte && r.target.Difference == nil {
		// Most lines of a long script are these, and they expect nothing.
		r.target.Port.WriteBytes(s.address, s.vector)
		r.clock() // The pins may have queued the component, whose findings belong to this line.
		err = r.stopped()
	} else {
		err = r.execute(s)
	}
	if err != nil {
		return withPlace(err, r.place(s))
	}
	return nil
}

func (r *Runner) execute(s *statement) error {
	t := &r.target
	r.timed = r.timed || s.clocks.made
	r.expected.count(s)
	switch s.verb {
	case chooseChip:
		part, _ := registers.PartNamed(s.names[0])
		return r.open(part, int(s.count))
	case write, read, vector, poll:
		return r.command(s)
	case idle:
		if t.Timeline != nil {
			t.Timeline.Idle(s.count)
		}
	case reset:
		if t.Timeline == nil {
			return errors.New("this port cannot pulse G_RESET_")
		}
		t.Timeline.Reset()
		return registers.Err(t.Port)
	case repeat:
		return r.loop(s.count, len(s.body) == 0, func() error {
			for i := range s.body {
				if err := r.run(&s.body[i]); err != nil {
					return err
				}
			}
			return nil
		})
	case mark:
		*t.Mark = r.clock()
	case expectClocks, expectStatus, expectNeuron:
		if r.canCheck(s.verb == expectClocks && t.Timeline != nil || s.verb != expectClocks && t.Inspector != nil) {
			r.expect(s)
		}
	case allow:
		if t.Checker != nil {
			return t.Checker.Allow(s.names...)
		}
	}
	return nil
}

func (r *Runner) loop(count uint64, empty bool, body func() error) error {
	r.looping++
	defer func() { r.looping-- }()
	for ; count > 0 && !empty; count-- {
		if r.Interrupt.Load() {
			return ErrInterrupted
		}
		if err := body(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) command(s *statement) error {
	t := &r.target
	start := r.clock()
	switch s.verb {
	case vector:
		registers.Broadcast(t.Port, s.vector)
	case write:
		r.write(s)
	case read:
		r.read(s)
	case poll:
		r.poll(s, start)
	}
	if err := r.stopped(); err != nil {
		// What a failed link gave says nothing about the chip.
		r.verdict = verdict{}
		return err
	}
	if t.Difference != nil {
		if difference := t.Difference(); difference != "" {
			r.verdict = verdict{}
			r.fails(s, "%s", difference)
		}
	}
	if took := r.clock() - start; s.clocks.made && r.canCheck(t.Timeline != nil) && took != s.clocks.value {
		r.differs(s, s.clocks.extent, took, "expected %s, took %d", phrase.Plural(s.clocks.value, "clock"), took)
	}
	r.conclude(s)
	return nil
}

// stopped returns why the script cannot go on, if it cannot.
func (r *Runner) stopped() error {
	switch {
	case r.Interrupt.Load():
		return ErrInterrupted
	case r.link != nil:
		return r.link.Err()
	}
	return nil
}

func (r *Runner) write(s *statement) {
	port := r.target.Port
	burst := append(r.burst[:0], s.vector...)
	for _, v := range s.values {
		for ; v.count > 0 && !r.Interrupt.Load(); v.count, v.first = v.count-1, v.first+v.step {
			if v.first > 0xFF || len(burst) == cap(burst) {
				port.WriteBytes(s.address, burst)
				burst = burst[:0]
				if registers.Err(port) != nil {
					return
				}
			}
			if v.first > 0xFF {
				port.Write(s.address, v.first)
			} else {
				burst = append(burst, byte(v.first))
			}
		}
	}
	port.WriteBytes(s.address, burst)
}

func (r *Runner) poll(s *statement, start uint64) {
	want := s.values[0].first & s.mask
	for reads := uint64(1); !r.Interrupt.Load(); reads++ {
		got := r.target.Port.Read(s.address) & s.mask
		took := max(r.clock()-start, reads)
		if got == want && took <= s.count {
			return
		}
		if took >= s.count || registers.Err(r.target.Port) != nil {
			r.fails(s, "expected %s within %s, got %s after %d",
				describe(s.address, want), phrase.Plural(s.count, "clock"), describe(s.address, got), took)
			return
		}
	}
}
