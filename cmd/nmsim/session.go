package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

// A session is what the commands that drive a checked chip share: their flags,
// their knowledge files, their verdict and their reports.
type session struct {
	*app
	hardwareFlags
	verdictFlags
	reports    reportFiles
	load, save string
	trace      bool

	formats   []report.Format
	reserved  *knowledgeOutput // keeps other outputs off --save's path
	knowledge *knowledgefile.Knowledge

	// Of the script, capture or program under way.
	failures     uint64
	firstFailure string
}

// addChipFlags adds the flags that set the chip and its checker up.
func (s *session) addChipFlags(c *cobra.Command) {
	s.add(c)
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.load, "load", "", "start with the neurons of a knowledge `file`")
	flags.StringVar(&s.save, "save", "", "save the neurons to a knowledge `file` at the end")
	s.addAllowFlag(c)
	flags.BoolVar(&s.strict, "strict", false, "fail on the checker's warnings, as well as its errors")
}

// addFlags also adds those of the report.
func (s *session) addFlags(c *cobra.Command) {
	s.addChipFlags(c)
	flags := c.Flags()
	flags.BoolVar(&s.trace, "trace", false, "show every command with its clock, latency, ID and UNC")
	flags.StringVar(&s.reports.junitPath, "junit", "", "write the outcome as JUnit XML to a `file`")
}

// begin checks the flags and opens the files, before any work. Protect the command's own inputs first.
func (s *session) begin(format report.Format) (err error) {
	s.formats = []report.Format{format}
	s.files.protect(s.load)
	err = s.reports.create(&s.files)
	if s.reports.json != nil {
		// The first format gets the trace.
		s.formats = slices.Insert(s.formats, 0, report.To(s.reports.json, true))
	}
	if err != nil {
		return err
	}
	if err := checker.New(s.part).Allow(s.allow...); err != nil {
		return err
	}
	if s.load != "" {
		s.knowledge, err = s.openKnowledge(s.load)
		if err != nil {
			return err
		}
	}
	if s.save != "" {
		s.reserved, err = s.createKnowledge(s.save, s.load)
	}
	return err
}

// build makes a rig that reports to the session.
func (s *session) build(config rig.Config) (*rig.Rig, error) {
	config.Knowledge, config.Allow = s.knowledge, s.allow
	config.OnFinding = func(f registers.Finding) {
		for _, format := range s.formats {
			format.Finding(f)
		}
	}
	if s.knowledge != nil && s.knowledge.Len() > knowledgefile.MostHeld {
		runtime.GC() // The chip of the script before makes room for this one.
	}
	var r *rig.Rig
	if s.trace {
		config.Observers = append(config.Observers, func(e *registers.Event) { s.formats[0].Command(r.Place(), e) })
	}
	r, err := rig.New(config)
	if _, tooMany := errors.AsType[*knowledgefile.CapacityError](err); tooMany {
		return nil, fmt.Errorf("%s: %w", s.load, err)
	} else if err != nil {
		return nil, err
	}
	s.log.Info("chip ready", zap.String("chain", r.Chip.Part().Describe(r.Chip.Chips())), zap.Stringer("clock", r.Chip.Frequency()),
		zap.Stringer("kernel", r.Chip.Kernel()), zap.Stringer("via", config.Via))
	return r, nil
}

func (s *session) fail(at registers.Place, message string) {
	if s.failures == 0 {
		s.firstFailure = fmt.Sprintf("%v: %s", at, message)
	}
	s.failures++
	s.reports.junit.Failure(at, message)
	for _, format := range s.formats {
		format.Failure(at, message)
	}
}

// judge gives the summary of one script, capture or program its verdict, and sets the exit status by it.
func (s *session) judge(summary *report.Summary) {
	outcome := checker.Outcome{Findings: summary.Findings, Failure: s.firstFailure, Status: *cmp.Or(summary.Status, new(0)), Strict: s.strict}
	summary.Passed, summary.Cause = outcome.Verdict()
	summary.Failures, s.failures, s.firstFailure = s.failures, 0, ""
	if !summary.Passed {
		s.raise(max(statusFailed, outcome.Status))
	}
}

// announce reports a summary that has been judged.
func (s *session) announce(summary *report.Summary) {
	if s.reports.junitFile != nil {
		s.reports.junit.Summary(summary)
	}
	for _, format := range s.formats {
		format.Summary(summary)
	}
}

// conclude judges a run, saves its neurons, and reports it.
func (s *session) conclude(summary *report.Summary, r *rig.Rig) error {
	s.judge(summary)
	if err := s.saveKnowledge(r, summary.Passed); err != nil {
		return err
	}
	s.announce(summary)
	return nil
}

// abandon reports a script, capture or program that could not run to its end.
func (s *session) abandon(file string, err error) {
	s.reportError(file, err)
	s.complain(err)
}

func (s *session) reportError(file string, err error) {
	s.failures, s.firstFailure = 0, ""
	s.reports.junit.Error(file, err)
	for _, format := range s.formats {
		format.Error(file, err)
	}
}

// saveKnowledge writes the --save file, unless that would put a worse one in the place of an existing one.
func (s *session) saveKnowledge(r *rig.Rig, passed bool) error {
	var reason string
	switch {
	case s.save == "":
		return nil
	case len(atomicfile.Head(s.save)) == 0 || s.reserved.file.InPlace():
	case !passed:
		reason = "the run failed"
	case r.Config.Faults.String() != "":
		reason = "the hardware had a fault"
	case !r.Checker.Checked():
		reason = "no command reached the chip"
	case s.wouldEmpty(s.save, r):
		reason = "it holds neurons, and the run ended with none"
	}
	if reason != "" {
		s.remark("%s stays as it was, since %s", s.save, reason)
		return nil
	}
	return s.writeKnowledge(s.save, r)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// wouldEmpty reports whether a save would put no neurons in the place of some that were not loaded.
// A file that cannot be read back, such as a C header, is taken to hold some.
func (s *session) wouldEmpty(path string, r *rig.Rig) bool {
	if r.Chip.Committed() > 0 || sameFile(s.load, path) || len(atomicfile.Head(path)) == 0 {
		return false
	}
	k, err := knowledgefile.Open(path)
	return err != nil || k.Len() > 0
}

func (s *session) writeKnowledge(path string, r *rig.Rig) error {
	k, err := r.StreamedKnowledge()
	if err != nil {
		return err
	}
	if path == s.save {
		s.reserved.file.Discard()
	}
	output, err := s.createKnowledge(path, s.load)
	if err != nil {
		return err
	}
	return output.save(k)
}

// keepsOld reports whether an output of the run's commands is to be left out, because
// there were none and it would replace a file. It then says so.
func (s *session) keepsOld(file *atomicfile.File, r *rig.Rig) bool {
	if r.Checker.Checked() || file.InPlace() || len(atomicfile.Head(file.Path())) == 0 {
		return false
	}
	s.remark("%s stays as it was, since no command reached the chip", file.Path())
	return true
}

// end takes a command's error, and writes the reports, which must tell of it.
func (s *session) end(err error) error {
	err = cmp.Or(err, s.out.Flush())
	if err != nil {
		s.reportError("nmsim", err)
	}
	unwritten := s.reports.commit()
	if unwritten == nil {
		s.written = s.reports.paths()
	}
	return errors.Join(err, unwritten)
}

// loadReminder is for a script that only replays on the neurons that were loaded.
func (s *session) loadReminder() string { return fmt.Sprintf("# Run this with --load %q", s.load) }
