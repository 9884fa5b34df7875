package knowledgefile_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

const (
	knf2 = "nepes_3neurons_int16.knf"
	knf4 = "gv_3neurons_int32.knf"
	csp4 = "gv_3neurons_int32.csp"
)

func makersFile(tb testing.TB, name string) []byte {
	return readFile(tb, "../testdata/data/knowledge/"+name)
}

func threeNeurons() []registers.Record {
	return []registers.Record{record(1, 16, 55, 11, 11, 11, 11), record(1, 16, 33, 15, 15, 15, 15), record(1, 20, 100, 20, 20, 20, 20)}
}

func TestMakersFilesConvertByteForByte(t *testing.T) {
	for name, wordSize := range map[string]int{knf2: 2, knf4: 4, csp4: 4} {
		file := makersFile(t, name)
		k := mustDecode(t, name, file)
		if !slices.Equal(k.Records, threeNeurons()) || k.WordSize != wordSize {
			t.Errorf("%s: got %d-byte words and %v", name, k.WordSize, k.Records)
		}
		for _, way := range []string{filepath.Ext(name), ".nmk", ".json"} {
			back := mustDecode(t, way, encode(t, way, k))
			if !bytes.Equal(encode(t, name, back, knowledgefile.WordSize(wordSize)), file) {
				t.Errorf("%s changed by way of %s", name, way)
			}
		}
	}
	if !bytes.Equal(encode(t, ".knf", mustDecode(t, knf4, makersFile(t, knf4))), makersFile(t, knf2)) {
		t.Error("General Vision's file in 2-byte words is not nepes's")
	}
}

func patched(file []byte, offset int, with ...byte) []byte {
	file = slices.Clone(file)
	copy(file[offset:], with)
	return file
}

func TestVariantsOfMakersFiles(t *testing.T) {
	short, long, project := makersFile(t, knf2), makersFile(t, knf4), makersFile(t, csp4)
	shortRecords := short[8:]
	beyondShort, beyondLong := bytes.Repeat([]byte{0xFF}, 2*520), bytes.Repeat([]byte{0xFF, 0xFF, 0, 0}, 2*260)
	curie := encode(t, ".dat", &knowledgefile.Knowledge{Records: threeNeurons()})
	smallNeurons := []byte{4, 0x17, 128, 0, 3, 0, 0, 0}
	for r := range slices.Chunk(shortRecords, 520) {
		smallNeurons = slices.Concat(smallNeurons, r[:2+2*128], r[514:])
	}
	for name, file := range map[string][]byte{
		"later version.knf":           patched(short, 0, 0x01, 0x19),
		"full chip.knf":               patched(short, 4, 0xFF, 0xFF),
		"full chip, read on.knf":      slices.Concat(patched(short, 4, 0xFF, 0xFF), beyondShort),
		"full chip, 4 bytes.knf":      slices.Concat(patched(long, 8, 0xFF, 0xFF), beyondLong),
		"full chip, signed.knf":       slices.Concat(patched(long, 8, 0xFF, 0xFF, 0xFF, 0xFF), beyondShort),
		"identifier in NCR.knf":       patched(short, 9, 1),
		"128-byte neurons.knf":        smallNeurons,
		"2-byte words.csp":            slices.Concat(project[:36], shortRecords),
		"full chip, read on.csp":      slices.Concat(project, beyondLong),
		"no settings.csp":             slices.Concat([]byte{0xFF, 0xFF, 0, 0}, shortRecords),
		"NEURDATA.DAT":                curie,
		"cut in the erased slots.dat": curie[:4*136],
		"a 64 KiB erase block.dat":    slices.Concat(curie, bytes.Repeat([]byte{0xFF}, 64<<10-len(curie))),
		"zeroed slots.dat":            patched(curie, 3*136, make([]byte, 125*136)...),
	} {
		if k, err := decode(t, name, file); err != nil || !slices.Equal(k.Records, threeNeurons()) {
			t.Errorf("%s: other records, or %v", name, err)
		}
	}
	for _, c := range []struct {
		extension string
		file      []byte
		want      string
	}{
		{".knf", short[:1000], "cut off in neuron 2"},
		{".knf", short[:8+2*520], "counts 3 neurons, but it holds 2"},
		{".knf", patched(short, 4, 2), "counts 2 neurons, but it holds 3"},
		{".knf", patched(long, 8, 0xFF, 0xFF, 0xFF), "counts 16777215 neurons"},
		{".knf", patched(short, 4, 0xFF, 0xFF)[:8], "the driver saved no neuron"},
		{".knf", patched(short, 0, 3), "not a .knf file"},
		{".knf", patched(short, 11, 1), "neuron 1 is damaged: component 1 is 267"},
		{".knf", patched(long, 19, 1), "no register's value"},
		{".knf", patched(short, 8+518, 0), "neuron 1 is unused but neuron 2 is not"},
		{".knf", patched(short, 8+2*520, beyondShort...), "counts 3 neurons, but it holds 2"},
		{".dat", slices.Concat(curie, []byte{0xFF, 1}), "cut off in neuron 129"},
		{".csp", project[:20], "cut off in its settings"},
		{".csp", project[:36+520], "cut off in neuron 1"},
		{".csp", short, "not a .csp file"},
		{".dat", curie[:2*136], "cut off after 2 of its 128 slots"},
		{".dat", short, "128 slots of 136 bytes"},
		{".nmk", short, "not an .nmk file"},
		{".h", short, "only written"},
	} {
		cost := allocated(func() {
			_, err := decode(t, c.extension, c.file)
			wantError(t, err, c.want)
		})
		if cost > 1<<20 {
			t.Errorf("%s: allocated %d bytes", c.want, cost)
		}
	}
}

