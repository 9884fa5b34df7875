package arduino

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type place struct {
	file string
	line int
}

// A declaration is one thing at a sketch's top level.
type declaration struct {
	place
	// anchor is the last line that begins with a declaration, before which others may be put.
	anchor place
	head   []string // the tokens outside its braces
	text   string   // those as they were written
	body   bool
	words  map[string]bool // all its tokens
}

var (
	lineMarker = regexp.MustCompile(`^# (\d+) (".*")`)
	token      = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'|[\w$]+|::|\S`)
)

// declarations reads the preprocessor's output, where comments are gone and #if has been decided.
func declarations(preprocessed string, files []string) (all []*declaration) {
	var next, anchor place
	var d *declaration
	depth := 0
	for line := range strings.Lines(withoutRawStrings(preprocessed)) {
		if marker := lineMarker.FindStringSubmatch(line); marker != nil {
			next.line, _ = strconv.Atoi(marker[1])
			next.file, _ = strconv.Unquote(marker[2])
			continue
		}
		here := next
		next.line++
		if line[0] == '#' || !slices.Contains(files, here.file) {
			continue
		}
		for i, at := range token.FindAllStringIndex(line, -1) {
			if d == nil {
				if i == 0 {
					anchor = here
				}
				d = &declaration{place: here, anchor: anchor, words: map[string]bool{}}
				all = append(all, d)
			}
			if d.take(line[at[0]:at[1]], at[0] == 0 || line[at[0]-1] <= ' ', &depth) {
				d = nil
			}
		}
	}
	return all
}

// take adds a token, and reports whether it was the last.
func (d *declaration) take(text string, spaced bool, depth *int) (ended bool) {
	d.words[text] = true
	switch {
	case text == "{":
		*depth++
		d.body = true
	case text == "}":
		*depth--
		// A type or an initialiser goes on to its semicolon.
		return *depth == 0 && (d.isFunction() || slices.Contains(d.head, "namespace") || slices.Contains(d.head, `"C"`))
	case *depth > 0:
	case text == ";":
		return true
	default:
		d.head = append(d.head, text)
		if spaced {
			d.text += " "
		}
		d.text += text
	}
	return false
}

// parameters gives the index of the parenthesis that would open a function's parameters, or -1.
func (d *declaration) parameters() int {
	depth := 0
	for i, word := range d.head {
		switch word {
		case "(":
			if depth == 0 && i > 0 && !slices.Contains([]string{"__attribute__", "alignas", "decltype"}, d.head[i-1]) {
				return i
			}
			depth++
		case ")":
			depth--
		}
	}
	return -1
}

func (d *declaration) isFunction() bool {
	open, assigned := d.parameters(), slices.Index(d.head, "=")
	return d.body && open > 0 && (assigned < 0 || assigned > open || slices.Contains(d.head, "operator"))
}

// function returns the function's name, or "" if it cannot have a prototype: a member is declared in its
// class, and a default argument may be given only once.
func (d *declaration) function() string {
	open := d.parameters()
	if !d.isFunction() || open < 2 || d.head[open-2] == "::" || d.head[open-2] == "~" || slices.Contains(d.head, "=") || slices.Contains(d.head, "operator") {
		return ""
	}
	return d.head[open-1]
}

// definesType reports whether a prototype with those words must come after d.
func (d *declaration) definesType(among []string) bool {
	name := d.typeName()
	return name != "" && slices.Contains(among, name)
}

// typeName returns the name of the type that d declares, or "".
func (d *declaration) typeName() string {
	if len(d.head) < 2 || d.isFunction() {
		return ""
	}
	switch d.head[0] {
	case "typedef":
		// The name is the last word before any parameters or bounds, unless it is in parentheses, as in (*name)(int).
		end := slices.IndexFunc(d.head, func(word string) bool { return word == "(" || word == "[" })
		switch {
		case end < 0:
			end = len(d.head)
		case d.head[end] == "(" && slices.Index(d.head, "*") == end+1:
			end = max(end, slices.Index(d.head, ")"))
		}
		return d.head[end-1]
	case "enum":
		if len(d.head) > 2 && (d.head[1] == "class" || d.head[1] == "struct") {
			return d.head[2]
		}
		return d.head[1]
	case "struct", "class", "union", "using":
		return d.head[1]
	}
	return ""
}

// prototypes places each function's prototype before its first use, but after the types that it names.
func prototypes(all []*declaration) map[place]string {
	before := map[place]string{}
	for i, d := range all {
		var use *declaration
		for name, j := d.function(), i-1; name != "" && j >= 0 && !all[j].definesType(d.head); j-- {
			if all[j].words[name] {
				use = all[j]
			}
		}
		if use != nil {
			before[use.anchor] += lineDirective(d.place) + d.text + ";\n"
		}
	}
	return before
}

func lineDirective(at place) string {
	return "#line " + strconv.Itoa(at.line) + ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(at.file) + "\"\n"
}

// join makes one C++ file of the tabs, with Arduino.h first and the prototypes
// in their places. The compiler's messages keep the user's own lines.
func join(tabs []tab, prototypes map[place]string) string {
	var out strings.Builder
	out.WriteString("#include <Arduino.h>\n")
	for _, tab := range tabs {
		at := place{tab.path, 1}
		out.WriteString(lineDirective(at))
		comments, offset := commentsIn(tab.text), 0
		for line := range strings.Lines(tab.text) {
			code := 0
			if added := prototypes[at]; added != "" {
				// The line may begin with the end of a comment.
				if i := slices.IndexFunc(comments, func(c span) bool { return c.start < offset && offset < c.end }); i >= 0 {
					code = min(comments[i].end-offset, len(line))
				}
				out.WriteString(line[:code] + "\n" + added + lineDirective(at))
			}
			out.WriteString(line[code:])
			offset += len(line)
			at.line++
		}
		out.WriteString("\n")
	}
	return out.String()
}
