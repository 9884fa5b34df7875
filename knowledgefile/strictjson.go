package knowledgefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/registers/phrase"
)

// A strictDecoder fills Go values from JSON. Unlike encoding/json it keeps a key's
// case, refuses repeated keys and nulls, and reads 1.0 as a whole number. A field
// is required unless its tag has an option, such as omitempty.
type strictDecoder struct {
	*json.Decoder
	fields map[reflect.Type]*structFields
}

// A selfDecoder is a value that reads its own JSON.
type selfDecoder interface{ decode(*strictDecoder) error }

func newStrictDecoder(r io.Reader) *strictDecoder {
	d := &strictDecoder{json.NewDecoder(r), map[reflect.Type]*structFields{}}
	d.UseNumber()
	return d
}

// read decodes the next value into a pointer. The name is for messages.
func (d *strictDecoder) read(name string, into any) error {
	return d.value(name, reflect.ValueOf(into).Elem())
}

func (d *strictDecoder) value(name string, v reflect.Value) error {
	if custom, ok := v.Addr().Interface().(selfDecoder); ok {
		return custom.decode(d)
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(name, v.Elem())
	}
	token, err := d.Token()
	if err != nil {
		return err
	}
	switch kind := v.Kind(); {
	case token == json.Delim('{') && kind == reflect.Struct:
		return d.object(v)
	case token == json.Delim('{') && kind == reflect.Map:
		return d.numberedMap(name, v)
	case token == json.Delim('[') && kind == reflect.Slice:
		return d.list(name, v)
	case !setScalar(v, token):
		return fmt.Errorf("%q cannot be %s", name, describeToken(token))
	}
	return nil
}

func setScalar(v reflect.Value, token json.Token) bool {
	switch value := token.(type) {
	case string, bool:
		if reflect.TypeOf(value) == v.Type() {
			v.Set(reflect.ValueOf(value))
			return true
		}
	case json.Number:
		if v.CanFloat() {
			number, err := value.Float64()
			v.SetFloat(number)
			return err == nil
		}
		whole, ok := parseWhole(string(value))
		if ok && (v.CanInt() || v.CanUint() && !v.OverflowUint(uint64(whole))) {
			v.Set(reflect.ValueOf(whole).Convert(v.Type()))
			return true
		}
	}
	return false
}

// parseWhole reads a JSON number that is whole and not negative, such as 3, 3.0 or 3e0.
func parseWhole(text string) (int, bool) {
	if whole, err := strconv.ParseUint(text, 10, 31); err == nil {
		return int(whole), true
	}
	number, err := strconv.ParseFloat(text, 64)
	return int(number), err == nil && number >= 0 && number <= math.MaxInt32 && number == math.Trunc(number)
}

func describeToken(token json.Token) string {
	switch token {
	case nil:
		return "null"
	case json.Delim('{'):
		return "an object"
	case json.Delim('['):
		return "a list"
	}
	switch value := token.(type) {
	case json.Number:
		return fmt.Sprintf("the number %.40s", value)
	case string:
		return fmt.Sprintf("the text %.40q", value)
	}
	return fmt.Sprint(token)
}

// eachItem calls next for each item of an open array or object, and then reads the closing bracket.
func (d *strictDecoder) eachItem(next func() error) error {
	for d.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}

// members calls member with each key of an open object, and returns the keys.
func (d *strictDecoder) members(member func(key string) error) (map[string]bool, error) {
	seen := map[string]bool{}
	return seen, d.eachItem(func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if seen[key] {
			return fmt.Errorf("it has %.40q twice", key)
		}
		seen[key] = true
		return member(key)
	})
}

func (d *strictDecoder) list(name string, v reflect.Value) error {
	return d.eachItem(func() error {
		// No list of a valid description is longer, and a short item can cost much memory.
		if v.Len() == maxSettings {
			return fmt.Errorf("%q has more than %d items", name, maxSettings)
		}
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		item := v.Index(v.Len() - 1)
		err := d.value(name, item)
		if err != nil && item.Kind() == reflect.Struct {
			return fmt.Errorf("item %d of %q: %w", v.Len(), name, err)
		}
		return err
	})
}

// numberedMap reads an object whose keys are 16-bit numbers.
func (d *strictDecoder) numberedMap(name string, v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	_, err := d.members(func(key string) error {
		number, err := strconv.ParseUint(key, 10, 16)
		// With 01 allowed beside 1, one would replace the other.
		if err != nil || strconv.FormatUint(number, 10) != key {
			return fmt.Errorf("%q has the key %.40q, which is not a category's number", name, key)
		}
		item := reflect.New(v.Type().Elem()).Elem()
		err = d.value(name, item)
		v.SetMapIndex(reflect.ValueOf(uint16(number)), item)
		return err
	})
	return err
}

type structFields struct {
	names, required []string
	indexes         [][]int
}

func (d *strictDecoder) fieldsOf(t reflect.Type) *structFields {
	if d.fields[t] != nil {
		return d.fields[t]
	}
	f := &structFields{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, optional := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		f.names, f.indexes = append(f.names, name), append(f.indexes, field.Index)
		if !optional {
			f.required = append(f.required, name)
		}
	}
	d.fields[t] = f
	return f
}

// field reads the member with that key into a struct.
func (d *strictDecoder) field(v reflect.Value, key string) error {
	f := d.fieldsOf(v.Type())
	i := slices.Index(f.names, key)
	if i < 0 {
		return phrase.UnknownName("field", key, f.names)
	}
	return d.value(key, v.FieldByIndex(f.indexes[i]))
}

func (d *strictDecoder) object(v reflect.Value) error {
	seen, err := d.members(func(key string) error { return d.field(v, key) })
	if err != nil {
		return err
	}
	for _, name := range d.fieldsOf(v.Type()).required {
		if !seen[name] {
			return fmt.Errorf("it needs %q", name)
		}
	}
	return nil
}

// open reads an opening bracket. If another token comes, it returns the message as an error.
func (d *strictDecoder) open(bracket json.Delim, otherwise string) error {
	token, err := d.Token()
	if err == nil && token != bracket {
		return errors.New(otherwise)
	}
	return err
}
