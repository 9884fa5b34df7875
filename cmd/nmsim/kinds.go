package main

import (
	"path/filepath"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

var (
	junitKind      = atomicfile.BeginsLike("a JUnit report", `\s*(<\?xml[^>]*>\s*)?<testsuite`)
	jsonReportKind = atomicfile.BeginsLike("a JSON report of nmsim", `\{"type":"(command|read|failure|finding|summary)"`)
	vcdKind        = atomicfile.BeginsLike("a VCD", `\s*(META |\$(date|version|timescale|comment|scope)\s)`)
	responsesKind  = atomicfile.BeginsLike("a table of responses", `answer 1\b`)
	recordedScript = atomicfile.BeginsLike("", `chip (nm500|cm1k|curie) \d+\n`)
	scriptKind     = atomicfile.Kind{Name: "a script", Matches: func(path string, head []byte) bool {
		return strings.EqualFold(filepath.Ext(path), ".nms") || recordedScript.Matches(path, head)
	}}
)

// kindOf returns the kind of an output whose extension chooses its format.
func kindOf(path string) atomicfile.Kind {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return atomicfile.BeginsLike("a PNG picture", `.PNG`)
	case ".svg":
		return atomicfile.BeginsLike("an SVG picture", `.*<svg`)
	}
	return knowledgefile.KindOf(path)
}
