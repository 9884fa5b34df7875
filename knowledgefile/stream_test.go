package knowledgefile_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// tooLongToHold has one neuron more than Open holds, and only that one is in context 9.
func tooLongToHold() *knowledgefile.Knowledge {
	k := sample()
	for i := len(k.Records); i < knowledgefile.MostHeld; i++ {
		k.Records = append(k.Records, record(1, uint16(i), uint16(1+i%5), byte(i), byte(i>>8), byte(i>>16)))
	}
	k.Records = append(k.Records, record(9, 1, 6, 1, 2, 3, 4))
	return k
}

func saved(t *testing.T, path string, k *knowledgefile.Knowledge) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	if _, err := knowledgefile.Save(path, k, knowledgefile.WordSize(4)); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *knowledgefile.Knowledge {
	t.Helper()
	k, err := knowledgefile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestOpenHoldsAShortKnowledge(t *testing.T) {
	for _, name := range []string{"k.nmk", "k.json", "k.knf", "k.csp"} {
		path := saved(t, name, sample())
		if want, _ := knowledgefile.Load(path); !reflect.DeepEqual(open(t, path), want) {
			t.Errorf("%s: Open and Load differ", name)
		}
	}
}

func TestAStreamedKnowledgeIsLikeALoadedOne(t *testing.T) {
	for _, name := range []string{"k.nmk", "k.knf"} {
		path := saved(t, name, tooLongToHold())
		streamed := open(t, path)
		loaded, err := knowledgefile.Load(path)
		if err != nil || streamed.Records != nil {
			t.Fatalf("%s: %v, with %d records held", name, err, len(streamed.Records))
		}
		facts := func(k *knowledgefile.Knowledge) []any {
			return []any{k.Description, k.WordSize, k.Len(), k.NCRs(), k.VectorLength(9), k.Categories(), k.Chips(registers.NM500)}
		}
		if got, want := facts(streamed), facts(loaded); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		knowledgefile.Diff(loaded, streamed, func(d knowledgefile.Difference) { t.Fatalf("%s: %v", name, d) })
	}
}

func TestEveryFormatWritesAStreamAsItWritesRecords(t *testing.T) {
	held := sample()
	for i := range 300 { // several of a header's arrays
		held.Records = append(held.Records, record(1, 5, 1, bytes.Repeat([]byte{byte(i)}, 256)...))
	}
	held.Part = ""
	driver, err := firmware.Simulate(held, registers.NM500, 1)
	if err != nil {
		t.Fatal(err)
	}
	streamed, err := driver.SaveStreamed(held)
	if err != nil || streamed.Records != nil {
		t.Fatal(err, len(streamed.Records))
	}
	streamed.Part = ""
	for _, format := range knowledgefile.Formats() {
		var got, want bytes.Buffer
		gotDropped, gotErr := format.Write(&got, streamed)
		wantDropped, wantErr := format.Write(&want, held)
		if !reflect.DeepEqual([]any{got.Bytes(), gotDropped, gotErr}, []any{want.Bytes(), wantDropped, wantErr}) {
			t.Errorf("%s: got %d bytes, %q and %v; want %d, %q and %v", format.Extension, got.Len(), gotDropped, gotErr, want.Len(), wantDropped, wantErr)
		}
	}
}

func TestOpenRefusesDamageInTheLastNeuron(t *testing.T) {
	path := saved(t, "k.nmk", tooLongToHold())
	file := readFile(t, path)
	file[len(file)-3] ^= 1
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := knowledgefile.Open(path)
	wantError(t, err, "k.nmk: neuron 131073 is damaged")
}

func TestAFileThatChangesUnderAStreamIsNotUsed(t *testing.T) {
	k := tooLongToHold()
	path := saved(t, "k.nmk", k)
	restored, written, copied := open(t, path), open(t, path), open(t, path)
	saved(t, path, copied) // Saving onto its own file changes no byte.
	if _, err := formatOf(t, ".nmk").Write(io.Discard, copied); err != nil {
		t.Fatal(err)
	}
	k.Records[5].AIF++
	saved(t, path, k)
	_, err := firmware.Simulate(restored, registers.CM1K, 129)
	wantError(t, err, "has changed since it was opened")
	other := saved(t, "other.nmk", sample())
	_, err = knowledgefile.Save(other, written)
	wantError(t, err, "has changed since it was opened")
	if open(t, other).Len() != len(sample().Records) {
		t.Error("the failed save replaced the file")
	}
}

func TestAStreamAllocatesNothingForANeuron(t *testing.T) {
	k := open(t, saved(t, "k.nmk", tooLongToHold()))
	if cost := allocated(func() { _, _ = formatOf(t, ".nmk").Write(io.Discard, k) }); cost > 1<<19 {
		t.Errorf("allocated %d bytes", cost)
	}
}
