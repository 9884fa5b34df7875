package spi_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/spi"
	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"periph.io/x/conn/v3/conntest"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	periph "periph.io/x/conn/v3/spi"
)

func board(b bus.Board) *rig.Rig {
	r, _ := rig.New(rig.Config{Board: b})
	return r
}

func unhex(text string) []byte {
	frame, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return frame
}

func exchange(r *rig.Rig, mosi []byte) []byte {
	miso := make([]byte, len(mosi))
	r.SPI.Frame(mosi, miso)
	return miso
}

func findings(r *rig.Rig) (found []string) {
	for _, f := range r.Checker.Findings() {
		found = append(found, f.Level.String()+" "+f.Rule)
	}
	return found
}

func TestMakersDriversGetTheRecordedReplies(t *testing.T) {
	for _, name := range []string{"gv", "nepes"} {
		text, err := os.ReadFile("../../testdata/data/spi/" + name + "_simplescript.spi.txt")
		if err != nil || len(text) == 0 {
			t.Fatal(err)
		}
		r := board(bus.NeuroShield)
		for line := range strings.Lines(string(text)) {
			mosi, want, _ := strings.Cut(strings.TrimSpace(line), " ")
			if got := hex.EncodeToString(exchange(r, unhex(mosi))); got != want {
				t.Fatalf("%s, frame %d: got %s, want %s", name, r.Frames(), got, want)
			}
		}
		r.FinishProgram()
		if checker.Failed(r.Checker.Findings()) {
			t.Errorf("%s: %+v", name, r.Checker.Findings())
		}
	}
}

func TestFrames(t *testing.T) {
	for _, c := range []struct {
		board       bus.Board
		mosi, words string
		commands    uint64
		finding     string
	}{
		{bus.NeuroShield, "01 01 000006 000002 0000 0000", "0002 0002", 2, ""},
		{bus.NeuroShield, "", "", 0, ""},
		{bus.NeuroShield, "01 01 000006 000000", "", 0, ""},
		{bus.NeuroShield, "01 01 000006 000002 0000", "0002", 1, "warning spi-length"},
		{bus.NeuroShield, "01 01 000006 000101 0000", "0002", 1, "note spi-length"},
		{bus.NeuroShield, "01 01 000006 000100", "", 0, "warning spi-length"},
		{bus.NeuroShield, "01 81 000007 000001", "", 0, "error spi-cut"},
		{bus.NeuroShield, "01 01 0000", "", 0, "error spi-cut"},
		{bus.NeuroShield, "01 01 000007 000001 00", "40", 1, "error spi-cut"},
		{bus.NeuroShield, "01 81 000007 000001 12", "00", 0, "error spi-cut"},
		{bus.NeuroShield, "01 02 000001 000001 0000", "0003", 0, ""},
		{bus.NeuroShield, "01 83 000001 000001 0001", "0000", 0, ""},
		{bus.NeuroShield, "01 04 000006 000001 0000", "0008", 1, ""},
		{bus.NeuroShield, "01 09 000001 000001 0000", "FFFF", 0, "warning unknown-module"},
		{bus.NeuroShield, "01 01 010006 000001 0000", "FFFF", 0, "warning unknown-module"},
		{bus.NeuroShield, "01 01 000001 000002 0000 0000", "FFFF FFFF", 2, "error wrong-mode"},
		{bus.NeuroShield, "01 81 000001 000003 0001 0102 0003", "0000 0000 0000", 3, "warning reserved-bits"},
		{bus.BrainCard, "01 01 00000E 000001 0000", "0003", 0, ""},
	} {
		r, mosi := board(c.board), unhex(c.mosi)
		want := append(make([]byte, min(8, len(mosi))), unhex(c.words)...)
		if got := exchange(r, mosi); !bytes.Equal(got, want) || r.Chip.Commands() != c.commands || strings.Join(findings(r), ",") != c.finding {
			t.Errorf("%s: got %X after %d commands, with %v", c.mosi, got, r.Chip.Commands(), findings(r))
		}
	}
}

