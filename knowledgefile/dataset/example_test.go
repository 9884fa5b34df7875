package dataset_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
)

func ExampleReadExamples() {
	const table = "id;weight;colour;fruit\n1;120,5;10;apple\n2;20,5;30;plum\n3;70,5;15;apple\n"
	k := knowledgefile.New()
	examples, err := dataset.ReadExamples("fruit.csv", strings.NewReader(table), k, dataset.Options{Ignore: []string{"id"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(examples.Context.Features, examples.Context.Scaling)
	for row := range examples.Len() {
		vector, category := examples.At(row)
		fmt.Printf("%d %d %s\n", vector, category, k.Name(category))
	}
	// Output:
	// [weight colour] [{20.5 120.5} {10 30}]
	// [255 0] 1 apple
	// [0 255] 2 plum
	// [128 64] 1 apple
}

func ExampleReadQueries() {
	k, err := knowledgefile.Load("../../testdata/knowledge/version1-iris.nmk")
	if err != nil {
		log.Fatal(err)
	}
	// The columns are found by name, in any order, and are scaled as they were for learning.
	const table = "petal width,petal length,sepal width,sepal length\n0.1,1,4.4,9\n"
	queries, err := dataset.ReadQueries("new.csv", strings.NewReader(table), k, dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", queries.Vector(0))
	fmt.Println(queries.Notes[0])
	// Output:
	// [255 255 0 0]
	// new.csv: 1 of 4 values lay beyond the range that was learned, and were clipped to it
}
