package knowledgefile_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/restore"
	"github.com/nmsim/nmsim/registers"
)

// randomKnowledge has that many neurons, with that many components in each.
func randomKnowledge(neurons, length int) *knowledgefile.Knowledge {
	k, source := sample(), rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	k.Records = make([]registers.Record, neurons)
	for i := range k.Records {
		r := &k.Records[i]
		r.NCR, r.AIF, r.MINIF, r.CAT = uint8(random.Uint32()), uint16(random.Uint32()), uint16(random.Uint32()), uint16(random.Uint32())|1
		_, _ = source.Read(r.Memory[:length])
	}
	return k
}

// compile builds the sources with k's header, and with warnings as errors.
func compile(t *testing.T, k *knowledgefile.Knowledge, command string, sources ...string) (program, output string, err error) {
	t.Helper()
	words := strings.Fields(command)
	if _, err := exec.LookPath(words[0]); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir := t.TempDir()
	files := map[string][]byte{"k.h": encode(t, ".h", k)}
	program = filepath.Join(dir, "main.exe")
	words = append(words, "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror", "-o", program)
	for i, source := range sources {
		name := fmt.Sprintf("%d.c", i)
		files[name], words = []byte("#include \"k.h\"\n"+source+"\n"), append(words, filepath.Join(dir, name))
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	printed, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	return program, string(printed), err
}

func compileAndRun(t *testing.T, k *knowledgefile.Knowledge, command string, sources ...string) string {
	t.Helper()
	program, output, err := compile(t, k, command, sources...)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	printed, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(printed), "\r", "")
}

// A writeLog prints writes as the program in printsRestore does.
type writeLog struct {
	registers.Port
	strings.Builder
}

func (l *writeLog) Write(a registers.Address, value uint16) {
	fmt.Fprintf(&l.Builder, "%d %d\n", a, value)
}

func (l *writeLog) WriteBytes(a registers.Address, values []byte) {
	for _, value := range values {
		l.Write(a, uint16(value))
	}
}

const (
	printsRestore = `#include <stdio.h>
static void print(uint8_t reg, uint16_t value) { printf("%d %d\n", reg, value); }
int main(void) { knowledge_restore(print); return 0; }`
	onlyIncludes = `int count(void) { return KNOWLEDGE_COUNT; }`
)

func TestTheHeaderRestoresAsTheDriverDoes(t *testing.T) {
	curie := randomKnowledge(3, 128)
	curie.Part = "curie"
	for name, c := range map[string]struct {
		k       *knowledgefile.Knowledge
		command string
	}{
		"C":          {sample(), "cc -std=c99"},
		"C++":        {sample(), "c++ -std=c++11 -O2 -x c++"},
		"clang":      {sample(), "clang -std=c99"},
		"empty":      {knowledgefile.New(), "cc -std=c99"},
		"two arrays": {randomKnowledge(130, 256), "cc -std=c99"},
		"curie":      {curie, "cc -std=c99"},
	} {
		t.Run(name, func(t *testing.T) {
			var want writeLog
			part, _ := c.k.Chain()
			want.Write(registers.NSR, 0)
			restore.Chain{Port: &want, Part: part}.Replace(func(yield func(*registers.Record) bool) {
				for i := range c.k.Records {
					yield(&c.k.Records[i])
				}
			}, c.k.GCR, c.k.MINIF, c.k.MAXIF)
			if got := compileAndRun(t, c.k, c.command, printsRestore, onlyIncludes); got != want.String() {
				t.Errorf("got %d bytes of writes, want %d:\n%.300s", len(got), want.Len(), got)
			}
		})
	}
}

func TestTheHeaderGivesTheRecipe(t *testing.T) {
	k := sample()
	k.Contexts = []knowledgefile.Context{
		{NCR: 1, Length: 6, Recipe: knowledgefile.Recipe{Picture: knowledgefile.Size{Width: 3, Height: 2}}},
		knowledgefile.Context{NCR: 130, Length: 2, Scaling: []knowledgefile.Range{{Min: 0, Max: 1}, {Min: 0, Max: 5}}}.Windowed(knowledgefile.Window{Rows: 7, Step: 4}),
	}
	got := compileAndRun(t, k, "cc -std=c99", `#include <stdio.h>
int main(void) {
  printf("%dx%d %d %d %d: %d %d", KNOWLEDGE_WIDTH_1, KNOWLEDGE_HEIGHT_1, KNOWLEDGE_WINDOW_130, KNOWLEDGE_STEP_130, KNOWLEDGE_COLUMNS_130,
         knowledge_component_130(12, 1), knowledge_component_130(13, 1));
  return 0;
}`)
	if want := "3x2 7 4 2: 255 51"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

const (
	restoresToAPort = `static void put(uint8_t reg, uint16_t value) { PORTB = reg; PORTC = (uint8_t)value; }
int main(void) { knowledge_restore(put); return knowledge_component_130(PINB, PINC); }`
	usesWords = `int main(void) { return knowledge_neurons[PINB]; }`
	uno, mega = "avr-gcc -std=gnu99 -Os -mmcu=atmega328p", "avr-gcc -std=gnu99 -Os -mmcu=atmega2560"
)

func TestTheHeaderTakesNoRAMOnAnAVR(t *testing.T) {
	for command, k := range map[string]*knowledgefile.Knowledge{
		uno:  sample(),
		mega: randomKnowledge(576, 256),
		"avr-g++ -std=gnu++11 -Os -flto -mmcu=atmega328p -x c++": randomKnowledge(500, 16),
		"avr-g++ -std=gnu++11 -Os -flto -mmcu=atmega2560 -x c++": randomKnowledge(300, 256),
	} {
		program, output, err := compile(t, k, command, restoresToAPort, onlyIncludes)
		if err != nil || output != "" {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
		sizes, err := exec.Command("avr-size", program).Output()
		if err != nil {
			t.Fatal(err)
		}
		// Six headings come first, and then the sizes of text, data and bss.
		if ram := strings.Fields(string(sizes))[7:9]; !slices.Equal(ram, []string{"0", "0"}) {
			t.Errorf("%s:\n%s", command, sizes)
		}
	}
}

func TestTheHeaderSaysWhatDoesNotFit(t *testing.T) {
	for want, c := range map[string]struct {
		neurons         int
		command, source string
	}{
		"larger than this AVR's flash":     {130, uno, restoresToAPort},
		"call knowledge_restore instead":   {64, mega, usesWords},
		"more than KNOWLEDGE_NEURON_SIZE ": {1, uno + " -DKNOWLEDGE_NEURON_SIZE=128", restoresToAPort},
	} {
		if _, output, err := compile(t, randomKnowledge(c.neurons, 256), c.command, c.source); err == nil || !strings.Contains(output, want) {
			t.Errorf("want %q; got %v\n%s", want, err, output)
		}
	}
	// The makers' array is still there if it fits, and firmware that restores from elsewhere can use the rest.
	for neurons, source := range map[int]string{15: usesWords, 1000: "int main(void) { return *knowledge_name(1); }"} {
		if _, output, err := compile(t, randomKnowledge(neurons, 256), mega, source); err != nil {
			t.Errorf("%d neurons: %v\n%s", neurons, err, output)
		}
	}
}
