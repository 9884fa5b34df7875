package waveform_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/capture/samples"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/waveform"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

func findings(r *rig.Rig) (all []string) {
	for _, f := range r.Checker.Findings() {
		// Only a capture is blamed for having no read.
		if f.Rule != "replies-unchecked" || f.Level != registers.Warning {
			all = append(all, fmt.Sprintf("%v %s x%d", f.Level, f.Rule, f.Count))
		}
	}
	return all
}

// draw runs a script over a link. It returns a nil rig if the script's part has no such link.
func draw(t *testing.T, text string, via rig.Interface) (r *rig.Rig, vcd *bytes.Buffer) {
	vcd = new(bytes.Buffer)
	out := bufio.NewWriter(vcd)
	var probe *waveform.SerialProbe
	runner := &script.Runner{OnFailure: func(string) {}, OnRead: func(registers.Address, uint16) {}}
	runner.Open = func(part registers.Part, chips int) (_ script.Target, err error) {
		r, err = rig.New(rig.Config{Part: part, Chips: chips, Via: via})
		if err != nil {
			return script.Target{}, err
		}
		probe = waveform.AttachSerial(r, waveform.Options{}, false)
		probe.WriteVCD(out, false)
		return r.Target(), nil
	}
	if err := runner.Run(strings.NewReader(text)); err != nil && r != nil {
		t.Fatal(err)
	} else if err != nil {
		return nil, nil
	}
	r.Finish()
	if err := probe.Finish(); err != nil || out.Flush() != nil {
		t.Fatal(err)
	}
	return r, vcd
}

// isLong finds the few scripts whose waveforms would have hundreds of megabytes.
func isLong(text string) bool {
	var r *rig.Rig
	runner := &script.Runner{OnFailure: func(string) {}, OnRead: func(registers.Address, uint16) {}}
	runner.Open = func(part registers.Part, chips int) (script.Target, error) {
		r, _ = rig.New(rig.Config{Part: part, Chips: chips})
		return r.Target(), nil
	}
	return runner.Run(strings.NewReader(text)) == nil && r.Chip.Commands() > 10_000
}

func TestCheckFindsWhatTheRunFound(t *testing.T) {
	scripts := map[string]string{}
	for _, rule := range checker.Rules() {
		if rule.Trips != "" {
			scripts[rule.Name], scripts["not "+rule.Name] = rule.Trips, rule.Avoids
		}
	}
	paths, _ := filepath.Glob("../../../../testdata/conformance/*.nms")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		// A waveform does not carry the rules that its script allows.
		scripts[filepath.Base(path)] = strings.ReplaceAll(string(text), "\nallow ", "\n# ")
	}
	for name, text := range scripts {
		for _, via := range []rig.Interface{rig.SPI, rig.I2C} {
			if via == rig.I2C && strings.Contains(text, "DYN.") {
				continue // The co-processor has no address there.
			}
			if isLong(text) {
				continue
			}
			live, vcd := draw(t, text, via)
			if live == nil {
				continue
			}
			file, err := samples.Open(vcd)
			if err != nil {
				t.Fatal(err)
			}
			config := rig.Config{Board: capture.Board(file.Declared(), nil)}
			config.Part, config.Chips = capture.Hardware(file.Declared())
			replayed, _ := rig.New(config)
			result, err := replayed.Check(&capture.Check{OnFailure: func(message string) { t.Errorf("%s on %v: %s", name, via, message) }}, file)
			if err != nil || result.Commands != live.Chip.Commands() || !slices.Equal(findings(live), findings(replayed)) {
				t.Errorf("%s on %v: the run had %d commands and %v; its waveform has %d and %v (%v)",
					name, via, live.Chip.Commands(), findings(live), result.Commands, findings(replayed), err)
			}
		}
	}
}
