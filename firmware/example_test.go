package firmware_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/knowledgefile/dataset"
	"github.com/nmsim/nmsim/registers"
)

// This goes from a CSV file to a trained knowledge, and from there to a confusion matrix.
func Example() {
	k := knowledgefile.New()
	examples, err := dataset.LoadExamples("../testdata/data/iris.csv", k, dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	driver, err := firmware.Simulate(k, registers.NM500, 1)
	if err != nil {
		log.Fatal(err)
	}
	learned, err := driver.Teach(firmware.Lesson{Knowledge: k, Examples: examples})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(learned.Neurons, "neurons after", learned.Passes, "passes")

	queries, err := dataset.LoadQueries("../testdata/data/iris.csv", learned.Knowledge, dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	tally, err := driver.Classify(queries, firmware.ClassifyOptions{KNN: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range tally.Confusion {
		fmt.Println(cell.Label, "as", queries.CategoryName(cell.Category), cell.Rows)
	}
	// Output:
	// 18 neurons after 6 passes
	// setosa as setosa 50
	// versicolor as versicolor 48
	// versicolor as virginica 2
	// virginica as versicolor 5
	// virginica as virginica 45
}

func ExampleDriver() {
	c, err := chip.New(registers.NM500, 1)
	if err != nil {
		log.Fatal(err)
	}
	driver, err := firmware.New(c, c.Part())
	if err != nil {
		log.Fatal(err)
	}
	_, _ = driver.Learn([]byte{11, 11, 11, 11}, 55)
	_, _ = driver.Learn([]byte{15, 15, 15, 15}, 33)
	status, answers, err := driver.TopK([]byte{12, 12, 12, 12}, 3, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %+v\n", status, answers)
	// Output: uncertain [{Distance:4 Category:55 Degenerated:false} {Distance:12 Category:33 Degenerated:false}]
}

func ExampleDriver_Classify() {
	k, err := knowledgefile.Load("../testdata/knowledge/version1-iris.nmk")
	if err != nil {
		log.Fatal(err)
	}
	part, chips := k.Chain()
	driver, err := firmware.Simulate(k, part, chips)
	if err != nil {
		log.Fatal(err)
	}
	rows, err := dataset.ReadQueries("flowers", strings.NewReader("5.1,3.5,1.4,0.2\n5.1,3.5,99,0.2\n"), k, dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = driver.Classify(rows, firmware.ClassifyOptions{Watch: func(v *firmware.Verdict) {
		fmt.Println(v.Row, v.Status, k.Name(v.Decision.Category), v.Clipped)
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 identified setosa false
	// 1 unknown 0 true
}

func ExampleLesson_Size() {
	k := knowledgefile.New()
	examples, err := dataset.LoadExamples("../testdata/data/digits-train.csv", k, dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	need, err := firmware.Lesson{Knowledge: k, Examples: examples}.Size(registers.Curie)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(need, "neurons; a Curie has", registers.Curie.Neurons)
	// Output: 174 neurons; a Curie has 128
}
