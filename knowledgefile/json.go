package knowledgefile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode"
)

const jsonFormat = "nmsim knowledge"

// jsonHead is a .json file without its neurons, which are written one at a time.
type jsonHead struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	*Description
}

func writeJSON(w *bufio.Writer, k *Knowledge, _ options) error {
	var head bytes.Buffer
	encoder := json.NewEncoder(&head)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(jsonHead{jsonFormat, k.version(), &k.Description}); err != nil {
		return err
	}
	for _, r := range string(bytes.TrimSuffix(head.Bytes(), []byte("\n}\n"))) {
		// The encoder leaves DEL and the C1 controls raw, and a terminal may obey those.
		if r > ' ' && unicode.IsControl(r) {
			fmt.Fprintf(w, `\u%04x`, r)
		} else {
			w.WriteString(string(r))
		}
	}
	w.WriteString(",\n  \"neurons\": [")
	// Each neuron has its own line, so that a diff is readable.
	for id, r := range k.All() {
		if id > 1 {
			w.WriteByte(',')
		}
		fmt.Fprintf(w, "\n    "+`{"ncr": %d, "category": %d, "degenerated": %t, "aif": %d, "minif": %d, "memory": [`,
			r.NCR, r.Category(), r.Degenerated(), r.AIF, r.MINIF)
		writeNumbers(w, k.Vector(r), ", ")
		w.WriteString("]}")
	}
	w.WriteString("\n  ]\n}\n")
	return nil
}

func writeNumbers(w *bufio.Writer, values []byte, separator string) {
	text := w.AvailableBuffer()
	for i, value := range values {
		if i > 0 {
			text = append(text, separator...)
		}
		text = strconv.AppendUint(text, uint64(value), 10)
	}
	w.Write(text)
}
