package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/reference"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/shell"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

const shellHelp = `Script statements run as you type them:
  vector 11 11 11 11     write CAT 55     read DIST     read CAT == 55     repeat N ... end
Besides those:
  neurons [FIRST[..LAST]]   the neurons, with their state, distance, AIF, ID and UNC
  explain NAME              a register, or a rule of the checker
  save FILE.nms             what you typed, as a script
  save FILE.nmk             the neurons, in any knowledge format but .nms
  help, quit
Tab completes, the arrows recall earlier lines, and Ctrl-C stops a long statement.
`

type shellSession struct {
	session
	runner      script.Runner
	rig         *rig.Rig
	echo        shell.Echo
	typed       []string // the script so far
	interactive bool
	asked       bool       // a line was one of the shell's own
	busy        sync.Mutex // while a line runs, and from the end on
	chipLine    int        // from 1, if it has one
}

func (a *app) shellCommand() *cobra.Command {
	s := &shellSession{session: session{app: a}}
	c := &cobra.Command{
		Use:     "shell [flags]",
		Short:   "Type script statements at a prompt",
		Long:    shellHelp,
		Example: "  nmsim shell\n  nmsim shell --chip cm1k --load digits.nmk",
		Args:    needs(0, 0, "no arguments"),
		RunE:    func(*cobra.Command, []string) error { return s.run() },
	}
	s.addChipFlags(c)
	return c
}

func (s *shellSession) run() error {
	if err := s.begin(report.To(s.out, false)); err != nil {
		return err
	}
	// A terminal that has closed is no longer one, so this is asked only once.
	s.interactive, s.echo.Printer = console.IsTerminal(s.stdin), s.out
	s.runner.File, s.runner.Open = "shell", s.openChip
	s.runner.OnFailure = func(message string) { s.fail(s.runner.Place(), message) }
	s.interruptOnCtrlC()

	var err error
	if s.interactive {
		s.files.onSignal.Store(new(s.hangUp))
		s.out.Printf("nmsim %s. Type help for help, and quit or Ctrl-D to leave.\n", versionText())
		err = shell.Prompt(s.runner.Depth, s.enter)
	} else {
		err = script.EachLine(s.stdin, func(line []byte) error { return s.enter(string(line)) })
	}
	// The lock is never released: a signal from here on must not cut the save short.
	s.busy.Lock()
	if err != nil && !errors.Is(err, io.EOF) {
		s.complain(err)
	}
	return s.finish()
}

// hangUp saves the neurons when the terminal closes, or a signal ends the shell.
func (s *shellSession) hangUp() {
	s.runner.Interrupt.Store(true)
	s.busy.Lock()
	if err := s.finish(); err != nil {
		s.complain(err)
	}
}

func (s *shellSession) finish() error {
	if s.runner.Depth() > 0 {
		s.mistake(errors.New("a repeat had no end, and did not run"))
	}
	if err := s.runner.Start(); err != nil {
		return err
	}
	if s.interactive {
		// A person who explores has seen each mistake, and is given no verdict.
		return s.saveKnowledge(s.rig, true)
	}
	if s.asked {
		// Input that asks for help, or for the neurons, is not an empty test.
		s.rig.Checker.MarkChecked()
	}
	s.rig.Finish()
	summary := report.Summarize("shell", s.rig, s.runner.Timed())
	s.judge(summary)
	return s.saveKnowledge(s.rig, s.status == 0)
}

func (s *shellSession) interruptOnCtrlC() {
	interrupts := make(chan os.Signal, 1)
	if s.interactive {
		signal.Reset(os.Interrupt)
		signal.Notify(interrupts, os.Interrupt)
	}
	go func() {
		for range interrupts {
			s.runner.Interrupt.Store(true)
		}
	}()
}

