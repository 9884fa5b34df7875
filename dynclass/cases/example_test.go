package cases_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/nmsim/nmsim/dynclass"
	"github.com/nmsim/nmsim/dynclass/cases"
)

func Example() {
	all, err := cases.Read(strings.NewReader(`{"prototypes": [[0, 0], [0.2, 0.2]], "x0": [0.7, 0.9], "gamma": 0.01, "K": 1000}`))
	if err != nil {
		log.Fatal(err)
	}
	for c, err := range all {
		if err != nil {
			log.Fatal(err)
		}
		solution, err := c.Solve(dynclass.Config{NoGainControl: true}, 0)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("prototype", solution.Winner, "after", solution.Settling)
	}
	// Output: prototype 1 after 4.7e24 s
}
