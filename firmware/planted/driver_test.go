package planted

import reg "github.com/nmsim/nmsim/registers"

// A bug is the name of the one mistake that is switched on, if any.
type bug string

func (b bug) has(name bug) bool { return b == name }

// A link carries commands to the chip.
type link interface {
	read(a reg.Address) uint16
	write(a reg.Address, words ...uint16)
}

type driver struct {
	bug
	link
	minIF, maxIF uint16
}

type answer struct{ distance, category, id uint16 }

type neuron struct {
	context, aif, minIF, category uint16
	model                         []uint16
}

// begin counts the neurons, and leaves them empty.
func (d *driver) begin() (capacity int) {
	d.write(reg.NSR, reg.ModeSR)
	d.write(reg.TESTCAT, 1)
	d.write(reg.RESETCHAIN, 0)
	// The bound keeps a dead link from hanging the firmware.
	for capacity < 8192 && d.read(reg.CAT) != reg.Undriven {
		capacity++
	}
	if d.has("count-includes-end") {
		capacity++
	}
	// The CM1K's manual has TESTCOMP in Save/Restore mode, and the NM500's in normal mode.
	if capacity < reg.CM1K.Neurons {
		d.write(reg.NSR, 0)
	}
	length := uint16(reg.MaxLength)
	if d.has("clear-one-short") {
		length--
	}
	for i := range length {
		d.write(reg.INDEXCOMP, i)
		d.write(reg.TESTCOMP, 0)
	}
	d.write(reg.NSR, 0)
	if !d.has("begin-without-forget") {
		d.write(reg.FORGET, 0)
	}
	return capacity
}

func (d *driver) setContext(context, norm uint16) { d.write(reg.GCR, context|norm) }

func (d *driver) setFields(minIF, maxIF uint16) {
	d.minIF, d.maxIF = minIF, maxIF
	if d.has("fields-swapped") {
		minIF, maxIF = maxIF, minIF
	}
	d.write(reg.MINIF, minIF)
	d.write(reg.MAXIF, maxIF)
}

func (d *driver) setKNN(on bool) {
	bit := uint16(reg.ModeKNN)
	if d.has("knn-wrong-bit") {
		bit >>= 1
	}
	mode := d.read(reg.NSR) & (reg.ModeKNN | reg.ModeSR)
	switch {
	case on:
		mode |= bit
	case d.has("knn-never-cleared"):
		mode &= bit
	default:
		mode &^= bit
	}
	d.write(reg.NSR, mode)
}

func (d *driver) broadcast(vector []byte) {
	words := make([]uint16, len(vector))
	for i, c := range vector {
		words[i] = uint16(c)
		if d.has("signed-components") {
			words[i] = uint16(int8(c))
		}
	}
	last := len(words) - 1
	switch {
	case d.has("no-lcomp"):
		d.write(reg.COMP, words...)
	case d.has("last-component-twice"):
		d.write(reg.COMP, words...)
		d.write(reg.LCOMP, words[last])
	default:
		d.write(reg.COMP, words[:last]...)
		d.write(reg.LCOMP, words[last])
	}
}

// learn returns the number of committed neurons.
func (d *driver) learn(vector []byte, category uint16) uint16 {
	d.broadcast(vector)
	d.write(reg.CAT, category)
	return d.read(reg.NCOUNT)
}

// classify returns NSR's status bits and the best match, if there is one.
func (d *driver) classify(vector []byte) (status uint16, best answer) {
	d.broadcast(vector)
	status = d.read(reg.NSR) & 0x0C
	if status != 0 {
		best, _ = d.next()
	}
	return status, best
}

func (d *driver) topK(vector []byte, k int) (answers []answer) {
	d.broadcast(vector)
	for range k {
		a, ok := d.next()
		if !ok {
			break
		}
		answers = append(answers, a)
	}
	return answers
}

func (d *driver) next() (a answer, ok bool) {
	if d.has("cat-before-dist") {
		a.category = d.read(reg.CAT)
	}
	a.distance = d.read(reg.DIST)
	if a.distance == reg.Undriven && !d.has("top-k-past-end") {
		return answer{}, false
	}
	if !d.has("cat-before-dist") {
		a.category = d.read(reg.CAT)
	}
	if !d.has("flag-not-masked") {
		a.category &= reg.CategoryMask
	}
	a.id = d.read(reg.NID)
	return a, true
}

func (d *driver) save() []neuron {
	var count uint16
	if !d.has("save-counts-in-sr-mode") {
		count = d.read(reg.NCOUNT)
	}
	d.write(reg.NSR, reg.ModeSR)
	if !d.has("save-without-resetchain") {
		d.write(reg.RESETCHAIN, 0)
	}
	if d.has("save-counts-in-sr-mode") {
		count = d.read(reg.NCOUNT)
	}
	// The firmware has room for this many, whatever the chip says.
	neurons := make([]neuron, min(count, 64))
	for i := range neurons {
		n := &neurons[i]
		n.context = d.read(reg.NCR) & 0xFF
		for range reg.MaxLength {
			n.model = append(n.model, d.read(reg.COMP))
		}
		n.aif, n.minIF, n.category = d.read(reg.AIF), d.read(reg.MINIF), d.read(reg.CAT)
	}
	if !d.has("save-stays-in-sr-mode") {
		d.write(reg.NSR, 0)
	}
	return neurons
}

func (d *driver) restore(neurons []neuron) {
	d.write(reg.FORGET, 0)
	d.write(reg.NSR, reg.ModeSR)
	d.write(reg.RESETCHAIN, 0)
	for _, n := range neurons {
		d.write(reg.NCR, n.context)
		d.write(reg.COMP, n.model...)
		if d.has("restore-cat-too-soon") {
			d.write(reg.CAT, n.category)
		}
		if !d.has("restore-without-aif") {
			d.write(reg.AIF, n.aif)
		}
		d.write(reg.MINIF, n.minIF)
		if !d.has("restore-cat-too-soon") {
			d.write(reg.CAT, n.category)
		}
	}
	d.write(reg.NSR, 0)
	// FORGET has put the influence fields back to their defaults.
	if !d.has("restore-loses-fields") {
		d.setFields(d.minIF, d.maxIF)
	}
}