func TestNoCutPassesInSilence(t *testing.T) {
	k := &knowledgefile.Knowledge{Records: threeNeurons()}
	for name, file := range map[string][]byte{
		knf2: makersFile(t, knf2), knf4: makersFile(t, knf4), csp4: makersFile(t, csp4),
		"full chip.knf": patched(makersFile(t, knf2), 4, 0xFF, 0xFF),
		"k.csp":         encode(t, ".csp", k), "k.dat": encode(t, ".dat", k)[:5*136], "k.json": encode(t, ".json", k),
	} {
		for length := range file {
			got, err := decode(t, name, file[:length])
			if err == nil && len(got.Doubts) == 0 && !slices.Equal(got.Records, k.Records) {
				t.Errorf("%s cut to %d bytes passed with %d neurons", name, length, len(got.Records))
			}
		}
	}
	ended := slices.Concat(makersFile(t, csp4), bytes.Repeat([]byte{0xFF}, 1040))
	if doubts := slices.Concat(mustDecode(t, csp4, ended).Doubts, mustDecode(t, knf2, makersFile(t, knf2)).Doubts); len(doubts) > 0 {
		t.Errorf("files that show their end gave %q", doubts)
	}
}

func TestProjectFieldsAreTheChains(t *testing.T) {
	k := mustDecode(t, ".csp", []byte{0x10, 0x85, 0, 9, 0x10, 0x86, 1, 0, 0xFF, 0xFF, 7, 7})
	if k.MINIF != 9 || k.MAXIF != 256 {
		t.Fatalf("got MINIF %d and MAXIF %d", k.MINIF, k.MAXIF)
	}
	k.MAXIF = 50
	want := []byte{0x10, 0x85, 0, 9, 0x10, 0x86, 0, 50, 1, 6, 0, 9, 1, 7, 0, 50, 0xFF, 0xFF, 0, 50}
	if got := encode(t, ".csp", k); !bytes.Equal(got, want) {
		t.Errorf("got % X", got)
	}
}

func TestCurieLayout(t *testing.T) {
	k := knowledgefile.New()
	k.Records = []registers.Record{record(0x81, 0x1234, 0x8005, 9, 8)}
	want := slices.Concat([]byte{0x81, 0, 0x34, 0x12, 2, 0, 5, 0x80, 9, 8}, make([]byte, 126), bytes.Repeat([]byte{0xFF}, 127*136))
	if got := encode(t, ".dat", k); !bytes.Equal(got, want) {
		t.Errorf("got % X", got[:16])
	}
	if got := mustDecode(t, ".dat", want); got.GCR != 0x81 || got.Part != "curie" {
		t.Errorf("got %+v", got.Description)
	}
}
