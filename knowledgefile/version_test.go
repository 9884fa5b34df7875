package knowledgefile_test

import (
	"bytes"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/knowledgefile"
)

const frozen = "../testdata/knowledge/"

func sampleWithRecipe() *knowledgefile.Knowledge {
	k := sample()
	k.Contexts[0].Recipe.Columns = &knowledgefile.Columns{Count: 5, Features: []int{4, 3, 2}, Label: 1}
	return k
}

func sampleOfPicturesAndSignals() *knowledgefile.Knowledge {
	k := sample()
	k.Contexts[0].Recipe.Picture = knowledgefile.Size{Width: 3, Height: 1}
	row := knowledgefile.Context{NCR: 130, Length: 1, Features: []string{"x"}, Scaling: []knowledgefile.Range{{Min: -1, Max: 1}}}
	row.Recipe = knowledgefile.Recipe{Columns: &knowledgefile.Columns{Count: 2, Features: []int{2}}, Novelty: true}
	k.Contexts[1] = row.Windowed(knowledgefile.Window{Rows: 2, Step: 5})
	return k
}

func TestARecipeMustFitItsContext(t *testing.T) {
	for want, damage := range map[string]func(pictures, signal *knowledgefile.Context){
		"pictures of 3x2 for a length of 3": func(c, _ *knowledgefile.Context) { c.Recipe.Picture.Height = 2 },
		"take no columns, window":           func(c, _ *knowledgefile.Context) { c.Recipe.Window.Rows = 1 },
		"windows of 3 rows":                 func(_, c *knowledgefile.Context) { c.Recipe.Window.Rows = 3 },
		"in steps of 0":                     func(_, c *knowledgefile.Context) { c.Recipe.Window.Step = 0 },
		"not all scaled alike":              func(_, c *knowledgefile.Context) { c.Scaling[1].Max = 2 },
		"column 0 of its recipe":            func(_, c *knowledgefile.Context) { c.Recipe.Novelty = false },
	} {
		k := sampleOfPicturesAndSignals()
		damage(&k.Contexts[0], &k.Contexts[1])
		if err := k.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestEveryVersionStillOpens(t *testing.T) {
	for name, want := range map[string]*knowledgefile.Knowledge{
		"version1.nmk": sample(), "version1.json": sample(), "version2.nmk": sampleWithRecipe(), "version2.json": sampleWithRecipe(),
		"version2-recipes.nmk": sampleOfPicturesAndSignals(), "version2-recipes.json": sampleOfPicturesAndSignals(),
	} {
		if k, err := knowledgefile.Load(frozen + name); err != nil || !reflect.DeepEqual(k, want) {
			t.Errorf("%s: got %+v, %v", name, k, err)
		}
	}
}

// Writing a file again byte for byte shows that nothing was lost, and that it kept its version.
func TestFrozenFilesAreWrittenAsTheyWere(t *testing.T) {
	paths, _ := filepath.Glob(frozen + "version*")
	if len(paths) < 10 {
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
