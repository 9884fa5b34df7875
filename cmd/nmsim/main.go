// Nmsim simulates the NeuroMem chips. Run it without arguments for its commands.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/host/linux"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// version is set by the Makefile.
var version string

// The exit statuses of every command.
const (
	statusFailed   = 1 // an expectation or a check
	statusBadInput = 2 // or bad usage; any error that a command returns
)

// An app is what the commands share.
type app struct {
	stdin  io.Reader
	out    *console.Printer
	stderr io.Writer
	log    *zap.Logger
	files  files
	status int
	// written are the report files that the command has written, with any error in them.
	written    []string
	firstError error
	// beforeExit, if set, is the last thing to run. It may end the process by a signal.
	beforeExit func()
}

func main() {
	linux.Launch()
	a := &app{stdin: os.Stdin, out: console.New(os.Stdout), stderr: os.Stderr, log: zap.NewNop()}
	a.files.discardOnSignal(syscall.SIGPIPE)
	err := a.root().Execute()
	if unwritten := a.out.Flush(); err == nil && a.status != statusBadInput {
		err = unwritten
	}
	if err != nil {
		a.complain(err)
	}
	if a.firstError != nil {
		failNamedReports(os.Args[1:], a.written, a.firstError)
	}
	a.files.discard()
	if a.beforeExit != nil {
		a.beforeExit()
	}
	os.Exit(a.status)
}

// raise makes the exit status at least that.
func (a *app) raise(status int) { a.status = max(a.status, status) }

// complain reports an error, after all that was printed before it.
func (a *app) complain(err error) {
	a.raise(statusBadInput)
	a.firstError = cmp.Or(a.firstError, err)
	a.show(err)
}

// show is complain for an error that does not count against the exit status.
func (a *app) show(err error) {
	_ = a.out.Flush()
	stderr := console.New(a.stderr)
	if bad, ok := errors.AsType[*script.Error](err); ok {
		report.Diagnose(stderr, bad.Place, console.Red, "error", bad.Err.Error())
	} else {
		stderr.Printf("%s %s\n", stderr.Paint(console.Red, "nmsim:"), console.SafeLines(err.Error()))
	}
	_ = stderr.Flush()
}

// remark tells the user something on standard error, apart from the results.
func (a *app) remark(format string, args ...any) {
	_ = a.out.Flush()
	fmt.Fprintf(a.stderr, "nmsim: %s\n", console.Safe(fmt.Sprintf(format, args...)))
}

func (a *app) root() *cobra.Command {
	var verbose bool
	root := &cobra.Command{
		Use:   "nmsim",
		Short: "A cycle-accurate simulator of the NeuroMem chips: NM500, CM1K and Intel Curie",
		Long: `nmsim simulates the NeuroMem chips (NM500, CM1K and Intel Curie) to the clock.
Its timing is the datasheet's: no clock count was measured on silicon.

Exit status: 0 if the run passed; 1 if an expectation failed, the checker found an error,
or nothing was checked; 2 for bad usage or input.`,
		Example:       "  nmsim example simple | nmsim run -\n  nmsim explain CAT",
		Version:       versionText(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error {
			if verbose {
				encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
				a.log = zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(a.stderr)), zap.DebugLevel))
			}
			return checkFlags(c)
		},
	}
	root.PersistentFlags().BoolVarP(&verbose, "verbose", "v", false, "log what is being done, on standard error")
	root.SetFlagErrorFunc(explainFlagError)
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Scripts", a.runCommand(), a.shellCommand(), a.probeCommand(), a.exampleCommand(), a.explainCommand())
	group("Drivers", a.execCommand(), a.sketchCommand(), a.avrCommand(), a.serveCommand())
	group("Timing", a.timingCommand(), a.checkCommand(), a.benchCommand())
	group("Knowledge", a.learnCommand(), a.classifyCommand(), a.plotCommand(), a.knowledgeCommand(), a.dynCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	makeAlike(root)
	return root
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	if version == "" {
		return "devel"
	}
	return version
}
