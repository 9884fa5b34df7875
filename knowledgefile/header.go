package knowledgefile

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

const headerOpening = `/* NeuroMem knowledge, written by nmsim. To restore it, pass a function that writes a register:
 *
 *   knowledge_restore(writeRegister);
 *
 * The table is constant, and takes no RAM. Or, with a maker's driver:
 *
 *   writeNeurons(knowledge_neurons, KNOWLEDGE_COUNT);
 *
 * and then write KNOWLEDGE_GCR, KNOWLEDGE_MINIF and KNOWLEDGE_MAXIF to their
 * registers, because writeNeurons does not. */
#ifndef KNOWLEDGE_H
#define KNOWLEDGE_H

#include <stdint.h>

#define KNOWLEDGE_COUNT %d
#define KNOWLEDGE_GCR %d
#define KNOWLEDGE_MINIF %d
#define KNOWLEDGE_MAXIF %d

#ifdef __AVR__
#include <avr/pgmspace.h>
#define KNOWLEDGE_FLASH PROGMEM
#define KNOWLEDGE_COPY memcpy_P
#else
#include <string.h>
#define KNOWLEDGE_FLASH
#define KNOWLEDGE_COPY memcpy
#endif

#ifdef __AVR_HAVE_ELPM__
/* The table goes among the code. As PROGMEM it could push other constants past 64 KB, where they cannot be read. */
#define KNOWLEDGE_TABLE __attribute__((section(".text.knowledge"), aligned(2)))
#define KNOWLEDGE_ADDRESS uint_farptr_t
#define KNOWLEDGE_START(table) (__extension__ pgm_get_far_address(table))
#define KNOWLEDGE_BYTE(at) pgm_read_byte_far(at)
#else
#define KNOWLEDGE_TABLE KNOWLEDGE_FLASH
#define KNOWLEDGE_ADDRESS const uint8_t *
#define KNOWLEDGE_START(table) (table)
#ifdef __AVR__
#define KNOWLEDGE_BYTE(at) pgm_read_byte(at)
#else
#define KNOWLEDGE_BYTE(at) (*(at))
#endif
#endif
`

const wordsOpening = `
/* General Vision's driver takes int. For nepes's, define this as uint16_t first. */
#ifndef KNOWLEDGE_WORD
#define KNOWLEDGE_WORD int
#endif

#if defined(__AVR__) && KNOWLEDGE_COUNT > %d
KNOWLEDGE_WORD *knowledge_words(void)
  __attribute__((error("knowledge_neurons is too large for an AVR; call knowledge_restore instead")));
#define knowledge_neurons (knowledge_words())
#else
/* Each neuron is NCR, 256 components, AIF, MINIF and CAT. */
#ifdef __GNUC__
__attribute__((unused))
#endif
static KNOWLEDGE_WORD knowledge_neurons[] = {
`

func writeHeader(w *bufio.Writer, k *Knowledge, _ options) error {
	fmt.Fprintf(w, headerOpening, k.Len(), k.GCR, k.MINIF, k.MAXIF)
	writePacked(w, k)
	writeWords(w, k)
	if len(k.Names) > 0 {
		w.WriteString("\n/* The name of what CAT gave, or 0 if it has none. */\n" +
			"static inline const char *knowledge_name(unsigned cat) {\n  switch (cat & 0x7FFF) {\n")
		for _, category := range k.namedCategories() {
			fmt.Fprintf(w, "  case %d: return %s;\n", category, cString(k.Names[category]))
		}
		w.WriteString("  default: return 0;\n  }\n}\n")
	}
	for i := range k.Contexts {
		writeContext(w, &k.Contexts[i])
	}
	w.WriteString("\n#endif\n")
	return nil
}

// writeWords writes the array that the makers' drivers take.
func writeWords(w *bufio.Writer, k *Knowledge) {
	const bytesOnAVR = 2 * (registers.MaxLength + 4)
	fmt.Fprintf(w, wordsOpening, largestAVRArray/bytesOnAVR)
	for id, r := range k.All() {
		fmt.Fprintf(w, "  /* neuron %d */ %d,\n", id, r.NCR)
		writeComponents(w, r.Memory[:])
		fmt.Fprintf(w, "  %s, %s, %s,\n", cWord(r.AIF), cWord(r.MINIF), cWord(r.CAT))
	}
	if k.Len() == 0 {
		w.WriteString("  0 /* C has no empty array. */\n")
	}
	w.WriteString("};\n#endif\n")
}

