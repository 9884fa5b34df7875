package knowledgefile

import (
	"bufio"
	"fmt"
	"math"

	"github.com/nmsim/nmsim/knowledgefile/restore"
	"github.com/nmsim/nmsim/registers"
)

// largestAVRArray is the most bytes that avr-gcc allows in one array.
const largestAVRArray = math.MaxInt16

// packedOverhead is the bytes of a packed record besides its memory.
const packedOverhead = 7

const tableOpening = `
/* A packed record is NCR, KNOWLEDGE_MEMORY components, and then AIF, MINIF and CAT with the low byte first. */
#define KNOWLEDGE_MEMORY %d
#define KNOWLEDGE_TABLE_BYTES %d

/* The components in each of the chip's neurons: 256, or 128 on a Curie. */
#ifndef KNOWLEDGE_NEURON_SIZE
#define KNOWLEDGE_NEURON_SIZE %d
#endif
#if KNOWLEDGE_NEURON_SIZE < KNOWLEDGE_MEMORY
#error "The neurons of this knowledge hold more than KNOWLEDGE_NEURON_SIZE components."
#endif

#if defined(__AVR__) && KNOWLEDGE_TABLE_BYTES > FLASHEND
void knowledge_restore(void (*)(uint8_t, uint16_t))
  __attribute__((error("the knowledge is larger than this AVR's flash; use fewer neurons, or load a .knf from an SD card")));
#else
`

const restoreRecords = `
static inline uint16_t knowledge_word(KNOWLEDGE_ADDRESS at) {
  return (uint16_t)(KNOWLEDGE_BYTE(at) | (unsigned)KNOWLEDGE_BYTE(at + 1) << 8);
}

static inline void knowledge_records(void (*put)(uint8_t, uint16_t), KNOWLEDGE_ADDRESS at, unsigned count) {
  int i;
  for (; count > 0; count--, at += KNOWLEDGE_MEMORY + %d) {
    put(%d, KNOWLEDGE_BYTE(at)); /* NCR */
    for (i = 0; i < KNOWLEDGE_MEMORY; i++) put(%d, KNOWLEDGE_BYTE(at + 1 + i)); /* COMP */
    for (; i < KNOWLEDGE_NEURON_SIZE; i++) put(%[3]d, 0); /* FORGET leaves the memory as it was. */
    put(%d, knowledge_word(at + KNOWLEDGE_MEMORY + 1)); /* AIF */
    put(%d, knowledge_word(at + KNOWLEDGE_MEMORY + 3)); /* MINIF */
    put(%d, knowledge_word(at + KNOWLEDGE_MEMORY + 5)); /* CAT */
  }
}

/* Replaces the chip's neurons, sets GCR, MINIF and MAXIF, and leaves the chip in RBF mode.
 * put(reg, value) must write a register. */
static inline void knowledge_restore(void (*put)(uint8_t reg, uint16_t value)) {
`

// writePacked writes the constant table, in arrays that an AVR can hold, and knowledge_restore.
func writePacked(w *bufio.Writer, k *Knowledge) {
	width := max(1, k.census().width)
	part, _ := k.Chain()
	if width > part.Length {
		part.Length = registers.MaxLength
	}
	fmt.Fprintf(w, tableOpening, width, k.Len()*(width+packedOverhead), part.Length)
	arrays := writeArrays(w, k, width)
	fmt.Fprintf(w, restoreRecords, packedOverhead, registers.NCR, registers.COMP, registers.AIF, registers.MINIF, registers.CAT)
	// The commands before and after the records are recorded. The records come from the table.
	fromTable := func(func(*registers.Record) bool) {
		for i, records := range arrays {
			fmt.Fprintf(w, "  knowledge_records(put, KNOWLEDGE_START(knowledge_table_%d), %d);\n", i, records)
		}
	}
	port := &cPort{w: w}
	port.Write(registers.NSR, 0) // The chip may be in any mode when the firmware starts.
	restore.Chain{Port: port, Part: part}.Replace(fromTable, k.GCR, k.MINIF, k.MAXIF)
	w.WriteString("}\n#endif\n")
}

// writeArrays returns the number of records in each array.
func writeArrays(w *bufio.Writer, k *Knowledge, width int) (arrays []int) {
	perArray := (largestAVRArray - 1) / (width + packedOverhead)
	var packed []byte
	for id, r := range k.All() {
		if (id-1)%perArray == 0 {
			records := min(perArray, k.Len()-(id-1))
			// The size is even, because on a Mega the array lies among the code, which must stay aligned.
			size := (records*(width+packedOverhead) + 1) &^ 1
			fmt.Fprintf(w, "static const uint8_t knowledge_table_%d[%d] KNOWLEDGE_TABLE = {\n", len(arrays), size)
			arrays = append(arrays, records)
		}
		packed = append(append(packed[:0], r.NCR), r.Memory[:width]...)
		for _, word := range []uint16{r.AIF, r.MINIF, r.CAT} {
			packed = append(packed, byte(word), byte(word>>8))
		}
		writeComponents(w, packed)
		if id%perArray == 0 || id == k.Len() {
			w.WriteString("};\n")
		}
	}
	return arrays
}

// A cPort prints each write as a statement of knowledge_restore.
type cPort struct {
	registers.Port // nil, because a restore with no records makes only single writes
	w              *bufio.Writer
}

func (p *cPort) Write(a registers.Address, value uint16) {
	fmt.Fprintf(p.w, "  put(%d, %d); /* %s */\n", a, value, registers.All().Find(a, registers.Write).Name)
}
