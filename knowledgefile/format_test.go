package knowledgefile_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

func record(ncr uint8, aif, cat uint16, memory ...byte) registers.Record {
	r := registers.Record{NCR: ncr, AIF: aif, MINIF: 2, CAT: cat}
	copy(r.Memory[:], memory)
	return r
}

// sample has something in every field. testdata/knowledge/version1.nmk holds it.
func sample() *knowledgefile.Knowledge {
	return &knowledgefile.Knowledge{
		Description: knowledgefile.Description{
			Part: "cm1k", GCR: 130, MINIF: 3, MAXIF: 500,
			Names: map[uint16]string{0: "noise", 1: "crème", 2: "a \"b\" */ ??/\n<c>"},
			Contexts: []knowledgefile.Context{
				{NCR: 1, Length: 3},
				{NCR: 130, Length: 2, Label: "kind", Features: []string{"x", "y"}, Scaling: []knowledgefile.Range{{Min: -0.1, Max: 7.9}, {Min: 1, Max: 1e9}}},
			},
			Project: []knowledgefile.Setting{{Module: 0x10, Register: 0x81, Value: 16}},
		},
		Records: []registers.Record{record(1, 0x4000, 1, 1, 2, 3), record(130, 3, 0x8002, 255, 0), record(130, 0xFFFF, 77)},
	}
}

func formatOf(tb testing.TB, extension string) knowledgefile.Format {
	tb.Helper()
	format, err := knowledgefile.FormatOf(extension)
	if err != nil {
		tb.Fatal(err)
	}
	return format
}

func encode(tb testing.TB, extension string, k *knowledgefile.Knowledge, with ...knowledgefile.Option) []byte {
	tb.Helper()
	var file bytes.Buffer
	if _, err := formatOf(tb, extension).Write(&file, k, with...); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func decode(tb testing.TB, extension string, file []byte) (*knowledgefile.Knowledge, error) {
	tb.Helper()
	return formatOf(tb, extension).Read(bytes.NewReader(file))
}

func mustDecode(tb testing.TB, extension string, file []byte) *knowledgefile.Knowledge {
	tb.Helper()
	k, err := decode(tb, extension, file)
	if err != nil {
		tb.Fatal(err)
	}
	return k
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got error %v, want one with %q", err, text)
	}
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestOwnFormatsLoseNothing(t *testing.T) {
	for _, extension := range []string{".nmk", ".json"} {
		if got := mustDecode(t, extension, encode(t, extension, sample())); !reflect.DeepEqual(got, sample()) {
			t.Errorf("%s gave %+v", extension, got.Description)
		}
	}
}

func TestEveryFormatKeepsTheRecords(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		extension := rapid.SampledFrom([]string{".nmk", ".json", ".knf", ".csp", ".dat"}).Draw(r, "format")
		length := registers.MaxLength
		if extension == ".dat" {
			length = registers.Curie.Length
		}
		k := knowledgefile.New()
		for range rapid.IntRange(0, 4).Draw(r, "neurons") {
			cat := rapid.Uint16Range(1, 0x7FFF).Draw(r, "category") | rapid.SampledFrom([]uint16{0, 0x8000}).Draw(r, "flag")
			n := record(rapid.Byte().Draw(r, "ncr"), rapid.Uint16().Draw(r, "aif"), cat)
			n.MINIF = rapid.Uint16().Draw(r, "minif")
			copy(n.Memory[rapid.IntRange(0, length).Draw(r, "start"):length], rapid.SliceOf(rapid.Byte()).Draw(r, "memory"))
			k.Records = append(k.Records, n)
		}
		size := knowledgefile.WordSize(rapid.SampledFrom([]int{2, 4}).Draw(r, "word"))
		got, err := decode(t, extension, encode(t, extension, k, size))
		if err != nil || !slices.Equal(got.Records, k.Records) {
			r.Fatalf("the records changed, or %v", err)
		}
	})
}

