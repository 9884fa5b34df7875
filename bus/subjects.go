package bus

import "github.com/nmsim/nmsim/registers"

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
