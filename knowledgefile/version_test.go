package knowledgefile_test

import (
	"bytes"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/nmsim/nmsim/knowledgefile"
)

const frozen = "../testdata/knowledge/"

func sampleWithRecipe() *knowledgefile.Knowledge {
	k := sample()
	k.Contexts[0].Recipe.Columns = &knowledgefile.Columns{Count: 5, Features: []int{4, 3, 2}, Label: 1}
	return k
}

func TestEveryVersionStillOpens(t *testing.T) {
	for name, want := range map[string]*knowledgefile.Knowledge{
		"version1.nmk": sample(), "version1.json": sample(), "version2.nmk": sampleWithRecipe(), "version2.json": sampleWithRecipe(),
	} {
		if k, err := knowledgefile.Load(frozen + name); err != nil || !reflect.DeepEqual(k, want) {
			t.Errorf("%s: got %+v, %v", name, k, err)
		}
	}
}

// Writing a file again byte for byte shows that nothing was lost, and that it kept its version.
func TestFrozenFilesAreWrittenAsTheyWere(t *testing.T) {
	paths, _ := filepath.Glob(frozen + "version*")
	if len(paths) < 8 {
		t.Fatalf("found only %q", paths)
	}
	for _, path := range paths {
		file := readFile(t, path)
		if !bytes.Equal(encode(t, path, mustDecode(t, path, file)), file) {
			t.Errorf("%s changed", path)
		}
	}
}

func TestACloneSharesNoRecipe(t *testing.T) {
	k := sampleWithRecipe()
	k.Clone().Contexts[0].Recipe.Columns.Features[0] = 5
	if !reflect.DeepEqual(k, sampleWithRecipe()) {
		t.Error("the original changed")
	}
}
