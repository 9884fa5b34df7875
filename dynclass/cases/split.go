package cases

import (
	"bytes"
	"encoding/json"
	"iter"
)

// These functions split text that is known to be valid JSON. They copy nothing,
// whereas a json.Decoder buffers each value, which may be most of the file.

// inside returns the text between a value's brackets.
func inside(value []byte) []byte { return bytes.TrimSpace(value[1 : len(value)-1]) }

// items returns the items of an array, or the keys and values of an object in turn.
func items(value []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		text := inside(value)
		start, depth, inString := 0, 0, false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\\':
				i++
			case c == '"':
				inString = !inString
			case inString:
			case c == '[' || c == '{':
				depth++
			case c == ']' || c == '}':
				depth--
			case depth == 0 && (c == ',' || c == ':'):
				if !yield(bytes.TrimSpace(text[start:i])) {
					return
				}
				start = i + 1
			}
		}
		if len(text) > 0 {
			yield(bytes.TrimSpace(text[start:]))
		}
	}
}

// members returns the keys and values of an object.
func members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		var key string
		isKey := true
		for item := range items(object) {
			if isKey {
				_ = json.Unmarshal(item, &key) // A valid key is a string.
			} else if !yield(key, item) {
				return
			}
			isKey = !isKey
		}
	}
}