func TestPortSettings(t *testing.T) {
	for _, c := range []struct {
		speed   physic.Frequency
		mode    periph.Mode
		bits    int
		finding string
	}{
		{2 * physic.MegaHertz, periph.Mode0, 8, ""},
		{3 * physic.MegaHertz, periph.Mode0, 8, "warning link-too-fast"},
		{physic.MegaHertz, periph.Mode3, 8, "error spi-mode"},
		{physic.MegaHertz, periph.LSBFirst, 8, "error spi-mode"},
		{physic.MegaHertz, periph.Mode0, 16, "error spi-mode"},
		{physic.MegaHertz, periph.HalfDuplex, 8, "error spi-mode"},
		{physic.MegaHertz, periph.Mode1 | periph.LSBFirst, 16, "error spi-mode,error spi-mode,error spi-mode"},
	} {
		r := board(bus.NeuroShield)
		conn, err := r.SPI.Connect(c.speed, c.mode, c.bits)
		word := make([]byte, 2)
		err = errors.Join(err, conn.TxPackets([]periph.Packet{{W: unhex("01 01 000007 000001"), KeepCS: true}, {R: word}}))
		if err != nil || word[0] != 0x40 || strings.Join(findings(r), ",") != c.finding {
			t.Errorf("%+v: read %X, with %v and %v", c, word, err, findings(r))
		}
	}
}

var readMAXIF = unhex("01 01 000007 000001 0000")

func TestEveryByteIsJudgedUnderItsOwnSettings(t *testing.T) {
	for wrong, want := range map[spi.Settings]string{
		{Bits: 8}:                            "",
		{Bits: 16}:                           "error spi-mode",
		{Bits: 8, Speed: 30 * registers.MHz}: "warning link-too-fast",
		{Bits: 8, Mode: 0x02}:                "error spi-mode",
		{Bits: 8, Mode: 0x04}:                "error spi-mode",
		{Bits: 8, Mode: 0x10}:                "error spi-mode",
		{Bits: 8, Mode: 0x20}:                "error spi-mode",
		{Bits: 8, Mode: 0x44}:                "warning spi-unselected",
		{Bits: 8, Mode: 0x80}:                "error spi-mode",
	} {
		// The last round sends no byte with the wrong settings.
		for wrongByte := range len(readMAXIF) + 1 {
			r := board(bus.NeuroShield)
			r.SPI.Select()
			for i := range readMAXIF {
				r.SPI.Apply(wrong)
				if i != wrongByte {
					r.SPI.Apply(spi.Settings{Bits: 8})
				}
				r.SPI.Transfer(readMAXIF[i:i+1], []byte{0})
			}
			if wrongByte == len(readMAXIF) {
				want = ""
			}
			if got := strings.Join(findings(r), ","); got != want {
				t.Errorf("%+v at byte %d: %q", wrong, wrongByte, got)
			}
		}
	}
}

