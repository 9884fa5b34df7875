package arduino

import (
	"iter"
	"regexp"
	"strings"
)

// A span is a range of bytes in C++ source.
type span struct{ start, end int }

// literal matches a comment, a string or a character, or only the opening of a raw string.
var literal = regexp.MustCompile(`\b(?:u8|[uUL])?R"([^\s()\\]*)\(|//(?:\\\n|.)*|(?s:/\*.*?\*/)|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'`)

// literals yields each stretch of the source that is not code, and whether it is a raw string.
func literals(source string) iter.Seq2[span, bool] {
	return func(yield func(span, bool) bool) {
		for from := 0; ; {
			match := literal.FindStringSubmatchIndex(source[from:])
			if match == nil {
				return
			}
			found, raw := span{from + match[0], from + match[1]}, match[2] >= 0
			if raw {
				_, rest, _ := strings.Cut(source[found.end:], ")"+source[from+match[2]:from+match[3]]+`"`)
				found.end = len(source) - len(rest)
			}
			if !yield(found, raw) {
				return
			}
			from = found.end
		}
	}
}

// withoutRawStrings empties each raw string, and keeps the lines' numbers.
func withoutRawStrings(source string) string {
	if !strings.Contains(source, `R"`) {
		return source
	}
	var out strings.Builder
	from := 0
	for at, raw := range literals(source) {
		if raw {
			out.WriteString(source[from:at.start] + `""` + strings.Repeat("\n", strings.Count(source[at.start:at.end], "\n")))
			from = at.end
		}
	}
	return out.String() + source[from:]
}

func commentsIn(source string) (comments []span) {
	for at := range literals(source) {
		if source[at.start] == '/' {
			comments = append(comments, at)
		}
	}
	return comments
}
