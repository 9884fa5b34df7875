package knowledgefile

import (
	"bufio"
	"bytes"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/registers"
)

// A slot of NeurData.dat is NCR, AIF, MINIF and CAT as 16-bit words, and then the memory.
const datFields = 8

func datSlotSize() int { return datFields + registers.Curie.Length }

func readDAT(s *source, k *Knowledge) error {
	k.Part = registers.Curie.Name
	slots, err := s.slots(k, datSlotSize(), decodeSlot)
	switch capacity := registers.Curie.Neurons; {
	case err != nil:
		return fmt.Errorf("%w (a Curie's file has %d slots of %d bytes)", err, capacity, datSlotSize())
	case s.neurons > capacity:
		return fmt.Errorf("it holds %d neurons, and a Curie has %d", s.neurons, capacity)
	case slots < capacity && slots == s.neurons:
		// A short file is accepted if it ends in an unused slot, because then no neuron is missing.
		return fmt.Errorf("the file is cut off after %d of its %d slots", slots, capacity)
	}
	return nil
}

func decodeSlot(slot []byte, r *registers.Record) (used bool, err error) {
	ncr := littleEndian.Uint16(slot)
	r.NCR, r.AIF, r.MINIF, r.CAT = uint8(ncr), littleEndian.Uint16(slot[2:]), littleEndian.Uint16(slot[4:]), littleEndian.Uint16(slot[6:])
	copy(r.Memory[:], slot[datFields:])
	used = inUse(ncr, r)
	if used && ncr > math.MaxUint8 {
		return false, fmt.Errorf("%#x is no context", ncr)
	}
	return used, nil
}

func checkDAT(k *Knowledge, _ options) error { return k.CheckChain(registers.Curie, 1) }

// Intel's example sketch takes an NCR of 0, or one above 127, for the end of the file.
func cautionsForDAT(k *Knowledge) []string {
	for id, r := range k.All() {
		if r.NCR == 0 || r.NCR > registers.ContextMask {
			return []string{fmt.Sprintf("neuron %d has NCR %d (%s), where the restore loop of Intel's sketch stops, so that sketch would load %d of the %d neurons",
				id, r.NCR, registers.DescribeContext(r.NCR), id-1, k.Len())}
		}
	}
	return nil
}

func writeDAT(w *bufio.Writer, k *Knowledge, _ options) error {
	for _, r := range k.All() {
		for _, word := range [...]uint16{uint16(r.NCR), r.AIF, r.MINIF, r.CAT} {
			w.Write(littleEndian.AppendUint16(nil, word))
		}
		w.Write(r.Memory[:registers.Curie.Length])
	}
	w.Write(bytes.Repeat([]byte{erased}, (registers.Curie.Neurons-k.Len())*datSlotSize()))
	return nil
}
