package report

import (
	"sync"

	"github.com/nmsim/nmsim/registers"
)

// Locked lets several chips report to one format at once.
func Locked(f Format) Format { return &locked{format: f} }

type locked struct {
	mu     sync.Mutex
	format Format
}

func (l *locked) do(report func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	report()
}

func (l *locked) Command(at registers.Place, e *registers.Event) {
	l.do(func() { l.format.Command(at, e) })
}

func (l *locked) Read(at registers.Place, a registers.Address, value uint16) {
	l.do(func() { l.format.Read(at, a, value) })
}

func (l *locked) Failure(at registers.Place, message string) {
	l.do(func() { l.format.Failure(at, message) })
}

func (l *locked) Finding(f registers.Finding)  { l.do(func() { l.format.Finding(f) }) }
func (l *locked) Summary(s *Summary)           { l.do(func() { l.format.Summary(s) }) }
func (l *locked) Error(file string, err error) { l.do(func() { l.format.Error(file, err) }) }
