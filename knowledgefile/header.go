package knowledgefile

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/registers"
)

const headerOpening = `/* NeuroMem knowledge, written by nmsim. To restore it with a maker's driver:
 *
 *   writeNeurons(knowledge_neurons, KNOWLEDGE_COUNT);
 *
 * and then write KNOWLEDGE_GCR, KNOWLEDGE_MINIF and KNOWLEDGE_MAXIF to their
 * registers, because writeNeurons does not. */
#ifndef KNOWLEDGE_H
#define KNOWLEDGE_H

/* General Vision's driver takes int. For nepes's, define this as uint16_t first. */
#ifndef KNOWLEDGE_WORD
#define KNOWLEDGE_WORD int
#endif

#define KNOWLEDGE_COUNT %d
#define KNOWLEDGE_GCR %d
#define KNOWLEDGE_MINIF %d
#define KNOWLEDGE_MAXIF %d

/* Each neuron is NCR, 256 components, AIF, MINIF and CAT. */
static KNOWLEDGE_WORD knowledge_neurons[] = {
`

func writeHeader(w *bufio.Writer, k *Knowledge, _ options) error {
	const componentsPerLine = 32
	fmt.Fprintf(w, headerOpening, len(k.Records), k.GCR, k.MINIF, k.MAXIF)
	for i := range k.Records {
		r := &k.Records[i]
		fmt.Fprintf(w, "  /* neuron %d */ %d,\n", i+1, r.NCR)
		for line := range slices.Chunk(r.Memory[:], componentsPerLine) {
			w.WriteString("  ")
			writeNumbers(w, line, ",")
			w.WriteString(",\n")
		}
		fmt.Fprintf(w, "  %s, %s, %s,\n", cWord(r.AIF), cWord(r.MINIF), cWord(r.CAT))
	}
	if len(k.Records) == 0 {
		w.WriteString("  0 /* C has no empty array. */\n")
	}
	w.WriteString("};\n")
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

func writeContext(w *bufio.Writer, c *Context) {
	fmt.Fprintf(w, "\n/* GCR %d: %s. */\n#define KNOWLEDGE_LENGTH_%[1]d %[3]d\n", c.NCR, registers.DescribeContext(c.NCR), c.Length)
	if len(c.Features) > 0 {
		fmt.Fprintf(w, "static const char *const knowledge_features_%d[] = {\n", c.NCR)
		for _, name := range c.Features {
			fmt.Fprintf(w, "  %s,\n", cString(name))
		}
		w.WriteString("};\n")
	}
	if len(c.Scaling) == 0 {
		return
	}
	fmt.Fprintf(w, "/* Scales the value of a feature, counted from 0, as it was scaled for learning. */\n"+
		"static inline unsigned char knowledge_component_%d(int feature, double value) {\n"+
		"  static const double ranges[][2] = {\n", c.NCR)
	for _, r := range c.Scaling {
		fmt.Fprintf(w, "    {%s, %s},\n", cDouble(r.Min), cDouble(r.Max))
	}
	w.WriteString(`  };
  double low = ranges[feature][0], high = ranges[feature][1];
  if (value <= low || low == high) return 0;
  if (value >= high) return 255;
  return (unsigned char)((value - low) * 255 / (high - low) + 0.5);
}
`)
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