func TestWritingSaysWhatItDrops(t *testing.T) {
	meaning := "the category names, the vector length, the feature names, the scaling"
	for extension, want := range map[string]string{
		".nmk": "", ".json": "", ".h": "the CogniSight settings",
		".knf": meaning + ", GCR 130, MINIF 3, MAXIF 500, the CogniSight settings",
		".dat": meaning + ", GCR 130, MINIF 3, MAXIF 500, the CogniSight settings",
		".csp": meaning + ", GCR 130",
		".nms": meaning + ", the CogniSight settings",
	} {
		dropped, err := knowledgefile.Save(filepath.Join(t.TempDir(), "K"+strings.ToUpper(extension)), sample())
		if got := strings.Join(dropped, ", "); err != nil || got != want {
			t.Errorf("%s dropped %q, %v; want %q", extension, got, err, want)
		}
	}
}

func TestARefusedSaveLeavesTheOldFile(t *testing.T) {
	long, many, gap, huge := sample(), knowledgefile.New(), sample(), knowledgefile.New()
	long.Records[1].Memory[128] = 1
	many.Records = slices.Repeat(sample().Records, 43)
	gap.Records[1].CAT = registers.Degenerated
	huge.Records = slices.Repeat(sample().Records[:1], 1<<16)
	for _, c := range []struct {
		name string
		k    *knowledgefile.Knowledge
		want string
	}{
		{"k.dat", long, "k.dat: neuron 2 has data up to byte 129, and a curie neuron holds 128"},
		{"k.dat", many, "129 neurons do not fit a chain of 128: curie cannot be chained"},
		{"k.nmk", gap, "neuron 2 has category 0"},
		{"k.knf", huge, "use a word size of 4"},
		{"k.txt", sample(), "use one of .nmk, .json"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := knowledgefile.Save(path, c.k)
		wantError(t, err, c.want)
		if left, _ := os.ReadDir(filepath.Dir(path)); string(readFile(t, path)) != "old" || len(left) != 1 {
			t.Errorf("%s: the old file changed, or others are left: %v", c.want, left)
		}
	}
}

func TestCapacityErrorCountsChips(t *testing.T) {
	k := knowledgefile.New()
	k.Records = slices.Repeat(sample().Records[:1], 1153)
	full, ok := errors.AsType[*knowledgefile.CapacityError](k.CheckChain(registers.NM500, 2))
	if !ok || full.Chips() != 3 || k.CheckChain(registers.NM500, 3) != nil {
		t.Errorf("got %v", full)
	}
}

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestScaling(t *testing.T) {
	for _, c := range []struct {
		min, max, value float64
		want            byte
		clipped         bool
	}{
		{4, 8, 4, 0, false}, {4, 8, 8, 255, false}, {4, 8, 6, 128, false}, {4, 8, 5, 64, false},
		{4, 8, 3.9, 0, true}, {4, 8, 9, 255, true}, {5, 5, 5, 0, false}, {5, 5, 6, 0, true},
		{-math.MaxFloat64, math.MaxFloat64, math.MaxFloat64 / 2, 191, false},
	} {
		if got, clipped := (knowledgefile.Range{Min: c.min, Max: c.max}).Component(c.value); got != c.want || clipped != c.clipped {
			t.Errorf("%+v gave %d, %t", c, got, clipped)
		}
	}
}

func FuzzRead(f *testing.F) {
	formats := slices.DeleteFunc(knowledgefile.Formats(), func(f knowledgefile.Format) bool { return !f.Readable() })
	for i, format := range formats {
		f.Add(uint8(i), encode(f, format.Extension, sample()))
	}
	f.Fuzz(func(t *testing.T, which uint8, file []byte) {
		extension := formats[int(which)%len(formats)].Extension
		k, err := decode(t, extension, file)
		if err != nil {
			return
		}
		if again := mustDecode(t, extension, encode(t, extension, k)); !slices.Equal(again.Records, k.Records) {
			t.Error("writing what was read changed the records")
		}
	})
}

func BenchmarkFormats(b *testing.B) {
	k := knowledgefile.New()
	k.Records = slices.Repeat([]registers.Record{record(1, 9, 1, bytes.Repeat([]byte{7, 200}, 128)...)}, 10000)
	for _, extension := range []string{".nmk", ".json", ".knf"} {
		file := encode(b, extension, k)
		b.Run("write"+extension, func(b *testing.B) {
			for b.Loop() {
				encode(b, extension, k)
			}
		})
		b.Run("read"+extension, func(b *testing.B) {
			for b.Loop() {
				mustDecode(b, extension, file)
			}
		})
	}
}