func writeComponents(w *bufio.Writer, components []byte) {
	const perLine = 32
	for line := range slices.Chunk(components, perLine) {
		w.WriteString("  ")
		writeNumbers(w, line, ",")
		w.WriteString(",\n")
	}
}

func writeContext(w *bufio.Writer, c *Context) {
	fmt.Fprintf(w, "\n/* GCR %d: %s. */\n#define KNOWLEDGE_LENGTH_%[1]d %[3]d\n", c.NCR, registers.DescribeContext(c.NCR), c.Length)
	if size := c.Recipe.Picture; size != (Size{}) {
		fmt.Fprintf(w, "/* A vector is a picture's grey levels, row by row from the top left, with 0 for black. */\n"+
			"#define KNOWLEDGE_WIDTH_%d %d\n#define KNOWLEDGE_HEIGHT_%[1]d %[3]d\n", c.NCR, size.Width, size.Height)
	}
	if window := c.Recipe.Window; window != (Window{}) {
		fmt.Fprintf(w, "/* A vector is WINDOW samples of COLUMNS values each, the oldest first. One starts every STEP samples. */\n"+
			"#define KNOWLEDGE_WINDOW_%d %d\n#define KNOWLEDGE_STEP_%[1]d %[3]d\n#define KNOWLEDGE_COLUMNS_%[1]d %[4]d\n",
			c.NCR, window.Rows, window.Step, c.Row().Length)
	}
	if len(c.Features) > 0 {
		fmt.Fprintf(w, "static const char *const knowledge_features_%d[] = {\n", c.NCR)
		for _, name := range c.Features {
			fmt.Fprintf(w, "  %s,\n", cString(name))
		}
		w.WriteString("};\n")
	}
	if len(c.Scaling) > 0 {
		writeScaling(w, c.Row())
	}
}

// writeScaling takes one row of a window, because every row is scaled alike.
func writeScaling(w *bufio.Writer, row Context) {
	// A float has 24 bits, of which a component needs 8 and its rounding one more.
	isNarrow := func(r Range) bool { return r.Min < r.Max && (r.Max-r.Min)*(1<<15) < max(-r.Min, r.Max) }
	if feature := slices.IndexFunc(row.Scaling, isNarrow); feature >= 0 {
		fmt.Fprintf(w, "#if defined __SIZEOF_DOUBLE__ && __SIZEOF_DOUBLE__ < 8\n"+
			"#warning \"feature %d has too narrow a range for a 32-bit double, so knowledge_component_%d may be several steps off\"\n#endif\n", feature, row.NCR)
	}
	fmt.Fprintf(w, "/* Scales the value of a feature, counted from 0, as it was scaled for learning. */\n"+
		"static inline unsigned char knowledge_component_%d(int feature, double value) {\n"+
		"  static const double ranges[][2] KNOWLEDGE_FLASH = {\n", row.NCR)
	for _, r := range row.Scaling {
		fmt.Fprintf(w, "    {%s, %s},\n", cDouble(r.Min), cDouble(r.Max))
	}
	fmt.Fprintf(w, `  };
  double range[2], low, high;
  KNOWLEDGE_COPY(range, ranges[feature %% %d], sizeof range);
  low = range[0];
  high = range[1];
  if (value <= low || low == high) return 0;
  if (value >= high) return 255;
  return (unsigned char)((value - low) * 255 / (high - low) + 0.5);
}
`, row.Length)
}

// cWord casts what a 16-bit int cannot hold, which C++ would refuse to narrow.
func cWord(word uint16) string {
	if int16(word) < 0 {
		return fmt.Sprintf("(KNOWLEDGE_WORD)0x%04X", word)
	}
	return strconv.Itoa(int(word))
}

func cDouble(value float64) string {
	text := strconv.FormatFloat(value, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// cString escapes in octal, which unlike hexadecimal ends after three digits.
// A question mark could start a trigraph.
func cString(text string) string {
	var literal strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' || b == '?' {
			fmt.Fprintf(&literal, `\%03o`, b)
		} else {
			literal.WriteByte(b)
		}
	}
	return `"` + literal.String() + `"`
}
