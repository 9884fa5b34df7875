package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/registers"
)

// JUnit gathers a test case for each script, capture or program.
type JUnit struct {
	suite    suite
	failures []string // of the case under way
}

type suite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Failure notes a failure of the case under way. Only the first hundred are kept.
func (j *JUnit) Failure(at registers.Place, message string) {
	if len(j.failures) < 100 {
		j.failures = append(j.failures, fmt.Sprintf("%v: %s", at, message))
	}
}

// Summary ends a case.
func (j *JUnit) Summary(s *Summary) {
	lines := j.failures
	if more := s.Failures - uint64(len(lines)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more failures", more))
	}
	for _, f := range s.Findings {
		lines = append(lines, checker.Describe(f))
	}
	lines = append(lines, s.Remarks...)
	if s.Assumed != nil {
		lines = append(lines, "assumed: "+strings.Join(s.Assumed, ", "))
	}
	lines = append(lines, s.sentence())
	c := testCase{Name: s.File, Output: strings.Join(lines, "\n")}
	if !s.Passed {
		c.Failure, c.Output = &problem{s.Cause, c.Output}, ""
		j.suite.Failures++
	}
	j.add(c)
}

// Error ends a case that could not run to its end.
func (j *JUnit) Error(file string, err error) {
	j.suite.Errors++
	j.add(testCase{Name: file, Error: &problem{Message: err.Error()}})
}

func (j *JUnit) add(c testCase) {
	c.Class, c.Name = "nmsim", console.Safe(c.Name)
	j.suite.Cases, j.failures = append(j.suite.Cases, c), nil
}

// Write writes the document.
func (j *JUnit) Write(w io.Writer) error {
	j.suite.Name, j.suite.Tests = "nmsim", len(j.suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite
	}{Suite: j.suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// FailedJUnit writes a whole report of a run that did not finish.
func FailedJUnit(w io.Writer, cause error) error {
	var j JUnit
	j.Error("nmsim", cause)
	return j.Write(w)
}

// IsOurJUnit reports whether a file that begins so is one of these reports.
func IsOurJUnit(head []byte) bool {
	return bytes.HasPrefix(head, []byte(xml.Header)) && bytes.Contains(head, []byte(`<testsuite name="nmsim" `))
}
