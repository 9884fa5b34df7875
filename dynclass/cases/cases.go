// Package cases reads problems for the neurodynamic classifier from JSON, and solves them.
//
// A file holds one case, or an array of them:
//
//	{"prototypes": [[0, 0], [0.2, 0.2]], "x0": [0.7, 0.9], "gamma": 0.01, "K": 1000}
package cases

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
)

// maxFileBytes is far above a case of 1024 prototypes of 256 values.
const maxFileBytes = 256 << 20

// readText reads a whole file. If its size is known, the buffer is allocated once,
// because a buffer that grows needs twice the memory.
func readText(r io.Reader) ([]byte, error) {
	var data bytes.Buffer
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), maxFileBytes)) + 2*bytes.MinRead)
		}
	}
	_, err := data.ReadFrom(io.LimitReader(textfile.NewReader(r), maxFileBytes+1))
	if data.Len() > maxFileBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxFileBytes>>20)
	}
	return data.Bytes(), err
}

// A Case is one problem for the classifier. A field that the file leaves out is nil.
type Case struct {
	Name       string
	Prototypes [][]float64
	Start      []float64
	Gamma, K   *float64
}

// Read reads a JSON array of cases, or a single case. It checks that the whole file is JSON, and then
// yields the cases one at a time, each with its own error. Unknown fields are ignored, so a file of
// solved cases can be read too.
func Read(r io.Reader) (iter.Seq2[Case, error], error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	value := bytes.TrimSpace(text)
	if len(value) == 0 {
		return nil, errors.New("it is empty")
	}
	if !json.Valid(text) {
		return nil, explainSyntax(text)
	}
	objects := items(value)
	switch {
	case value[0] == '{':
		objects = slices.Values([][]byte{value})
	case value[0] != '[':
		return nil, errors.New("it must hold a case or an array of cases")
	case len(inside(value)) == 0:
		return nil, errors.New("it holds no cases")
	}
	return func(yield func(Case, error) bool) {
		for object := range objects {
			if !yield(parseCase(object)) {
				return
			}
		}
	}, nil
}

func explainSyntax(text []byte) error {
	err := json.Unmarshal(text, new(struct{}))
	bad, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	line := 1 + bytes.Count(text[:bad.Offset], []byte("\n"))
	if rest := text[max(bad.Offset-1, 0):]; bytes.HasPrefix(rest, []byte("NaN")) || bytes.HasPrefix(rest, []byte("Inf")) {
		return fmt.Errorf("line %d: values must be finite, not %s", line, rest[:3])
	}
	return fmt.Errorf("line %d: not JSON: %w", line, err)
}

var caseKeys = []string{"name", "prototypes", "x0", "gamma", "K"}

// parseCase matches keys itself, because encoding/json ignores their case and lets a repeated one win.
func parseCase(object []byte) (c Case, err error) {
	if object[0] != '{' {
		return c, errors.New("it is no object; the file must hold a case or an array of cases")
	}
	fields, wrongCase := map[string][]byte{}, map[string]string{}
	for key, value := range members(object) {
		i := slices.IndexFunc(caseKeys, func(known string) bool { return strings.EqualFold(known, key) })
		switch {
		case i < 0:
		case caseKeys[i] != key:
			wrongCase[caseKeys[i]] = key
		case fields[key] != nil:
			return c, fmt.Errorf("it has %q twice", key)
		default:
			fields[key] = value
		}
	}
	for _, key := range caseKeys {
		if fields[key] == nil && wrongCase[key] != "" {
			return c, fmt.Errorf("it has %q and no %q; keys keep their case", wrongCase[key], key)
		}
	}
	if name := fields["name"]; name != nil && json.Unmarshal(name, &c.Name) != nil {
		return c, errors.New("name must be a string")
	}
	var errs [4]error
	c.Prototypes, errs[0] = parsePrototypes(fields["prototypes"])
	c.Start, errs[1] = parseVector(fields["x0"])
	c.Gamma, errs[2] = parseSetting("gamma", fields["gamma"])
	c.K, errs[3] = parseSetting("K", fields["K"])
	if errs[1] != nil {
		errs[1] = fmt.Errorf("x0 %w", errs[1])
	}
	return c, cmp.Or(errs[:]...)
}
