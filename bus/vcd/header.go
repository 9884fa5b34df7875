package vcd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

// Limits on a header.
const (
	MaxVariables = 2_000_000
	MaxScopePath = 4096 // bytes
)

// A Variable is a signal that a file declares.
type Variable struct {
	Scope string // with dots between its parts
	Name  string // without its range
	Width int
	Low   int  // the index of its lowest bit
	Slice bool // it has a range or an index
	Code  string
}

// Path is the variable's full name.
func (v *Variable) Path() string { return strings.TrimPrefix(v.Scope+"."+v.Name, ".") }

// A Header is what a file declares.
type Header struct {
	Variables []Variable
	// Version names the program that wrote the file.
	Version string
	// Tick is the timescale, or 0 if the file has none.
	Tick registers.Seconds
	// SamplePeriod is a logic analyser's, if sigrok's comment gives it.
	SamplePeriod registers.Seconds
	// Sampled is set if the file is known to come from a logic analyser.
	Sampled bool
	// Origin is the time that the analyser gave to tick 0. It is negative before a trigger, and otherwise 0.
	Origin registers.Seconds
}

// Declared returns the header of the reader that embeds it.
func (h *Header) Declared() *Header { return h }

func (h *Header) read(s *scanner) error {
	var scopes []string // each with the path to it
	for first := true; ; first = false {
		word := s.word()
		if first && string(word) == "META" {
			// sigrok-cli puts "META samplerate: N" before the header.
			_, _, word = s.word(), s.word(), s.word()
		}
		switch {
		case len(word) == 0 && first:
			return s.fail("the file is empty, not a VCD")
		case len(word) == 0:
			return s.fail("the file is cut off before $enddefinitions")
		case word[0] != '$':
			return s.fail("this is not a VCD: found %s in place of a keyword such as $timescale", quote(word))
		}
		keyword := string(word)
		words, err := s.section(keyword)
		if err != nil {
			return err
		}
		scope := ""
		if len(scopes) > 0 {
			scope = scopes[len(scopes)-1]
		}
		switch keyword {
		case "$enddefinitions":
			return nil
		case "$timescale":
			h.Tick, err = parseTimescale(strings.Join(words, ""))
		case "$version":
			h.Version = strings.Join(words, " ")
		case "$comment":
			h.noteSampleRate(words)
		case "$scope":
			scope = strings.TrimPrefix(scope+"."+strings.Join(words[min(1, len(words)):], " "), ".")
			if len(scope) > MaxScopePath {
				err = fmt.Errorf("a scope's path is longer than the limit of %d bytes", MaxScopePath)
			}
			scopes = append(scopes, scope)
		case "$upscope":
			scopes = scopes[:max(0, len(scopes)-1)]
		case "$var":
			err = h.declare(scope, words)
		}
		if err != nil {
			return s.fail("%v", err)
		}
	}
}

func parseTimescale(text string) (registers.Seconds, error) {
	unit := strings.TrimLeft(text, "0123456789.")
	count, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	size, known := map[string]float64{"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "ps": 1e-12, "fs": 1e-15}[strings.ToLower(unit)]
	if err != nil || !known || count <= 0 {
		return 0, fmt.Errorf("%s is not a timescale, such as 1ns", quote([]byte(text)))
	}
	return registers.Seconds(count * size), nil
}

// noteSampleRate reads "Acquisition with 8/16 channels at 100 MHz".
func (h *Header) noteSampleRate(words []string) {
	if at := slices.Index(words, "at"); at > 0 && words[0] == "Acquisition" {
		if rate, err := registers.ParseFrequency(strings.Join(words[at+1:], "")); err == nil {
			h.SamplePeriod, h.Sampled = rate.Seconds(1), true
		}
	}
}

func (h *Header) declare(scope string, words []string) error {
	if len(words) < 4 {
		return errors.New("$var needs a type, a width, a code and a name")
	}
	if len(h.Variables) == MaxVariables {
		return fmt.Errorf("there are more signals than the limit of %d; dump fewer scopes", MaxVariables)
	}
	width, err := strconv.Atoi(words[1])
	if err != nil || width < 0 {
		return fmt.Errorf("%s is not the width of a signal", quote([]byte(words[1])))
	}
	h.Variables = append(h.Variables, NewVariable(scope, strings.TrimPrefix(strings.Join(words[3:], ""), `\`), words[2], width))
	return nil
}

// NewVariable takes any range or index, such as [3:0], off the name.
func NewVariable(scope, name, code string, width int) Variable {
	v := Variable{Scope: scope, Name: name, Code: code, Width: width}
	if open := strings.LastIndexByte(v.Name, '['); open > 0 && strings.HasSuffix(v.Name, "]") {
		left, right, ranged := strings.Cut(v.Name[open+1:len(v.Name)-1], ":")
		low, err := strconv.Atoi(left)
		if other, otherErr := strconv.Atoi(right); ranged && otherErr == nil {
			low = min(low, other)
		}
		if err == nil {
			v.Name, v.Low, v.Slice = v.Name[:open], low, true
		}
	}
	return v
}
