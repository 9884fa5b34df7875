package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

// reportFiles are a run's --junit and --json files. Each holds a failure from the
// start of the run, so that an older pass cannot outlive a run that is killed.
type reportFiles struct {
	junitPath, jsonPath string

	junit               report.JUnit
	json                *console.Printer
	junitFile, jsonFile *atomicfile.File
}

var errUnfinished = errors.New("the run has not finished: it is still going, or it was killed")

func (r *reportFiles) create(f *files) (err error) {
	r.junitFile, err = createReport(f, r.junitPath, junitKind, report.FailedJUnit)
	if err != nil {
		return err
	}
	r.jsonFile, err = createReport(f, r.jsonPath, jsonReportKind, report.FailedJSON)
	if r.jsonFile != nil {
		r.json = console.New(r.jsonFile)
	}
	return err
}

func createReport(f *files, path string, k atomicfile.Kind, failed func(io.Writer, error) error) (*atomicfile.File, error) {
	file, err := f.createAs(path, k)
	if file == nil || file.InPlace() {
		return file, err
	}
	return file, atomicfile.Write(path, func(w io.Writer) error { return failed(w, errUnfinished) })
}

// paths lists the reports that could be created.
func (r *reportFiles) paths() (paths []string) {
	for _, file := range []*atomicfile.File{r.junitFile, r.jsonFile} {
		if file != nil {
			paths = append(paths, file.Path())
		}
	}
	return paths
}

// commit writes both reports. The JUnit one comes second, and also tells if the other could not be written.
func (r *reportFiles) commit() (err error) {
	if r.jsonFile != nil {
		// The file keeps any error, and names itself in it.
		_ = r.json.Flush()
		err = r.jsonFile.Commit()
	}
	if r.junitFile == nil {
		return err
	}
	if err != nil {
		r.junit.Error("nmsim", err)
	}
	return errors.Join(err, r.junitFile.Fill(r.junit.Write))
}

// failNamedReports replaces the older reports that a command line names, after an
// error that kept the command from writing them. The line may not have parsed, and the
// report's own flag may be the misspelt one, so this only trusts what the files hold.
func failNamedReports(args, written []string, cause error) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for i, arg := range args {
		flag, path, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			path = args[i+1]
		}
		name := strings.ToLower(strings.TrimLeft(flag, "-"))
		resembles := func(known string) bool {
			return strings.Contains(name, known) || levenshtein.ComputeDistance(name, known) <= 2
		}
		if name == flag || !slices.ContainsFunc([]string{"junit", "json", "xml", "report"}, resembles) {
			continue
		}
		var failed func(io.Writer, error) error
		switch start := atomicfile.Head(path); {
		case slices.Contains(written, path), atomicfile.IsStandardStream(path):
		case jsonReportKind.Matches(path, start):
			failed = report.FailedJSON
		case report.IsOurJUnit(start):
			failed = report.FailedJUnit
		}
		if failed != nil {
			// The user is told of the cause, which matters more than this.
			_ = atomicfile.Write(path, func(w io.Writer) error { return failed(w, cause) })
		}
	}
}
