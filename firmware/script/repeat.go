package script

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// A repeat with a longer body is kept in a temporary file, which is parsed again on each iteration.
const maxBodyInMemory = 256 << 10

var (
	errStrayEnd = errors.New("end without a repeat")
	errTooDeep  = fmt.Errorf("repeats nest deeper than the limit of %d", MaxNesting)
)

// A level takes statements in order: it runs them, or collects a repeat until its end.
type level struct {
	open  []statement // the repeats that await their end, outermost first
	text  []byte      // the body so far, until it is spooled
	spool *spool
}

type spool struct {
	*bufio.Writer
	file *os.File
}

func (l *level) innermost() *statement { return &l.open[len(l.open)-1] }

// takeAll parses and takes each line of a text, and counts them in number.
func (l *level) takeAll(r *Runner, text io.Reader, number *int) error {
	return eachBlock(text, func(block []byte) (err error) {
		for len(block) > 0 && err == nil {
			line := firstLine(block)
			block = block[len(line):]
			if err := r.parse(*number+1, textfile.TrimEnding(line)); err != nil {
				return err
			}
			*number++
			if form, ok := r.parser.form(); ok {
				block, err = l.takeAlike(r, form, block)
				*number = r.parser.statement.line
			} else {
				err = l.take(r, &r.parser.statement)
			}
		}
		return err
	})
}

// takeAlike takes the parsed line, and those at the start of a block that have its form. It returns the rest.
func (l *level) takeAlike(r *Runner, f form, block []byte) (rest []byte, err error) {
	s := &r.parser.statement
	for {
		if len(l.open) == 0 {
			err = r.run(s)
		} else {
			err = l.take(r, s)
		}
		value, length, size := f.match(block)
		if err != nil || size == 0 {
			return block, err
		}
		s.line, s.text, s.vector[0] = s.line+1, block[:length], value
		block = block[size:]
	}
}

func (l *level) take(r *Runner, s *statement) error {
	depth := len(l.open)
	switch {
	case s.verb == end && depth == 0:
		return &Error{r.place(s), errStrayEnd}
	case s.verb == repeat && depth == MaxNesting:
		return &Error{r.place(s), errTooDeep}
	case s.verb == end && depth == 1:
		return l.close(r)
	case s.verb != repeat && depth == 0:
		return r.run(s)
	}
	if depth > 0 {
		if err := l.keepText(s.text); err != nil {
			return &Error{r.place(s), fmt.Errorf("cannot keep this long repeat in a temporary file: %w", err)}
		}
	}
	switch s.verb {
	case nothing:
	case repeat:
		l.open = append(l.open, s.clone())
	case end:
		inner := *l.innermost()
		l.open = l.open[:depth-1]
		if inner.count > 0 && len(inner.body) > 0 {
			l.keep(&inner)
		}
	default:
		l.keep(s)
	}
	return nil
}

func (l *level) keep(s *statement) {
	if l.spool == nil {
		l.innermost().body = append(l.innermost().body, s.clone())
	}
}

func (l *level) keepText(line []byte) error {
	l.text = append(append(l.text, line...), '\n')
	if l.spool == nil && len(l.text) > maxBodyInMemory {
		file, err := os.CreateTemp("", "nmsim-repeat-")
		if err != nil {
			return err
		}
		// Where the system allows it, the file now goes away however the process ends.
		_ = os.Remove(file.Name())
		l.spool = &spool{bufio.NewWriterSize(file, readSize), file}
	}
	if l.spool == nil {
		return nil
	}
	_, err := l.spool.Write(l.text)
	l.text = l.text[:0]
	return err
}

// close runs the outermost repeat.
func (l *level) close(r *Runner) error {
	defer l.discard()
	outer := &l.open[0]
	if l.spool == nil {
		return r.run(outer)
	}
	err := l.spool.Flush()
	if err == nil {
		err = r.loop(outer.count, false, func() error { return l.replay(r, outer.line) })
	}
	return withPlace(err, r.place(outer))
}

func (l *level) replay(r *Runner, number int) error {
	if _, err := l.spool.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	var inner level
	defer inner.discard()
	return inner.takeAll(r, l.spool.file, &number)
}

func (l *level) discard() {
	if l.spool != nil {
		_ = l.spool.file.Close()
		_ = os.Remove(l.spool.file.Name())
	}
	*l = level{text: l.text[:0]}
}
