package script_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
	"golang.org/x/text/encoding/unicode"
)

type outcome struct {
	reads    []uint16
	failures []string
	clocks   uint64
	err      error
}

func runWith(text io.Reader, prepare func(*script.Runner, *rig.Config)) (o outcome) {
	var r *rig.Rig
	var config rig.Config
	runner := &script.Runner{File: "a.nms"}
	runner.Open = func(part registers.Part, chips int) (_ script.Target, err error) {
		config.Part, config.Chips = part, chips
		r, err = rig.New(config)
		if err != nil {
			return script.Target{}, err
		}
		return r.Target(), nil
	}
	runner.OnRead = func(_ registers.Address, value uint16) { o.reads = append(o.reads, value) }
	runner.OnFailure = func(message string) {
		o.failures = append(o.failures, fmt.Sprintf("%d: %s", runner.Place().Line, message))
	}
	prepare(runner, &config)
	o.err = runner.Run(text)
	if r != nil {
		o.clocks = r.Chip.Clock()
	}
	return o
}

func run(text string) outcome {
	return runWith(strings.NewReader(text), func(*script.Runner, *rig.Config) {})
}

func conformance(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("../../testdata/conformance/*.nms")
	if len(paths) < 8 {
		t.Fatalf("only %d conformance scripts", len(paths))
	}
	scripts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		scripts[filepath.Base(path)] = string(text)
	}
	return scripts
}

func TestEachExpectedValueOfTheConformanceScriptsMatters(t *testing.T) {
	expected := regexp.MustCompile(`(?:==| in|clocks|aif|minif|cat|ncr|fires|id|unc) (\d\w*)`)
	for name, text := range conformance(t) {
		text = regexp.MustCompile(`#.*`).ReplaceAllString(text, "")
		if o := run(text); o.err != nil || o.failures != nil {
			t.Fatalf("%s: %+v", name, o)
		}
		places := expected.FindAllStringSubmatchIndex(text, -1)
		for _, at := range places {
			value, _ := strconv.ParseUint(text[at[2]:at[3]], 0, 32)
			line := strings.Count(text[:at[2]], "\n") + 1
			o := run(text[:at[2]] + fmt.Sprint(value^1) + text[at[3]:])
			if o.err != nil || len(o.failures) != 1 || !strings.HasPrefix(o.failures[0], fmt.Sprint(line, ":")) {
				t.Errorf("%s with line %d changed: %+v", name, line, o)
			}
		}
		if len(places) == 0 {
			t.Errorf("%s expects nothing", name)
		}
	}
}

func TestSpellings(t *testing.T) {
	const clean = "# a comment\nvector 1 20 200\nwrite CAT 33\nvector 1 20 210\nread DIST\nread CAT\n"
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return text
	}
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"BOM": "\uFEFF" + clean, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"no last newline": strings.TrimSpace(clean), "upper": strings.ToUpper(clean), "Latin-1": "# caf\xe9\n" + clean,
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"), "tabs": strings.ReplaceAll(clean, " ", "\t"),
		"hexadecimal":    strings.NewReplacer("1 20 200", "0x01, 0X14, 0xc8 ", "1 20 210", "0x1 0x14 0xD2").Replace(clean),
		"as in a manual": "Write CM_COMP, 0x01, 020;\nWrite CM_LCOMP,0b11001000; // last\nWrite 4, 33;\nvector 1,  20,210#x\nRead NM_DIST;\nread 0x4",
	} {
		// A byte at a time, a line's ending falls across reads.
		o := runWith(iotest.OneByteReader(strings.NewReader(text)), func(*script.Runner, *rig.Config) {})
		if o.err != nil || !slices.Equal(o.reads, []uint16{10, 33}) || o.clocks != 48 {
			t.Errorf("%s: %+v", name, o)
		}
	}
}

func TestValues(t *testing.T) {
	o := run(`write NSR 0x10
write COMP 3..1 7*2 254..255 0 9 10 99 100 255 300 in 14
write INDEXCOMP
read COMP==3..1 7 _ 254..255 0 9 10 99 100 255 44
read AIF mask 0xF000
read AIF == 0x4FFF mask 0xF000 in 1
repeat 2
  repeat 3
    read MINIF
  end
  repeat 0
    read AIF
  end
end
repeat 4294967295
  repeat 4294967295
  end
end
mark
idle 4294967295
expect clocks <= 4294967295`)
	if o.err != nil || o.failures != nil || !slices.Equal(o.reads, []uint16{0x4000, 2, 2, 2, 2, 2, 2}) {
		t.Errorf("%+v", o)
	}
}

