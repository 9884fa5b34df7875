//go:build linux && (amd64 || arm64)

package linux

import (
	"archive/zip"
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/sys/unix"
)

//go:embed all:python/RPi/*.py all:python/*.py python/nmsim-0.dist-info
var standIns embed.FS

// isMissingPythonArchive reports whether a path is like /usr/lib/python311.zip,
// beside the standard library in /usr/lib/python3.11. Python always has that
// archive on its module path, and it rarely exists. Serving the stand-in modules
// there needs no environment variable and no temporary directory.
func isMissingPythonArchive(name string) bool {
	directory, base := path.Split(name)
	if !strings.HasPrefix(base, "python3") || !strings.HasSuffix(base, ".zip") {
		return false
	}
	minorVersion := strings.TrimSuffix(strings.TrimPrefix(base, "python3"), ".zip")
	_, archiveErr := os.Lstat(name)
	_, libraryErr := os.Stat(directory + "python3." + minorVersion + "/os.py")
	return archiveErr != nil && libraryErr == nil
}

// pythonArchive is not compressed, since Python may lack zlib. Writing it to memory cannot fail.
func pythonArchive(debugging callstack.Options) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	modules, _ := fs.Sub(standIns, "python")
	_ = fs.WalkDir(modules, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() || name == "sitecustomize.py" && debugging.Lines == callstack.Off && debugging.BreakOn == nil {
			return nil
		}
		source, _ := fs.ReadFile(modules, name)
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		_, err := file.Write(source)
		return err
	})
	_ = archive.Close()
	return data.Bytes()
}

// Our modules open a file whose path is this and a request, and read the reply from it. The request's
// fields are a function's name and its arguments. python/_nmsim.py is the other side.
const (
	pythonPrefix         = "/dev/nmsim-python/"
	pythonSeparator      = "\x1F"
	longestPythonRequest = 64 << 20
)

func (s *supervisor) servePython(c *call, request string) (reply []byte) {
	function, arguments, _ := strings.Cut(request, pythonSeparator)
	switch function {
	case "hooked":
		var mainThread task
		if takesMainThreadSignal := arguments == "True"; takesMainThreadSignal {
			mainThread = c.thread
		}
		s.stacks.pythons[c.thread.process()] = mainThread
	case "stack":
		return s.takePythonStack(c.thread, arguments)
	default:
		s.stacks.servesFixture = true
		return s.test.serve(c.thread, function, arguments)
	}
	return nil
}

// These signals make a thread send its stack, as soon as its system call has returned.
const mainThreadSignal, otherThreadSignal unix.Signal = 62, 63

// askPython reports whether the thread is one that will answer.
func (s *supervisor) askPython(thread task, status procTable) bool {
	process, signal := status.process(), otherThreadSignal
	mainThread, hooked := s.stacks.pythons[process]
	if thread == mainThread {
		signal = mainThreadSignal
	}
	willAnswer := status.signals("SigCgt") &^ status.signals("SigBlk")
	return hooked && willAnswer.has(signal) && !s.isDebugged(status) && unix.Tgkill(int(process), int(thread), signal) == nil
}

// systemPython matches our own modules, test runners, and the libraries that only carry transfers.
var systemPython = regexp.MustCompile(`^<frozen |/python3\d+\.zip/|/bin/py\.?test[^/]*$|-packages/(_pytest|pytest\w*|pluggy|xdist|execnet|coverage|smbus2|periphery|Adafruit_PureIO)[/.]`)

// takePythonStack takes the standard library's directory, and then the file, line and function of each call.
func (s *supervisor) takePythonStack(thread task, stack string) (reply []byte) {
	if c := s.stacks.awaited[thread]; c != nil && c.breaks {
		reply = []byte("break")
	}
	directory := thread.target(unix.AT_FDCWD)
	s.stacks.complete(thread, func(into *registers.Stack) {
		var calls []registers.Call
		fields := strings.Split(stack, pythonSeparator)
		for rest := fields[1:]; len(rest) >= 3; rest = rest[3:] {
			call := registers.Call{File: rest[0], Function: rest[2]}
			call.Line, _ = strconv.Atoi(rest[1])
			inLibrary := strings.HasPrefix(call.File, fields[0]+"/") && !strings.Contains(call.File, "-packages/")
			if inLibrary || systemPython.MatchString(call.File) {
				continue
			}
			if !path.IsAbs(call.File) && !strings.HasPrefix(call.File, "<") {
				call.File = path.Join(directory, call.File)
			}
			calls = append(calls, call)
		}
		callstack.Fill(into, calls)
	})
	return reply
}
