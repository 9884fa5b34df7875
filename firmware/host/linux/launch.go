//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// launchVariable is set in a process that is to become the program. It holds a launchOrder.
const launchVariable = "NMSIM_LAUNCH"

// A launchOrder is what the launcher needs, apart from the program's arguments and environment.
type launchOrder struct {
	socket, witnessSocket int
	timed                 bool
	path                  string
}

const launchFormat = "%d %d %t %q"

// Launch must be the first call in the main function of a binary that uses
// [Program.Run]. Go cannot install a filter between fork and exec, so Run starts
// the binary again, and Launch there installs it and becomes the program.
func Launch() {
	var o launchOrder
	_, err := fmt.Sscanf(os.Getenv(launchVariable), launchFormat, &o.socket, &o.witnessSocket, &o.timed, &o.path)
	if err != nil {
		return
	}
	_ = unix.Send(o.socket, []byte(o.become().Error()), 0)
	os.Exit(127)
}

// become replaces this process with the program. It returns only if it fails.
func (o launchOrder) become() error {
	// The filter, the mask and the death signal belong to one thread, which must be the one that executes the program.
	runtime.LockOSThread()
	unix.CloseOnExec(o.socket)
	unix.CloseOnExec(o.witnessSocket)
	// SIGKILL cannot be relayed, and the program could open no file without us.
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return err
	}
	if err := forkWitness(o.witnessSocket, o.socket); err != nil {
		return fmt.Errorf("cannot start a process: %w", err)
	}
	listener, err := installFilter(o.timed)
	if err != nil {
		return fmt.Errorf("the kernel refused the seccomp filter: %w; %s", explainRefusal(err), otherInterfaces)
	}
	// The filter traps sendmsg and nobody serves it yet, so another thread makes this call.
	sent := make(chan error)
	go func() { sent <- unix.Sendmsg(o.socket, []byte{0}, unix.UnixRights(listener), nil, 0) }()
	if err := <-sent; err != nil {
		return err
	}
	// The supervisor first proves that it can reach into this process.
	signals := make([]signalState, 1)
	if n, _, _ := unix.Recvfrom(o.socket, bytesOf(signals...), 0); n <= 0 {
		os.Exit(127)
	}
	signals[0].apply()
	environment := slices.DeleteFunc(os.Environ(), isLaunchVariable)
	err = unix.Exec(o.path, os.Args[1:], environment)
	if errors.Is(err, unix.ENOEXEC) && isText(o.path) {
		// Shells and execvp take a file with no "#!" line for a shell script.
		err = unix.Exec("/bin/sh", append([]string{"/bin/sh", o.path}, os.Args[2:]...), environment)
	}
	return fmt.Errorf("cannot run %s: %w", o.path, err)
}

func isLaunchVariable(setting string) bool { return strings.HasPrefix(setting, launchVariable+"=") }

// isText tells a script from a program for another processor.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It was only read.
	start := make([]byte, 80)
	n, _ := file.Read(start)
	return !slices.Contains(start[:n], 0)
}

func explainRefusal(err error) error {
	switch {
	case errors.Is(err, unix.EINVAL):
		return fmt.Errorf("%w (it needs Linux 5.19 or later, and no emulator in between)", err)
	case errors.Is(err, unix.EBUSY):
		return fmt.Errorf("%w (another supervisor, such as an outer nmsim exec or WSL's, has this process's only listener)", err)
	}
	return fmt.Errorf("%w (a container's profile may forbid seccomp, or the kernel lack it)", err)
}

// A launcher is the process that becomes the program, as its parent sees it.
type launcher struct {
	pid, socket int
	witness     witness
}

func startLauncher(path string, args []string, timed bool) (*launcher, error) {
	var ours, theirs [2]int
	for i := range ours {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET, 0)
		if err != nil {
			return nil, err
		}
		ours[i], theirs[i] = ends[0], ends[1]
		unix.CloseOnExec(ours[i])
		defer unix.Close(theirs[i]) //nolint:errcheck // The launcher has its own descriptor.
	}
	order := fmt.Sprintf(launchVariable+"="+launchFormat, theirs[0], theirs[1], timed, path)
	l := &launcher{socket: ours[0], witness: witness{socket: ours[1]}}
	var err error
	l.pid, err = syscall.ForkExec("/proc/self/exe", append([]string{os.Args[0]}, args...),
		&syscall.ProcAttr{Env: append(slices.DeleteFunc(os.Environ(), isLaunchVariable), order), Files: []uintptr{0, 1, 2}})
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// close also ends the witness, and a launcher that still waits for us.
func (l *launcher) close() {
	_ = unix.Close(l.socket)
	_ = unix.Close(l.witness.socket)
}

// takeListener receives the filter's listener, and lets the launcher execute the program with that signal state.
func (l *launcher) takeListener(signals signalState) (listener, error) {
	text, fds, err := l.receive()
	switch {
	case err != nil:
		return 0, err
	case text == "":
		return 0, errors.New("the launcher ended before it could start the program")
	case len(fds) == 0:
		return 0, errors.New(text)
	}
	probe := call{thread: task(l.pid)}
	if err := probe.read(1, make([]byte, 1)); !errors.Is(err, unix.EFAULT) {
		_ = unix.Close(fds[0])
		return 0, fmt.Errorf("the kernel refused access to the program's memory: %w "+
			"(see /proc/sys/kernel/yama/ptrace_scope, or the container's profile); %s", err, otherInterfaces)
	}
	return listener(fds[0]), unix.Send(l.socket, bytesOf(signals), unix.MSG_NOSIGNAL)
}

// execError waits for the exec, which closes the launcher's socket if it succeeds.
func (l *launcher) execError() error {
	text, _, err := l.receive()
	if text != "" {
		return errors.New(text)
	}
	return err
}

func (l *launcher) receive() (text string, fds []int, err error) {
	data, control := make([]byte, 8192), make([]byte, unix.CmsgSpace(4))
	n, controlLength, _, _, err := unix.Recvmsg(l.socket, data, control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return "", nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlLength])
	if len(messages) > 0 {
		fds, err = unix.ParseUnixRights(&messages[0])
	}
	return string(data[:n]), fds, err
}