func TestFailures(t *testing.T) {
	for text, want := range map[string]string{
		"read MINIF == 2 3 4 in 9":               "1: read MINIF: value 2: expected 3, got 2",
		"read DIST == 4":                         "1: read DIST: expected 4, got 0xFFFF (no answer)",
		"vector 1 2 in 1":                        "1: vector: expected 1 clock, took 2",
		"idle 5\nexpect clocks <= 4":             "2: clocks: expected at most 4 since the mark, got 5",
		"expect status identified":               "1: status: expected identified, got unknown",
		"expect neuron 1 aif 0x4000 state idle":  "1: neuron 1: expected state idle, got ready",
		"poll MINIF == 3 within 5":               "1: poll MINIF: expected 3 within 5 clocks, got 2 after 5",
		"poll DIST == 0xFFFF mask 255 within 17": "1: poll DIST: expected 255 within 17 clocks, got 255 after 18",
	} {
		if o := run(text + "\nread GCR"); o.err != nil || !slices.Equal(o.failures, []string{want}) || len(o.reads) != 1 {
			t.Errorf("%s: %+v", text, o)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\nwirte CAT 1":                  `a.nms:2: unknown statement "wirte"; did you mean write?`,
		"read NSR == 4 mask 3":           "hides all of the value",
		"read NCOUNT == 0 mask 0":        "hides all of the value",
		"write MAXIF #100":               "# begins a comment",
		"read MAXIF == 16,384":           "one value or two",
		"read DSIT":                      "did you mean DIST?",
		"read FORGET":                    "a read at its address is NCOUNT",
		"write DIST 1":                   "a write at its address is INDEXCOMP",
		"read 0x10":                      "an address on nm500 is at most 15",
		"write CAT 65536":                "a value is at most 65535",
		"write CAT -1":                   `found "-1"`,
		"vector 1 256 3":                 "a component is at most 255",
		"vector 1 1000 3":                "a component is at most 255",
		"vector 0x1G 1":                  `found "0x1G"`,
		"vector 0x100 1":                 "a component is at most 255",
		"vector 1.5":                     `found "1.5"`,
		"vector":                         "at least one component",
		"vector 1*4294967295":            "longer than the 256 bytes",
		"chip curie\nvector 1*129":       "longer than the 128 bytes",
		"write COMP 1*0":                 "a count is at least 1",
		"write COMP 1..3*2":              "a range cannot be repeated",
		"write COMP 1 * 2":               "without spaces",
		"write COMP _":                   `found "_"`,
		"read CAT 5":                     "write read CAT == VALUE",
		"read CAT ==":                    "needs a value",
		"read CAT; read NID":             "its own line",
		"idle 4294967296":                "at most 4294967295",
		"poll NSR == 1":                  "needs a limit",
		"expect neuron 577 aif 1":        "outside the chain",
		"expect neuron 1 aiff 1":         "did you mean aif?",
		"expect status sure":             "unknown status",
		"allow cat-befor-dist":           "did you mean cat-before-dist?",
		"mark\nchip cm1k":                "a.nms:2: chip must be the first",
		"chip cm1k 16384":                "too many",
		"chip curie 2":                   "cannot be chained",
		"repeat 2\nrepeat 2\nend\nmark":  "a.nms:1: this repeat has no end",
		"end":                            "end without a repeat",
		"\x7fELF\x02\x01\x01\x00":        "a binary file",
		"#\x00 \x00":                     "a binary file",
		strings.Repeat("repeat 1\n", 65): "a.nms:65: repeats nest deeper",

		"vector " + strings.Repeat("1 ", 257) + "\n":        "longer than the 256 bytes",
		"mark\n#" + strings.Repeat("x", script.MaxLine+100): "a.nms:2: the line is longer",
	} {
		if o := run(text); o.err == nil || !strings.Contains(o.err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, o.err, want)
		}
	}
}

func TestLongRepeatRunsInFlatMemory(t *testing.T) {
	const lines = 400_000
	body := strings.Repeat("write GCR 1\n", lines)
	var peak, before runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	text := io.MultiReader(strings.NewReader("repeat 2\nrepeat 2\n"), strings.NewReader(body), strings.NewReader("read NSR\nend\nread GCR == 2\nend\n"))
	o := runWith(text, func(r *script.Runner, _ *rig.Config) {
		r.OnRead = func(registers.Address, uint16) {
			runtime.GC()
			runtime.ReadMemStats(&peak)
		}
	})
	want := fmt.Sprintf("%d: read GCR: expected 2 (context 2, L1), got 1 (context 1, L1)", lines+5)
	if o.err != nil || o.clocks != 4*(lines+1)+2 || !slices.Equal(o.failures, []string{want, want}) {
		t.Errorf("%+v", o)
	}
	if peak.HeapAlloc > before.HeapAlloc+32<<20 {
		t.Errorf("the heap grew from %d to %d", before.HeapAlloc, peak.HeapAlloc)
	}
}

