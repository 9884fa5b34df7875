package bus

import (
	"time"

	"github.com/nmsim/nmsim/registers"
)

// A Link keeps a serial link's time. It counts bits, and converts them only
// when asked or when the speed changes.
type Link struct {
	speed   registers.Frequency
	bits    uint64
	earlier time.Duration
}

// Speed is the link's clock.
func (l *Link) Speed() registers.Frequency { return l.speed }

// SetSpeed changes the clock for the bits to come.
func (l *Link) SetSpeed(speed registers.Frequency) {
	if speed != l.speed {
		*l = Link{speed: speed, earlier: l.Elapsed()}
	}
}

// Carry counts bits as sent.
func (l *Link) Carry(bits int) { l.bits += uint64(bits) }

// Elapsed is the time that all bits so far took.
func (l *Link) Elapsed() time.Duration {
	if l.speed == 0 {
		return l.earlier
	}
	return l.earlier + time.Duration(l.speed.Convert(l.bits, registers.GHz))
}

// maxSubjects keeps random traffic from giving a finding for every address that it hits.
const maxSubjects = 64

// Subjects bounds the number of findings that a link tells apart. The zero value is ready to use.
type Subjects struct{ known map[string]bool }

// About is [registers.Reporter.About], except that all subjects beyond the limit count as one.
func (s *Subjects) About(report registers.Reporter, subject string) registers.Reporter {
	if s.known == nil {
		s.known = map[string]bool{}
	}
	if !s.known[subject] && len(s.known) == maxSubjects {
		return report.About("others")
	}
	s.known[subject] = true
	return report.About(subject)
}
