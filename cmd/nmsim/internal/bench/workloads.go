// Package bench compares the simulator's speed with the silicon's.
// nmsim bench and the Go benchmarks run the same workloads.
package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/nmsim/nmsim/bus/capture"
	"github.com/nmsim/nmsim/bus/parallel"
	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/waveform"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/neuron"
	"github.com/nmsim/nmsim/registers"
)

// A Workload is a job on a full chain of neurons, which hold random bytes or pictures.
type Workload struct {
	Name  string
	Part  registers.Part
	Chips int
	// Scans is set if the job is one pass over all memory, or would be without pruning, so that it can be held against the read loop.
	Scans bool
	// Cycles is set if the job's speed is also reported in pin cycles per second.
	Cycles bool
	via    rig.Interface
	// checked keeps the checker on, as the command line does.
	checked  bool
	pictures bool
	start    func(*Job)
}

// A Job is a workload that is ready to run.
type Job struct {
	// Run does Operations operations.
	Run        func()
	Operations int
	Rig        *rig.Rig
	Chip       *chip.Chip
	// Err is the first error in Run.
	Err error

	random  *rand.ChaCha8
	vector  func() []byte
	vectors [][]byte
	turn    int
	extra   uint64 // a correction to Chip's clock count
}

// Workloads lists the jobs. The large ones need 450 MB.
func Workloads(large bool) []Workload {
	cm1k := func(name string, scans bool, start func(*Job)) Workload {
		return Workload{Name: name, Part: registers.CM1K, Chips: 1, Scans: scans, start: start}
	}
	pictures := func(chips int) Workload {
		return Workload{Name: "pictures, KNN", Part: registers.CM1K, Chips: chips, Scans: true, pictures: true, start: nearestPicture}
	}
	all := []Workload{
		cm1k("a vector a call", true, bestMatch(256, 1)),
		{Name: "a vector a call", Part: registers.NM500, Chips: 1, Scans: true, start: bestMatch(256, 1)},
		cm1k("a register a call", true, byRegister),
		cm1k("Lsup", true, lsup),
		cm1k("top 10", true, bestMatch(256, 10)),
		cm1k("learning", true, learning),
		cm1k("16-byte vectors", false, bestMatch(16, 1)),
		cm1k("mixed contexts", true, mixedContexts),
		cm1k("pin by pin", false, pinByPin),
		{Name: "a script, checker on", Part: registers.CM1K, Chips: 1, checked: true, start: scripted},
		{Name: "writing a VCD", Part: registers.CM1K, Chips: 1, Cycles: true, via: rig.Pins, checked: true, start: writeVCD},
		{Name: "checking a VCD", Part: registers.CM1K, Chips: 1, Cycles: true, via: rig.Pins, checked: true, start: checkVCD},
		pictures(16),
	}
	if large {
		for _, chips := range []int{64, 1024} {
			all = append(all, Workload{Name: "a vector a call", Part: registers.CM1K, Chips: chips, Scans: true, start: bestMatch(256, 1)}, pictures(chips))
		}
	}
	return all
}

// Start makes the chip and the inputs.
func (w *Workload) Start(k neuron.Kernel) (*Job, error) {
	j := &Job{Operations: 1, random: rand.NewChaCha8([32]byte{})}
	var err error
	if w.checked {
		j.Rig, err = rig.New(rig.Config{Part: w.Part, Chips: w.Chips, Via: w.via, Kernel: &k})
		if err == nil {
			j.Chip = j.Rig.Chip
		}
	} else {
		j.Chip, err = chip.New(w.Part, w.Chips, chip.WithKernel(k))
	}
	if err != nil {
		return nil, err
	}
	j.vector = j.bytes
	if w.pictures {
		j.vector = j.picture
	}
	for range 256 {
		j.vectors = append(j.vectors, j.vector())
	}
	j.fill(func(int) uint16 { return 1 })
	w.start(j)
	return j, j.Err
}

// Clock counts the datasheet's clocks so far.
func (j *Job) Clock() uint64 { return j.Chip.Clock() + j.extra }

func (j *Job) bytes() []byte {
	vector := make([]byte, registers.MaxLength)
	_, _ = j.random.Read(vector) // it cannot fail
	return vector
}

// fill gives every neuron the widest field, so that all fire, and every answer needs its search.
func (j *Job) fill(ncr func(neuron int) uint16) {
	c := j.Chip
	c.Write(registers.FORGET, 0)
	c.Write(registers.NSR, registers.ModeSR)
	for n := range c.Size() {
		c.Write(registers.NCR, ncr(n))
		c.WriteBytes(registers.COMP, j.vector())
		c.Write(registers.AIF, 0xFFFF)
		c.Write(registers.CAT, uint16(1+n%100))
	}
	c.Write(registers.NSR, 0)
}