func TestWrongSettingIsCountedInEachFrame(t *testing.T) {
	r := board(bus.NeuroShield)
	r.SPI.Apply(spi.Settings{Speed: 8 * registers.MHz, Bits: 8})
	for range 3 {
		exchange(r, unhex("01 01 000006 000001 0000"))
	}
	if got := r.Checker.Findings(); len(got) != 1 || got[0].Rule != "link-too-fast" || got[0].Count != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestEachMistakeHasItsOwnFinding(t *testing.T) {
	r := board(bus.NeuroShield)
	frames := []string{
		"01", "01 81 000006 000001 00", "01 81 000007 000001 00", "01 01 000007 000001 00",
		"01 01 000006 000002 0000", "01 01 000007 000002 0000", "01 01 000007 000000 0000",
		"01 09 000001 000001 0000", "01 0A 000001 000001 0000",
	}
	for _, frame := range slices.Repeat(frames, 2) {
		exchange(r, unhex(frame))
	}
	if found := findings(r); len(found) != len(frames) {
		t.Error(found)
	}
	for i := range 10000 {
		exchange(r, []byte{1, 9, 0, byte(i >> 8), byte(i), 0, 0, 1, 0})
	}
	if found := findings(r); len(found) > 70 {
		t.Errorf("junk gave %d findings", len(found))
	}
}

func TestChipSelectMistakes(t *testing.T) {
	r := board(bus.NeuroShield)
	r.SPI.Transfer(readMAXIF, make([]byte, 10))
	r.SPI.Select()
	r.SPI.Transfer(readMAXIF, make([]byte, 10))
	r.SPI.Finish()
	if got := strings.Join(findings(r), ","); got != "error spi-unselected,warning spi-left-selected" {
		t.Error(got)
	}
}

func TestPortRefusesWhatLinuxDoes(t *testing.T) {
	r := board(bus.NeuroShield)
	connect := func(speed physic.Frequency, mode periph.Mode, bits int) error {
		_, err := r.SPI.Connect(speed, mode, bits)
		return err
	}
	for i, err := range []error{
		connect(0, 0, 8), connect(2000000, 0, 8), connect(2*physic.GigaHertz, 0, 8), r.SPI.LimitSpeed(physic.Hertz),
		connect(physic.MegaHertz, 0x20, 8), connect(physic.MegaHertz, 0, 0), connect(physic.MegaHertz, 0, 256),
		errors.Join(connect(physic.MegaHertz, periph.HalfDuplex, 8), connect(physic.MegaHertz, 0, 8)),
		r.SPI.Tx(make([]byte, 5008), nil), r.SPI.TxPackets([]periph.Packet{{W: make([]byte, 4096)}, {R: []byte{0}}}),
		r.SPI.Tx(nil, nil), r.SPI.TxPackets([]periph.Packet{{W: []byte{0}, R: []byte{0, 0}}}),
		r.SPI.TxPackets([]periph.Packet{{W: []byte{0}, R: []byte{0}}}),
		errors.Join(r.SPI.Close(), r.SPI.Tx(readMAXIF, nil)), r.SPI.Close(),
	} {
		if err == nil {
			t.Errorf("call %d succeeded", i)
		}
	}
	if found := findings(r); r.Frames() != 0 || !slices.Equal(found, slices.Repeat([]string{"error bad-transfer"}, 5)) {
		t.Errorf("%d frames, and %v", r.Frames(), found)
	}
	r.SPI.Reopen()
	if err := errors.Join(connect(physic.MegaHertz, 0, 8), r.SPI.Tx(readMAXIF, nil)); err != nil {
		t.Error(err)
	}
}

func TestPortOptions(t *testing.T) {
	header := readMAXIF[:8]
	for name, c := range map[string]struct {
		mode    periph.Mode
		read    func(b *spi.Port, word []byte) error
		high    byte
		finding string
	}{
		"half duplex": {periph.HalfDuplex, func(b *spi.Port, word []byte) error { return b.Tx(header, word) }, 0x40, "error spi-mode"},
		"a packet's word size": {0, func(b *spi.Port, word []byte) error {
			return b.TxPackets([]periph.Packet{{W: header, KeepCS: true}, {R: word, BitsPerWord: 16}})
		}, 0x40, "error spi-mode"},
		"NoCS, with the pin": {periph.NoCS, func(b *spi.Port, word []byte) error {
			return errors.Join(b.SelectPin().Out(gpio.Low), b.Tx(header, nil), b.Tx(nil, word), b.SelectPin().Out(gpio.High))
		}, 0x40, ""},
		"NoCS, without it": {periph.NoCS, func(b *spi.Port, word []byte) error {
			return b.TxPackets([]periph.Packet{{W: header, KeepCS: true}, {R: word}})
		}, 0xFF, "error spi-unselected"},
	} {
		r, word := board(bus.NeuroShield), make([]byte, 2)
		_, err := r.SPI.Connect(physic.MegaHertz, c.mode, 8)
		err = errors.Join(err, c.read(r.SPI, word))
		if err != nil || word[0] != c.high || strings.Join(findings(r), ",") != c.finding {
			t.Errorf("%s: read %X, with %v and %v", name, word, err, findings(r))
		}
	}
}

func TestMasterKeepsItsLinksFailure(t *testing.T) {
	m := spi.NewMaster(&conntest.Playback{DontPanic: true})
	if value := m.Read(registers.MINIF); value != registers.Undriven || registers.Err(m) == nil {
		t.Errorf("got %d and %v", value, registers.Err(m))
	}
}

// However a frame is cut into transfers, it does the same; and a forecast is always right.
func FuzzFrames(f *testing.F) {
	f.Add(unhex("01 81 00000D 000001 0010"), unhex("01 81 000001 000003 0001 0102 0003"), unhex("01 01 000001 000003 0000 0000 00"))
	f.Add(unhex("01 81 000002 000001 0010"), unhex("01 84 000000 000001 0000"), unhex("01 82 000002 000001 0000"))
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		whole, piecewise := board(bus.NeuroShield), board(bus.NeuroShield)
		for _, frame := range [][]byte{a, b, c, a} {
			want, got := exchange(whole, frame), slices.Clone(frame)
			piecewise.SPI.Select()
			for i := range got {
				known, forecast := piecewise.SPI.Forecast()
				piecewise.SPI.Transfer(got[i:i+1], got[i:i+1])
				if known > 0 && got[i] != forecast {
					t.Fatalf("byte %d of %X was %X, and forecast as %X", i, frame, got[i], forecast)
				}
			}
			piecewise.SPI.Deselect()
			if !bytes.Equal(got, want) || whole.Clock.Now() != piecewise.Clock.Now() {
				t.Fatalf("%X gave %X whole, and %X in pieces", frame, want, got)
			}
		}
	})
}

