package vcd_test

import (
	"bufio"
	"bytes"
	"fmt"
	"log"

	"github.com/nmsim/nmsim/bus/vcd"
)

func Example() {
	var file bytes.Buffer
	out := bufio.NewWriter(&file)
	w := vcd.NewWriter(out, "an example", "tb", "1ns", []vcd.Wire{{Name: "DS", Width: 1}, {Name: "REG", Width: 4}}, false)
	w.Sample(0, []uint32{0, 3})
	w.Sample(20, []uint32{1, 6})
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}

	r, err := vcd.NewReader(&file)
	if err != nil {
		log.Fatal(err)
	}
	reg := &r.Variables[1]
	r.Bind(reg, 0, 0xF)
	for sample, more := r.Next(); more; sample, more = r.Next() {
		fmt.Println(sample.Time, reg.Path(), sample.High)
	}
	// Output:
	// 0 tb.REG 3
	// 20 tb.REG 6
}