func (j *Job) next() []byte {
	j.turn++
	return j.vectors[j.turn%len(j.vectors)]
}

func answer(p registers.Port, k int) {
	for range k {
		p.Read(registers.DIST)
		p.Read(registers.CAT)
	}
}

func bestMatch(length, k int) func(*Job) {
	return func(j *Job) {
		j.Run = func() {
			j.Chip.Broadcast(j.next()[:length])
			answer(j.Chip, k)
		}
	}
}

func byRegister(j *Job) {
	var port registers.Port = j.Chip
	j.Run = func() {
		vector := j.next()
		for _, component := range vector[:len(vector)-1] {
			port.Write(registers.COMP, uint16(component))
		}
		port.Write(registers.LCOMP, uint16(vector[len(vector)-1]))
		answer(port, 1)
	}
}

func lsup(j *Job) {
	j.fill(func(int) uint16 { return registers.NormLsup | 1 })
	j.Chip.Write(registers.GCR, registers.NormLsup|1)
	bestMatch(256, 1)(j)
}

// mixedContexts interleaves four, so that no group of neurons can be skipped.
func mixedContexts(j *Job) {
	j.fill(func(int) uint16 { return uint16(1 + j.random.Uint64()%4) })
	j.Run = func() {
		j.Chip.Write(registers.GCR, uint16(1+j.turn%4))
		j.Chip.Broadcast(j.next())
		answer(j.Chip, 1)
	}
}

// learning commits the chip's last 64 neurons, and frees them again. The freeing counts as no clocks.
func learning(j *Job) {
	c := j.Chip
	j.Operations = 64
	j.Run = func() {
		before := c.Clock()
		c.Write(registers.NSR, registers.ModeSR)
		c.Write(registers.RESETCHAIN, 0)
		for range c.Size() - j.Operations {
			c.Read(registers.CAT)
		}
		c.WriteBytes(registers.CAT, make([]byte, j.Operations))
		c.Write(registers.NSR, 0)
		j.extra -= c.Clock() - before
		for i := range j.Operations {
			c.Broadcast(j.next())
			c.Write(registers.CAT, uint16(1000+i))
		}
	}
}

func (j *Job) query(p registers.Port) {
	registers.Broadcast(p, j.next())
	answer(p, 1)
}

func pinByPin(j *Job) {
	master := parallel.NewMaster(parallel.New(j.Chip))
	j.Run = func() { j.query(master) }
}

func scripted(j *Job) {
	var text bytes.Buffer
	j.Operations = 2048
	for range j.Operations {
		vector := j.bytes()
		j.Chip.Broadcast(vector)
		fmt.Fprintf(&text, "vector %s\nread DIST == %d\nread CAT == %d\n", strings.Trim(fmt.Sprintf("%d", vector), "[]"), j.Chip.Read(registers.DIST), j.Chip.Read(registers.CAT))
	}
	j.Run = func() {
		runner := &script.Runner{Open: func(registers.Part, int) (script.Target, error) { return j.Rig.Target(), nil }, OnFailure: j.fail}
		j.note(runner.Run(bytes.NewReader(text.Bytes())))
	}
}

func (j *Job) fail(message string) { j.note(fmt.Errorf("the workload failed: %s", message)) }

func (j *Job) note(err error) { j.Err = cmp.Or(j.Err, err) }

func (j *Job) probe(w io.Writer) *bufio.Writer {
	buffered := bufio.NewWriterSize(w, 1<<16)
	p, err := waveform.Attach(j.Rig, waveform.Options{})
	j.note(err)
	if err == nil {
		p.WriteVCD(buffered, false)
	}
	return buffered
}

func writeVCD(j *Job) {
	j.probe(io.Discard)
	j.Run = func() { j.query(j.Rig.Port) }
}

func checkVCD(j *Job) {
	var text bytes.Buffer
	w := j.probe(&text)
	for j.Operations = 0; j.Operations < 256; j.Operations++ {
		j.query(j.Rig.Port)
	}
	// The capture starts again each time, and must find the lines as it did at first.
	j.Rig.Port.Write(registers.COMP, 0)
	j.Rig.Port.Write(registers.INDEXCOMP, 0)
	j.note(w.Flush())
	j.Run = func() {
		check := &capture.Check{Model: j.Chip, OnFailure: j.fail}
		reader, err := vcd.NewReader(bytes.NewReader(text.Bytes()))
		if err == nil {
			_, err = check.Run(reader)
		}
		j.note(err)
	}
}
