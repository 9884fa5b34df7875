package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/board"
	"github.com/nmsim/nmsim/firmware/host/linux"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/spf13/cobra"
)

func (a *app) execCommand() *cobra.Command {
	s := &boardSession{session: session{app: a}}
	var program linux.Program
	c := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARGS...]",
		Short: "Run a Linux program, unmodified, with the chip at /dev/spidev0.0 and /dev/i2c-*",
		Long: `Run a program that drives a NeuroMem board, without the board. The program and its
children find the chip at /dev/spidev0.0 and /dev/i2c-*. It may be written in any
language, and linked statically or dynamically. Python also gets RPi.GPIO.

The program keeps its descriptors, environment and signals. A report follows on
standard error. The exit status is the program's own if that is not 0. Otherwise it
is 1 if the checker found an error, or a warning under --strict, or if no command
reached the chip.`,
		Example: `  nmsim exec -- python3 test_board.py
  nmsim exec --strict --junit report.xml --board braincard -- ./driver_test
  nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w1@0x4a 0x06 r2
  nmsim exec --cs GPIO25 --stimulus button.csv --for 5s -- python3 app.py
  nmsim exec --fault stuck-data --seed 7 --record traffic.nms -- ./driver_test`,
		Args: needs(1, -1, "a program to run"),
		RunE: func(_ *cobra.Command, args []string) error {
			path, _ := exec.LookPath(args[0])
			s.files.protect(append([]string{path}, args[1:]...)...)
			program.Args = args
			return s.end(s.execute(&program))
		},
	}
	s.addBoardFlags(c)
	parsedFlag(c, &program.Address, "spidev", "the chip's `node`, as the B.C of /dev/spidevB.C (default 0.0)", linux.ParseSPIAddress)
	a.addDebuggingFlags(c, &program.Debugging)
	c.Flags().SetInterspersed(false)
	return c
}

func (s *boardSession) execute(program *linux.Program) error {
	s.board = cmp.Or(s.board, bus.NeuroShield)
	s.board.SelectPin = int(program.Address.SelectPin())
	if s.selectPin != nil && *s.selectPin < board.GPIO(0) {
		return fmt.Errorf("exec takes a Raspberry Pi's pin for --cs, by its BCM number: GPIO%d, not %[1]d", *s.selectPin)
	}
	program.FindSelect = s.selectPin == nil
	program.Outputs = []string{s.reports.jsonPath, s.reports.junitPath, s.recordPath, s.vcdPath, s.save}
	program.OnWait = func(reason string) { s.remark("%s", reason) }
	return s.runProgram(strings.Join(program.Args, " "), func(r *rig.Rig) (int, []string, error) {
		s.files.leaveSignals()
		defer s.files.discardOnSignal()
		program.Rig, program.Knowledge, program.Strict = r, s.knowledge, s.strict
		ending, err := program.Run()
		s.beforeExit = func() {
			if s.status == ending.Status {
				ending.Repeat()
			}
		}
		return ending.Status, ending.Remarks, err
	})
}