func TestFramesWithNoRiseOfChipSelectBetweenThem(t *testing.T) {
	write, components := []byte{1, 0x81, 0, 0, 6, 0, 0, 1, 0, 5}, []byte{1, 0x81, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 5}
	for rule, bytes := range map[string][]byte{"spi-joined": append(write, write...), "spi-length": components} {
		for _, piece := range []int{1, 3, len(bytes)} {
			r, _ := rig.New(rig.Config{})
			r.SPI.Select()
			for part := range slices.Chunk(bytes, piece) {
				r.SPI.Transfer(part, make([]byte, len(part)))
			}
			r.SPI.Deselect()
			if findings := r.Checker.Findings(); len(findings) != 1 || findings[0].Rule != rule {
				t.Errorf("%d bytes at a time: want %s, got %v", piece, rule, findings)
			}
		}
	}
}

func TestWriteThatLacksItsBitIsNamedOnlyWhereNoReadIsRight(t *testing.T) {
	for frame, want := range map[string]bool{
		"01 01 000002 000001 000B":      true,  // LCOMP
		"01 01 000008 000002 0000 0007": true,  // TESTCOMP
		"01 01 000002 000001 0000":      false, // a mistake, but it may have been meant as a read
		"01 01 000002 000001 FFFF":      false,
		"01 01 000006 000001 1234":      false, // MINIF, with whatever the buffer held
		"01 01 000003 000001 1234":      false, // DIST, which shares its address with INDEXCOMP
		"01 81 000002 000001 000B":      false,
	} {
		whole, byByte := board(bus.NeuroShield), board(bus.NeuroShield)
		exchange(whole, unhex(frame))
		byByte.SPI.Select()
		for _, b := range unhex(frame) {
			byByte.SPI.Transfer([]byte{b}, []byte{0})
		}
		for _, r := range []*rig.Rig{whole, byByte} {
			if got := findings(r); slices.Contains(got, "error spi-write-bit") != want {
				t.Errorf("%s: %v", frame, got)
			}
		}
	}
}

func TestBeginsFrame(t *testing.T) {
	for header, want := range map[string]bool{
		"01 01 000006 000001": true, "00 81 000001 0000FF": true, "01 81 000001 000000": true,
		"01 01 000006 000000": false, "00 81 000001 000000": false, "40 00 000000 950000": false, "01 81 000001 0000": false,
	} {
		if spi.BeginsFrame(unhex(header)) != want {
			t.Errorf("%s: want %v", header, want)
		}
	}
}