func (s *shellSession) openChip(part registers.Part, chips int) (script.Target, error) {
	config := s.config(part, chips)
	config.Place = s.runner.Place
	config.Observers = append(config.Observers, s.echo.Observe)
	r, err := s.build(config)
	if err != nil {
		return script.Target{}, err
	}
	s.rig = r
	if chips != 0 {
		s.chipLine = len(s.typed) + 1
	}
	return r.Target(), nil
}

// enter takes one line. It gives io.EOF to quit, and no other error: a mistake loses nothing.
func (s *shellSession) enter(line string) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	word, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
	argument = strings.TrimSpace(argument)
	var err error
	var isStatement bool
	switch strings.ToLower(word) {
	case "quit", "exit":
		return io.EOF
	case "help", "?":
		s.out.Printf("%s", shellHelp)
	case "explain":
		err = reference.Explain(s.out, argument)
	case "neurons":
		err = s.runner.Start()
		if err == nil {
			err = shell.Neurons(s.out, s.rig.Chip, argument)
		}
	case "save":
		err = s.saveTo(strings.Trim(argument, `"'`))
	default:
		isStatement, err = true, s.statement(line)
	}
	s.asked = s.asked || !isStatement
	if err != nil {
		s.mistake(err)
	}
	return s.out.Flush()
}

// mistake only counts against the exit status where nobody was there to mend it.
func (s *shellSession) mistake(err error) {
	s.show(err)
	if !s.interactive {
		s.raise(statusBadInput)
	}
}

func (s *shellSession) statement(line string) error {
	s.runner.Interrupt.Store(false)
	err := s.runner.Enter([]byte(line))
	s.echo.End()
	switch {
	case s.runner.Lines() == len(s.typed):
		return err
	case errors.Is(err, script.ErrInterrupted):
		line += " # interrupted"
	case err != nil:
		line = "# " + line
	}
	s.typed = append(s.typed, line)
	return err
}

func (s *shellSession) saveTo(path string) error {
	if err := s.runner.Start(); err != nil {
		return err
	}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == "":
		return errors.New("save needs a file: FILE.nms for the script, or FILE.nmk for the neurons")
	case extension == ".nms" && s.runner.Depth() > 0:
		return errors.New("end the repeat first")
	case extension == ".nms" && !s.rig.Checker.Checked() && len(atomicfile.Head(path)) > 0:
		return fmt.Errorf("%s stays as it was, since no statement has reached the chip", path)
	case extension != ".nms" && !s.interactive && s.hasFailed() && len(atomicfile.Head(path)) > 0:
		return fmt.Errorf("%s stays as it was, since the run has failed", path)
	case extension != ".nms" && s.wouldEmpty(path, s.rig):
		return fmt.Errorf("%s stays as it was, since it holds neurons and the chip has none", path)
	case extension == ".nms":
		file, err := s.files.createAs(path, scriptKind)
		if err == nil {
			err = file.Fill(s.writeScript)
		}
		if err != nil {
			return err
		}
	default:
		if err := s.writeKnowledge(path, s.rig); err != nil {
			return err
		}
	}
	s.out.Printf("saved %s\n", console.Safe(path))
	return nil
}

func (s *shellSession) hasFailed() bool {
	passed, _ := checker.Outcome{Findings: s.rig.Checker.Findings(), Failure: s.firstFailure, Status: s.status, Strict: s.strict}.Verdict()
	return !passed
}

// writeScript puts what the flags chose into the script, so that it runs alike without them.
func (s *shellSession) writeScript(w io.Writer) error {
	fmt.Fprintf(w, "chip %s %d\n", s.rig.Chip.Part().Name, s.rig.Chip.Chips())
	if s.load != "" {
		fmt.Fprintln(w, s.loadReminder())
	}
	if len(s.allow) > 0 {
		fmt.Fprintf(w, "allow %s\n", strings.Join(s.allow, " "))
	}
	for i, line := range s.typed {
		if i+1 != s.chipLine {
			fmt.Fprintln(w, line)
		}
	}
	return nil
}