func update(t *testing.T, text string) (string, []string) {
	t.Helper()
	edits := script.NewEdits()
	o := runWith(strings.NewReader(text), func(r *script.Runner, _ *rig.Config) { r.Edits = edits })
	var mended bytes.Buffer
	if err := errors.Join(o.err, edits.Apply(&mended, strings.NewReader(text), func(int, string, string) {})); err != nil {
		t.Fatal(err)
	}
	return mended.String(), o.failures
}

func TestUpdateChangesOnlyWhatWasWrong(t *testing.T) {
	const before = "vector 9 9 in 7 # é\r\nWrite CAT, 5;\r\nexpect neuron 1 aif 0x10 state idle cat 5\r\nread MAXIF == 0x1 _ 3*2 in 1\r\n" +
		"repeat 2\r\n  read DIST == 1\r\nend\r\nexpect status uncertain\r\nexpect clocks 0"
	const after = "vector 9 9 in 2 # é\r\nWrite CAT, 5;\r\nexpect neuron 1 aif 0x4000 state committed cat 5\r\nread MAXIF == 0x4000 _ 16384*2 in 4\r\n" +
		"repeat 2\r\n  read DIST == 0xFFFF\r\nend\r\nexpect status unknown\r\nexpect clocks 61"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String
	for _, encode := range []func(string) (string, error){unicode.UTF8.NewEncoder().String, unicode.UTF8BOM.NewEncoder().String, utf16} {
		from, _ := encode(before)
		want, _ := encode(after)
		if got, failures := update(t, from); got != want || failures != nil {
			t.Errorf("got %q and %v", got, failures)
		}
	}
}

func TestUpdateLeavesLimitsAndWhatVaries(t *testing.T) {
	for _, text := range []string{
		"idle 5\nexpect clocks <= 1\n", "poll MINIF == 3 within 2\n",
		"repeat 2\nidle 1\nexpect clocks 1\nend\n", "repeat 2\nidle 1\nexpect clocks 2\nend\n", "repeat 2\nidle 1\nexpect clocks 9\nend\n",
	} {
		if got, failures := update(t, text); got != text || len(failures) != 1 {
			t.Errorf("%q became %q, with %v", text, got, failures)
		}
	}
}

func TestSeveralValuesForARegisterThatKeepsTheLast(t *testing.T) {
	for text, refused := range map[string]bool{
		"write MAXIF 16,384": true, "write GCR 1 2": true, "write DYN.WIDTH 1,024": true, "write CAT 1,234": true,
		"write MAXIF 9*3": false, "write NSR 0x10 0": false, "write CAT 1, 234": false, "write CAT 1,23": false,
	} {
		r, _ := rig.New(rig.Config{})
		runner := &script.Runner{Open: func(registers.Part, int) (script.Target, error) { return r.Target(), nil }}
		if err := runner.Run(strings.NewReader(text)); (err != nil) != refused {
			t.Errorf("%s: %v", text, err)
		}
	}
	var recorded strings.Builder
	r, _ := rig.New(rig.Config{Record: &recorded})
	r.Port.WriteBytes(registers.MINIF, []byte{3, 3, 4})
	r.Finish()
	if want := "write MINIF 3*2\nwrite MINIF 4\n"; !strings.HasSuffix(recorded.String(), want) {
		t.Errorf("recorded %q, want %q", &recorded, want)
	}
}

func FuzzScript(f *testing.F) {
	for _, text := range conformance(f) {
		f.Add(text[:min(len(text), 600)])
	}
	f.Add("repeat 3\r\nwrite COMP 1..9 3*2;//x\rpoll DYN.STATUS == 2 mask 3 within 9\nend\nallow wrong-mode")
	huge := regexp.MustCompile(`(?i)(repeat|chip)[^\n]*(\d\w\w|\w\w\d)`)
	f.Fuzz(func(t *testing.T, text string) {
		if huge.MatchString(text) || strings.Count(strings.ToLower(text), "repeat") > 2 {
			t.Skip("it may rightly take long")
		}
		edits, events := script.NewEdits(), 0
		o := runWith(strings.NewReader(text), func(r *script.Runner, c *rig.Config) {
			r.Edits = edits
			c.Observers = append(c.Observers, func(*registers.Event) {
				events++
				if events > 2000 {
					r.Interrupt.Store(true)
				}
			})
		})
		if _, placed := errors.AsType[*script.Error](o.err); o.err != nil && !placed {
			t.Fatalf("an error without a place: %v", o.err)
		}
		if o.err != nil || o.failures != nil {
			return
		}
		var mended strings.Builder
		if err := edits.Apply(&mended, strings.NewReader(text), func(int, string, string) {}); err != nil {
			t.Fatal(err)
		}
		if again := run(mended.String()); again.err != nil || again.failures != nil || again.clocks != o.clocks {
			t.Fatalf("after an update to %q: %+v", mended.String(), again)
		}
	})
}
