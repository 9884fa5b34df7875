//go:build linux && (amd64 || arm64)

package linux

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// pytest serves the fixture in python/nmsim_pytest.py.
type pytest struct {
	*Program
	// ownFaults are those of the command line, which each test starts with.
	ownFaults rig.Faults

	// sessions are the processes that have started pytest, whether or not their tests use the fixture.
	sessions []task
	// runner is the process whose test has the chip, or 0.
	runner           task
	name             string // of that test
	startFrames      uint64
	startClock, mark uint64
	allowed          []string
	judged           int // how many of the test's findings pytest has been told of
	// shown holds the findings of the tests so far. They are told again at the end, clear of pytest's own output.
	shown []registers.Finding
	// silent names the tests in which the driver sent nothing.
	silent []string
}

func (p *pytest) isRunning() bool { return p.runner != 0 }

// A pytestReply has a value, or the class and message of an exception.
type pytestReply struct {
	Value   any    `json:"value"`
	Raise   string `json:"raise,omitempty"`
	Message string `json:"message,omitempty"`
}

// A failedExpectation is an AssertionError. Any other error is a ValueError.
type failedExpectation struct{ error }

func (p *pytest) serve(caller task, function, argument string) []byte {
	value, err := p.perform(caller, function, argument)
	reply := pytestReply{Value: value}
	if err != nil {
		reply.Raise, reply.Message = "ValueError", err.Error()
	}
	if _, failed := errors.AsType[failedExpectation](err); failed {
		reply.Raise = "AssertionError"
	}
	text, _ := json.Marshal(reply)
	return text
}

func (p *pytest) perform(caller task, function, argument string) (value any, err error) {
	r := p.Rig
	switch {
	case function == "session":
		p.sessions = append(p.sessions, caller.process())
		return nil, nil
	case function == "begin":
		return nil, p.begin(caller.process(), argument)
	case !p.isRunning():
		return nil, errors.New("the test of this neuromem fixture has ended")
	}
	switch function {
	case "run":
		return p.run(argument)
	case "load":
		k, err := knowledgefile.Load(argument)
		if err != nil {
			return nil, err
		}
		return len(k.Records), r.Load(k)
	case "fault":
		seedText, fault, _ := strings.Cut(argument, pythonSeparator)
		seed, err := strconv.ParseUint(seedText, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the seed %s is not a whole number from 0", seedText)
		}
		return nil, r.AddFault(fault, seed)
	case "allow":
		rule, err := checker.AllowableNamed(argument)
		p.allowed = append(p.allowed, rule)
		return nil, err
	case "clock":
		return r.Chip.Clock() - p.startClock, nil
	case "findings":
		return p.findings(), nil
	case "judge":
		r.Checker.Settle()
		return p.judge(), nil
	case "end":
		return p.end()
	}
	return nil, fmt.Errorf("there is no request %q", function)
}

func (p *pytest) begin(process task, name string) error {
	r := p.Rig
	switch {
	case p.isRunning() && process != p.runner && !p.runner.hasEnded():
		return errors.New("another process is running a test on the chip, and nmsim exec has only one; run pytest without -n")
	case p.isRunning():
		if _, err := p.end(); err != nil {
			return err
		}
	}
	// What came before is judged now, since the fresh chip would hide it.
	if r.Checker.Checked() {
		r.FinishProgram()
	}
	if err := r.PowerCycle(p.ownFaults); err != nil {
		return err
	}
	if p.Knowledge != nil {
		if err := r.Load(p.Knowledge); err != nil {
			return err
		}
	}
	r.Checker.BeginTest()
	p.runner, p.name, p.allowed, p.judged = process, name, nil, 0
	p.startClock, p.mark, p.startFrames = r.Chip.Clock(), r.Chip.Clock(), r.Frames()
	return nil
}

// run returns the values of the reads that have no expected one.
func (p *pytest) run(text string) (values []uint16, err error) {
	result, err := p.Rig.Prepare(text, &p.mark)
	if err == nil && result.Err() != nil {
		err = failedExpectation{result.Err()}
	}
	return append([]uint16{}, result.Reads...), err
}

type pytestFinding struct {
	Rule    string `json:"rule"`
	Level   string `json:"level"`
	Message string `json:"message"`
	Count   uint64 `json:"times"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

func (p *pytest) findings() []pytestFinding {
	findings := []pytestFinding{}
	for _, f := range slices.Concat(p.Rig.Checker.Findings(), p.Rig.Checker.Suspected()) {
		blamed, _ := f.Stack.Blamed()
		findings = append(findings, pytestFinding{f.Rule, f.Level.String(), f.Message, f.Count, blamed.File, blamed.Line})
	}
	return findings
}

func (p *pytest) isAllowed(f registers.Finding) bool {
	return slices.Contains(p.allowed, f.Rule) || slices.Contains(p.allowed, checker.All)
}

// judge describes the findings since the last call, if they fail the test.
func (p *pytest) judge() string {
	all := p.Rig.Checker.Findings()
	fresh := slices.DeleteFunc(slices.Clone(all[p.judged:]), p.isAllowed)
	p.judged = len(all)
	if passed, _ := (checker.Outcome{Findings: fresh, Strict: p.Strict}).Verdict(); passed {
		return ""
	}
	var texts []string
	for _, f := range fresh {
		texts = append(texts, checker.Describe(f))
	}
	return strings.Join(texts, "\n")
}

// end judges the state that the test has left, and takes its neurons and faults away, since what runs next may not use the fixture.
func (p *pytest) end() (failure string, err error) {
	r := p.Rig
	r.FinishProgram()
	failure = p.judge()
	p.shown = append(p.shown, r.Checker.EndTest(p.isAllowed)...)
	if r.Frames() == p.startFrames {
		p.silent = append(p.silent, p.name)
	}
	p.runner = 0
	return failure, r.PowerCycle(p.ownFaults)
}

// remarks names the silent tests. They do not fail, since a correct test may mean the driver to send nothing.
func (p *pytest) remarks() []string {
	const mostNamed = 5
	if len(p.silent) == 0 || !p.Rig.Checker.Checked() {
		return nil
	}
	names := strings.Join(p.silent[:min(mostNamed, len(p.silent))], ", ")
	if len(p.silent) > mostNamed {
		names += ", ..."
	}
	return []string{fmt.Sprintf("the driver sent nothing in %s with the neuromem fixture: %s", phrase.Plural(len(p.silent), "test"), names)}
}
