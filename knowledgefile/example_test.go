package knowledgefile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
)

func ExampleLoad() {
	k, err := knowledgefile.Load("../testdata/knowledge/version1-iris.nmk")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range k.Categories() {
		fmt.Println(k.Name(c.Category), c.Neurons)
	}
	// Output:
	// setosa 2
	// versicolor 17
	// virginica 18
}

func ExampleSave() {
	k, err := knowledgefile.Load("../testdata/knowledge/version1-iris.nmk")
	if err != nil {
		log.Fatal(err)
	}
	directory, err := os.MkdirTemp("", "knowledge")
	if err != nil {
		log.Fatal(err)
	}
	dropped, err := knowledgefile.Save(filepath.Join(directory, "NEURONS.KNF"), k, knowledgefile.WordSize(4))
	fmt.Println(strings.Join(dropped, ", "), err)
	_ = os.RemoveAll(directory)
	// Output: the category names, the vector length, the feature names, the scaling <nil>
}

func ExampleDiff() {
	before, err := knowledgefile.Load("../testdata/knowledge/version1-iris.nmk")
	if err != nil {
		log.Fatal(err)
	}
	after := &knowledgefile.Knowledge{Description: before.Clone(), Records: slices.Clone(before.Records)}
	after.MAXIF = 100
	after.Records[0].MINIF = 5
	knowledgefile.Diff(before, after, func(d knowledgefile.Difference) { fmt.Println(d.What, d.First, d.Second) })
	// Output:
	// MAXIF 16384 100
	// neuron 1 MINIF 2 5
}
