package knowledgefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	"github.com/nmsim/nmsim/knowledgefile/textfile"
	"github.com/nmsim/nmsim/registers"
)

// A jsonFile is a whole .json file, as it is read.
type jsonFile struct {
	jsonHead
	Neurons jsonNeurons `json:"neurons"`
}

type jsonNeurons []registers.Record

type jsonNeuron struct {
	NCR         uint8      `json:"ncr"`
	Category    uint16     `json:"category"`
	Degenerated bool       `json:"degenerated,omitempty"`
	AIF         uint16     `json:"aif"`
	MINIF       uint16     `json:"minif"`
	Memory      jsonMemory `json:"memory"`
}

type jsonMemory [registers.MaxLength]byte

func readJSON(s *source, k *Knowledge) error {
	d := newStrictDecoder(textfile.NewStrictReader(s.Reader))
	file := jsonFile{jsonHead: jsonHead{jsonFormat, firstVersion, &k.Description}}
	keys, err := file.decodeMembers(d)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return fmt.Errorf("it is not valid JSON after byte %d: %w", d.InputOffset(), err)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut off")
	case errors.Is(err, textfile.ErrNotUTF8):
		return errors.New("the text is not UTF-8; save it as that")
	case err != nil:
		return err
	case !keys["neurons"]:
		return errors.New(`it is not a knowledge file: it has no "neurons"`)
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return errors.New("the file goes on after its closing brace")
	}
	k.Records = file.Neurons
	if !keys["gcr"] {
		k.useFirstNeuronsContext()
	}
	return nil
}

// decodeMembers reads the outer object, and returns its keys.
func (f *jsonFile) decodeMembers(d *strictDecoder) (map[string]bool, error) {
	if err := d.open('{', "it is not a knowledge file: it is no JSON object"); err != nil {
		return nil, err
	}
	return d.members(func(key string) error {
		if err := d.field(reflect.ValueOf(f).Elem(), key); err != nil {
			return err
		}
		// A later version is named at once, before any of its new fields is refused.
		if f.Format != jsonFormat {
			return fmt.Errorf("its format is %.40q, not %q", f.Format, jsonFormat)
		}
		return checkVersion(f.Version)
	})
}

func (neurons *jsonNeurons) decode(d *strictDecoder) error {
	if err := d.open('[', `"neurons" is no list`); err != nil {
		return err
	}
	// The count is not known, and one long slice would be copied many times as it grew.
	const blockNeurons = 1024
	var blocks [][]registers.Record
	count := 0
	err := d.eachItem(func() error {
		if count == registers.MaxNeurons {
			return errTooMany
		}
		if count%blockNeurons == 0 {
			blocks = append(blocks, make([]registers.Record, 0, blockNeurons))
		}
		count++
		r, err := decodeNeuron(d)
		if err != nil {
			return fmt.Errorf("neuron %d: %w", count, err)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], r)
		return nil
	})
	if err == nil {
		*neurons = slices.Concat(blocks...)
	}
	return err
}

func decodeNeuron(d *strictDecoder) (r registers.Record, err error) {
	var n jsonNeuron
	if err := d.read("neuron", &n); err != nil {
		return r, err
	}
	if n.Category > registers.CategoryMask {
		return r, fmt.Errorf("category %d is beyond the last, %d", n.Category, registers.CategoryMask)
	}
	r = registers.Record{NCR: n.NCR, CAT: n.Category, AIF: n.AIF, MINIF: n.MINIF, Memory: n.Memory}
	if n.Degenerated {
		r.CAT |= registers.Degenerated
	}
	return r, nil
}

// decode splits the list itself, because reading it token by token is several times slower.
func (memory *jsonMemory) decode(d *strictDecoder) error {
	var text json.RawMessage
	if err := d.Decode(&text); err != nil {
		return err
	}
	if text[0] != '[' {
		return errors.New(`it needs a list as "memory"`)
	}
	list := bytes.TrimSpace(text[1 : len(text)-1])
	for i := 0; len(list) > 0; i++ {
		if i == len(memory) {
			return fmt.Errorf("its memory has more than %d components", len(memory))
		}
		var item []byte
		item, list, _ = bytes.Cut(list, []byte(","))
		item = bytes.TrimSpace(item)
		component, ok := parseWhole(string(item))
		if !ok || component > math.MaxUint8 {
			return fmt.Errorf("component %d is %.20q, not a whole number from 0 to 255", i+1, item)
		}
		memory[i] = byte(component)
	}
	return nil
}
