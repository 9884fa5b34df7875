package knowledgefile

import (
	"bufio"
	"fmt"

	"github.com/nmsim/nmsim/knowledgefile/restore"
	"github.com/nmsim/nmsim/registers"
)

func checkScript(k *Knowledge, _ options) error { return k.CheckChain(k.Chain()) }

// writeScript records the restore sequence, with a comment above each neuron.
func writeScript(w *bufio.Writer, k *Knowledge, _ options) error {
	part, chips := k.Chain()
	fmt.Fprintf(w, "# Restores %d neurons. Written by nmsim.\nchip %s %d\n", k.Len(), part.Name, chips)
	commented := func(yield func(*registers.Record) bool) {
		for id, r := range k.All() {
			fmt.Fprintf(w, "\n# neuron %d", id)
			if name, ok := k.Names[r.Category()]; ok {
				fmt.Fprintf(w, ": %q", name)
			}
			w.WriteByte('\n')
			if !yield(r) {
				return
			}
		}
		w.WriteByte('\n')
	}
	port := &scriptPort{w: w}
	port.Write(registers.NSR, 0) // The chain may be in any mode when the script starts.
	restore.Chain{Port: port, Part: part}.Replace(commented, k.GCR, k.MINIF, k.MAXIF)
	return nil
}

// A scriptPort prints each write as a line of a script.
type scriptPort struct {
	registers.Port // nil, because a restore reads nothing
	w              *bufio.Writer
}

func (p *scriptPort) Write(a registers.Address, value uint16) {
	p.w.WriteString("write " + registers.All().Find(a, registers.Write).Name + " " + registers.Format(a, value) + "\n")
}

func (p *scriptPort) WriteBytes(a registers.Address, values []byte) {
	p.w.WriteString("write " + registers.All().Find(a, registers.Write).Name)
	used := trimZeros(values)
	if len(used) > 0 {
		p.w.WriteByte(' ')
		writeNumbers(p.w, used, " ")
	}
	if zeros := len(values) - len(used); zeros > 0 {
		fmt.Fprintf(p.w, " 0*%d", zeros)
	}
	p.w.WriteByte('\n')
}
