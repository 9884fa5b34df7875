package main

import (
	"os/exec"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/linux"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/spf13/cobra"
)

func (a *app) execCommand() *cobra.Command {
	s := &boardSession{session: session{app: a}}
	c := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARGS...]",
		Short: "Run a Linux program, unmodified, with the chip at /dev/spidev* and /dev/i2c-*",
		Long: `Run a program that drives a NeuroMem board, without the board. The program and its
children find the chip at /dev/spidev* and /dev/i2c-*. It may be written in any
language, and linked statically or dynamically.

The program keeps its descriptors, environment and signals. A report follows on
standard error. The exit status is the program's own if that is not 0. Otherwise it
is 1 if the checker found an error, or a warning under --strict, or if no command
reached the chip.`,
		Example: `  nmsim exec -- python3 test_board.py
  nmsim exec --strict --junit report.xml --board braincard -- ./driver_test
  nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w1@0x4a 0x06 r2
  nmsim exec --fault stuck-data --seed 7 --record traffic.nms -- ./driver_test`,
		Args: needs(1, -1, "a program to run"),
		RunE: func(_ *cobra.Command, args []string) error {
			path, _ := exec.LookPath(args[0])
			s.files.protect(append([]string{path}, args[1:]...)...)
			return s.end(s.runProgram(strings.Join(args, " "), func(r *rig.Rig) (int, []string, error) {
				s.files.leaveSignals()
				defer s.files.discardOnSignal()
				program := linux.Program{
					Rig: r, Args: args, OnWait: func(reason string) { s.remark("%s", reason) },
					Outputs: []string{s.reports.jsonPath, s.reports.junitPath, s.recordPath, s.save},
				}
				ending, err := program.Run()
				s.beforeExit = func() {
					if s.status == ending.Status {
						ending.Repeat()
					}
				}
				return ending.Status, ending.Remarks, err
			}))
		},
	}
	s.addBoardFlags(c)
	c.Flags().SetInterspersed(false)
	return c
}
