package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	if runtime.GOOS == "linux" {
		// Debian keeps i2c-tools off an ordinary user's path.
		_ = os.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	}
	testscript.Main(m, map[string]func(){"nmsim": main})
}

// TestCommands runs the archives in testdata. Besides testscript's own commands they have:
//
//	status N COMMAND...   exec, and require that exit status
//	need TOOL...          skip without those tools; in CI, fail
//
// $ROOT is the checkout.
func TestCommands(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goSettings := goEnv(t, "GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN", "GOSUMDB")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("PYTHON", python)
			// A test that runs go or make shares the caches.
			env.Vars = append(env.Vars, goSettings...)
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "need": needCommand},
	})
}

func goEnv(t *testing.T, names ...string) (settings []string) {
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		settings = append(settings, names[i]+"="+strings.TrimSpace(value))
	}
	return settings
}

func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec does not wrap it
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func needCommand(ts *testscript.TestScript, _ bool, tools []string) {
	need(ts.Value("t").(testscript.T), ts.Name(), tools...)
}

func need(t interface {
	Skip(...any)
	Fatal(...any)
}, test string, tools ...string) {
	for _, tool := range tools {
		switch {
		case has(tool):
		case os.Getenv("CI") != "":
			t.Fatal(tool + " is missing")
		default:
			fmt.Printf("SKIPPED %s: it needs %s\n", test, tool)
			t.Skip()
		}
	}
}

// python is Debian's, which has the modules that apt installs.
const python = "/usr/bin/python3"

func has(tool string) bool {
	if module, ok := strings.CutPrefix(tool, "python3-"); ok {
		return exec.Command(python, "-c", "import "+module).Run() == nil
	}
	switch tool {
	case "seccomp":
		return exec.Command("nmsim", "exec", "--allow", "all", "true").Run() == nil
	case "static-libc":
		path, _ := exec.Command("cc", "-print-file-name=libc.a").Output()
		return filepath.IsAbs(string(path))
	}
	_, err := exec.LookPath(tool)
	return err == nil
}
