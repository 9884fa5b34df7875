package knowledgefile_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestJSONAsEditorsSaveIt(t *testing.T) {
	clean := encode(t, ".json", sample())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string][]byte{
		"byte-order mark":         append([]byte("\uFEFF"), clean...),
		"UTF-16":                  wide,
		"CRLF":                    bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")),
		"whole numbers as floats": regexp.MustCompile(`([ \[]\d+)([,\]\n])`).ReplaceAll(clean, []byte("$1.0$2")),
		"an exponent":             bytes.ReplaceAll(clean, []byte("500"), []byte("5e2")),
		"a value a line":          bytes.ReplaceAll(clean, []byte(", "), []byte(" ,\n\t")),
	} {
		if k, err := decode(t, ".json", file); err != nil || !reflect.DeepEqual(k, sample()) {
			t.Errorf("%s: other knowledge, or %v", name, err)
		}
	}
}

func TestJSONMistakesAreNamed(t *testing.T) {
	clean := string(encode(t, ".json", sample()))
	for _, c := range [][3]string{
		{`[1, 2, 3]`, `[1, 256, 3]`, `neuron 1: component 2 is "256"`},
		{`[1, 2, 3]`, `[1, null]`, `component 2 is "null"`},
		{`[1, 2, 3]`, "[" + strings.Repeat("1,", 256) + "1]", "more than 256 components"},
		{`"aif": 3, `, ``, `neuron 2: it needs`},
		{`"aif": 3`, `"aif": -3`, `neuron 2: "aif" cannot be the number -3`},
		{`"degenerated": true`, `"degenerate": true`, `unknown field "degenerate"`},
		{`"category": 77`, `"category": 0`, "neuron 3 has category 0"},
		{`"category": 77`, `"category": 40000`, "beyond the last"},
		{`"gcr": 130`, `"gcr": 300`, `"gcr" cannot be the number 300`},
		{`"version": 1`, `"version": 3, "new": 1`, "version 3"},
		{`"neurons"`, `"cells"`, `unknown field "cells"`},
		{clean, `{"gcr": 1}`, `no "neurons"`},
		{`"aif": 3`, `"aif": 3, "AIF": 9`, `neuron 2: unknown field "AIF"; did you mean aif?`},
		{`"aif": 3`, `"aif": 3, "aif": 9`, `neuron 2: it has "aif" twice`},
		{`"aif": 3`, `"aif": 3.5`, `"aif" cannot be the number 3.5`},
		{`"aif": 3`, `"aif": "3"`, `"aif" cannot be the text "3"`},
		{`[1, 2, 3]`, `[1, 2.5]`, `component 2 is "2.5"`},
		{`"maxif": 500`, `"maxif": null`, `"maxif" cannot be null`},
		{`"maxif": 500`, `"MaxIF": 500`, `unknown field "MaxIF"`},
		{`"0": "noise"`, `"1": "noise"`, `it has "1" twice`},
		{`"0": "noise"`, `"01": "noise"`, `the key "01"`},
		{`"ncr": 130,`, ``, `item 2 of "contexts": it needs "ncr"`},
		{`"max": 7.9`, `"max": 7.9, "Max": 9`, `unknown field "Max"`},
		{`"max": 7.9`, `"mean": 7.9`, `unknown field "mean"`},
		{`"min": -0.1,`, ``, `it needs "min"`},
		{`"register": 129,`, ``, `it needs "register"`},
		{`"x",`, `null,`, `"features" cannot be null`},
		{`"x",`, strings.Repeat(`"x",`, 2000), `more than 1024 items`},
		{`"length": 2`, `"length": 2, "recipe": {"spectrum": 8}`, `unknown field "spectrum"`},
		{`"length": 2`, `"length": 2, "recipe": {"columns": {"count": 3, "features": [1], "label": 3}}`, "1 features for a length of 2"},
		{`"length": 2`, `"length": 2, "recipe": {"columns": {"count": 3, "features": [1, 4], "label": 3}}`, "column 4 of its recipe"},
		{`"cm1k"`, `"cm2k"`, "did you mean cm1k?"},
		{`"noise"`, `"crème"`, "both named"},
		{`crème`, "cr\xE8me", "not UTF-8"},
		{`"length": 2`, `"length": 3`, "names 2 features for a length of 3"},
		{`7.9`, `null`, `"max" cannot be null`},
		{`"neurons": [`, `"neurons": [,`, "not valid JSON after byte"},
		{`7.9`, `-7.9`, "no range"},
		{"]\n}\n", "]", "cut off"},
		{"]\n}\n", "]}{}", "goes on after"},
	} {
		_, err := decode(t, ".json", []byte(strings.Replace(clean, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
}

func TestTextFormatsHoldNoControlCharacters(t *testing.T) {
	k := sample()
	k.Names[1], k.Contexts[1].Features[0] = "\x1b[2J\u009b2J\x7f\rwrite FORGET", "\x1b]0;title\a"
	for _, extension := range []string{".json", ".h", ".nms"} {
		if raw := regexp.MustCompile(`[^\n\P{Cc}]`).Find(encode(t, extension, k)); raw != nil {
			t.Errorf("%s holds %q", extension, raw)
		}
	}
	if got := mustDecode(t, ".json", encode(t, ".json", k)); !reflect.DeepEqual(got, k) {
		t.Errorf("got %+v", got.Description)
	}
}

const headerUser = `#include <stdio.h>
#include "k.h"
int main(void) {
  KNOWLEDGE_WORD *second = knowledge_neurons + 260;
  printf("%d %d %d %d %u|%s|%s|%s %d", KNOWLEDGE_COUNT, (int)(sizeof knowledge_neurons / sizeof *second), second[0], second[1],
         (unsigned short)second[259], knowledge_name(second[259]), knowledge_name(1), knowledge_features_130[1], knowledge_component_130(0, 5.1));
  return 0;
}`

func TestTheHeaderCompiles(t *testing.T) {
	for compiler, flags := range map[string][]string{
		"cc":  {"-std=c99"},
		"c++": {"-std=c++11", "-x", "c++", "-DKNOWLEDGE_WORD=short"}, // as narrow as an AVR's int
	} {
		t.Run(compiler, func(t *testing.T) {
			if _, err := exec.LookPath(compiler); err != nil {
				t.Skip(err)
			}
			dir := t.TempDir()
			for name, text := range map[string][]byte{"k.h": encode(t, ".h", sample()), "main.c": []byte(headerUser)} {
				if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
					t.Fatal(err)
				}
			}
			program := filepath.Join(dir, "main.exe")
			build := exec.Command(compiler, append(flags, "-Wall", "-Wextra", "-Werror", "-o", program, filepath.Join(dir, "main.c"))...)
			if output, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			output, err := exec.Command(program).Output()
			want := "3 780 130 255 32770|" + sample().Names[2] + "|crème|y 166"
			if got := strings.ReplaceAll(string(output), "\r", ""); err != nil || got != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}
