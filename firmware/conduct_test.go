package firmware_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// exercise uses all of the driver, up to a full chain, and returns what it learned.
func exercise(t *testing.T, d *firmware.Driver) *knowledgefile.Knowledge {
	size, err := d.Size()
	check(t, err)
	check(t, d.Clear())
	check(t, d.SetFields(3, 200))
	check(t, d.SetKNN(true))
	_, err = d.Train(line{{100, 1}, {10, 1}, {130, 2}, {131, 3}, {60, firmware.CounterExample}}, 0, nil)
	check(t, err)
	check(t, d.SetContext(2, firmware.Lsup))
	_, err = d.Memorize(line{{1, 1}, {2, 2}}, nil)
	check(t, err)
	_, _, err = d.TopK([]byte{1}, 5, nil)
	check(t, err)
	check(t, d.SetKNN(false))
	learned, err := d.Save(nil)
	check(t, err)

	check(t, d.Restore(learned))
	filler := registers.Record{NCR: 3, AIF: 9, MINIF: 2, CAT: 1}
	check(t, d.Append(slices.Repeat([]registers.Record{filler}, size-len(learned.Records))))
	wantCount(t, d.Count, size)
	if _, err := d.Learn([]byte{250}, 9); !errors.Is(err, firmware.ErrChainFull) {
		t.Errorf("a full chain gave %v", err)
	}
	if d.Append([]registers.Record{filler}) == nil {
		t.Error("a full chain took another neuron")
	}
	if full, err := d.Save(nil); err != nil || len(full.Records) != size || full.Records[size-1] != filler {
		t.Errorf("a full chain saved other neurons, or %v", err)
	}
	return learned
}

func TestTheDriverPassesTheCheckerOnEveryInterface(t *testing.T) {
	var first *knowledgefile.Knowledge
	for _, config := range []rig.Config{
		{Part: registers.NM500, Chips: 2}, {Part: registers.Curie},
		{Part: registers.CM1K, Via: rig.Pins}, {Part: registers.NM500, Via: rig.SPI}, {Part: registers.CM1K, Via: rig.I2C},
	} {
		r, err := rig.New(config)
		check(t, err)
		d, err := firmware.New(r.Port, config.Part)
		check(t, err)
		learned := exercise(t, d)
		r.FinishProgram()
		for _, finding := range r.Checker.Findings() {
			if finding.Level > registers.Note {
				t.Errorf("%s via %v: %s: %s", config.Part.Name, config.Via, finding.Rule, finding.Message)
			}
		}
		learned.Part = ""
		if first == nil {
			first = learned
		} else if !reflect.DeepEqual(learned, first) {
			t.Errorf("%s via %v learned something else", config.Part.Name, config.Via)
		}
	}
}

func TestAWrittenScriptRestoresTheSameKnowledge(t *testing.T) {
	k := numbered(600)
	k.Part, k.GCR, k.MINIF, k.MAXIF = "nm500", 0x83, 5, 77
	k.Names = map[uint16]string{1: "two\nwrite FORGET"}
	k.Records[1].CAT |= registers.Degenerated
	k.Records[2].Memory[255] = 9
	format, err := knowledgefile.FormatOf(".nms")
	check(t, err)
	var text bytes.Buffer
	_, err = format.Write(&text, k)
	check(t, err)

	var r *rig.Rig
	runner := &script.Runner{Open: func(part registers.Part, chips int) (script.Target, error) {
		r, err = rig.New(rig.Config{Part: part, Chips: chips})
		check(t, err)
		return r.Target(), nil
	}}
	check(t, runner.Run(&text))
	got, err := r.Knowledge()
	k.Names = nil
	if err != nil || !reflect.DeepEqual(got, k) || len(r.Checker.Findings()) > 0 {
		t.Errorf("got other knowledge, or %v, or findings %v", err, r.Checker.Findings())
	}
}
