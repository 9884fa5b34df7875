package device_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// owned returns an owner's knowledge, in which every data line is used at both levels.
func owned(neurons int) *knowledgefile.Knowledge {
	k := knowledgefile.New()
	k.GCR, k.MINIF, k.MAXIF = 0x85, 7, 0xA5A5
	k.Records = make([]registers.Record, neurons)
	for i := range k.Records {
		r := &k.Records[i]
		// The first neuron's CAT word is 0xFFFF, like the end of the chain.
		r.NCR, r.AIF, r.MINIF, r.CAT = 0x85, uint16(0x5A5A+i), 7, uint16(0xFFFF-i)
		for j := range r.Memory {
			r.Memory[j] = byte(i + j)
		}
	}
	return k
}

// A bench is a simulated board behind a device.
type bench struct {
	*rig.Rig
	t      *testing.T
	device *device.Device
	before *knowledgefile.Knowledge
	// tamper, if set, makes each transfer.
	tamper func(link device.Link, w, r []byte) error
	// neuronWrites counts the commands that could change a neuron.
	neuronWrites int
}

func newBench(t *testing.T, config rig.Config) *bench {
	t.Chdir(t.TempDir())
	b := &bench{t: t}
	config.Allow = []string{"reserved-bits"} // category 0x7FFF
	config.Observers = []registers.Observer{func(e *registers.Event) {
		if e.Op != registers.Read && e.Address != registers.NSR && e.Address != registers.RESETCHAIN && e.Address != registers.MAXIF {
			b.neuronWrites++
		}
	}}
	var err error
	b.Rig, err = rig.New(config)
	check(t, err)
	b.before, err = b.Knowledge()
	check(t, err)
	link := device.Link(b.SPI.Tx)
	if rig.LinkOf(b.Config.Board) == rig.I2C {
		link = func(w, r []byte) error { return b.I2C.Tx(i2c.Address, w, r) }
	}
	b.device, err = device.New(device.Config{Path: "bench", Board: b.Config.Board}, func(w, r []byte) error {
		if b.tamper != nil {
			return b.tamper(link, w, r)
		}
		return link(w, r)
	})
	check(t, err)
	return b
}

func (b *bench) borrow() error {
	if err := b.device.Identify(b.Config.Part, b.Config.Chips); err != nil {
		return err
	}
	_, err := b.device.Borrow("")
	return err
}

func (b *bench) wantAsBefore() {
	b.t.Helper()
	after, err := b.Knowledge()
	check(b.t, err)
	if !reflect.DeepEqual(after, b.before) {
		b.t.Errorf("the board has changed: it has %d neurons, and had %d; MAXIF is %d, and was %d", len(after.Records), len(b.before.Records), after.MAXIF, b.before.MAXIF)
	}
}

// wantRefusal requires an error with those words, and a board that was left alone.
func (b *bench) wantRefusal(words string) {
	b.t.Helper()
	if err := b.borrow(); err == nil || !strings.Contains(err.Error(), words) {
		b.t.Errorf("got %v, want %q", err, words)
	}
	if b.device.Blank() == nil {
		b.t.Error("the board could be blanked")
	}
	check(b.t, b.device.Close())
	if b.neuronWrites > 0 {
		b.t.Errorf("%d commands wrote to neurons", b.neuronWrites)
	}
	b.wantAsBefore()
}

func TestNeuronsSettingsAndModeComeBack(t *testing.T) {
	for _, board := range []bus.Board{bus.NeuroShield, bus.NeuroStamp, bus.BrainCard, bus.CM1KI2C} {
		size := board.Chips * board.Part.Neurons
		for _, neurons := range []int{0, 1, size - 1, size} {
			t.Run(fmt.Sprint(board.Name, neurons), func(t *testing.T) {
				b := newBench(t, rig.Config{Board: board, Knowledge: owned(neurons)})
				b.Chip.Write(registers.NSR, registers.ModeKNN)
				check(t, b.borrow())
				check(t, b.device.Blank())
				port := b.device.Port()
				if count := port.Read(registers.NCOUNT); count != 0 || b.Chip.Mode() != 0 {
					t.Errorf("a blank board has %d neurons, in mode %d", count, b.Chip.Mode())
				}
				port.WriteBytes(registers.COMP, []byte{9, 9})
				check(t, b.device.Close())

				b.wantAsBefore()
				saved, err := knowledgefile.Load("board-backup-1.nmk")
				check(t, err)
				knowledgefile.Diff(b.before, saved, func(d knowledgefile.Difference) { t.Errorf("the backup differs: %v", d) })
				if free, ok := b.Chip.Neuron(neurons + 1); ok && free.Memory[0] != 0 || b.Chip.Mode() != registers.ModeKNN {
					t.Errorf("the free neuron holds %d, and the mode is %d", free.Memory[0], b.Chip.Mode())
				}
				b.FinishProgram()
				if findings := b.Checker.Findings(); len(findings) > 0 {
					t.Errorf("the checker found %v", findings)
				}
			})
		}
	}
}

func TestEveryStuckLineIsFoundBeforeAnyWrite(t *testing.T) {
	for line := range 16 {
		for _, faults := range []rig.Faults{{StuckLow: 1 << line}, {StuckHigh: 1 << line}} {
			for _, config := range []rig.Config{{Knowledge: owned(0)}, {Knowledge: owned(576)}, {Board: bus.CM1KI2C, Knowledge: owned(3)}} {
				t.Run(faults.String(), func(t *testing.T) {
					config.Faults = faults
					newBench(t, config).wantRefusal("bench")
				})
			}
		}
	}
}

func isRead(frame []byte, a registers.Address) bool { return frame[1] == 1 && frame[4] == a.Offset() }
func isWrite(frame []byte, a registers.Address) bool {
	return frame[1] == 0x81 && frame[4] == a.Offset()
}

func TestADoubtfulLinkIsRefused(t *testing.T) {
	bursts := 0
	for words, tamper := range map[string]func(device.Link, []byte, []byte) error{
		"every read gives 0x0000": func(_ device.Link, w, r []byte) error {
			if w[1] != 1 {
				t.Error("a link with no board was written to")
			}
			clear(r)
			return nil
		},
		// One bit flips, once.
		"neuron 3 component 1": func(link device.Link, w, r []byte) error {
			err := link(w, r)
			if isRead(w, registers.COMP) && len(w) > 10 {
				bursts++
			}
			if bursts == 2 && len(w) > 10 {
				r[9] ^= 1
			}
			return err
		},
		// Every burst repeats its first word.
		"neuron 1 component 2": func(link device.Link, w, r []byte) error {
			err := link(w, r)
			for i := 10; i < len(r); i++ {
				r[i] = r[i-2]
			}
			return err
		},
		"MAXIF was given 0x00AA": func(link device.Link, w, r []byte) error {
			if w[1] == 0x81 {
				return link(w[:10], r[:10])
			}
			return link(w, r)
		},
		"MAXIF was given 0x0200": func(link device.Link, w, r []byte) error {
			if w[1] == 0x81 {
				w[8] &^= 2
			}
			return link(w, r)
		},
		"unplugged": func(link device.Link, w, r []byte) error {
			if isRead(w, registers.AIF) {
				return errors.New("unplugged")
			}
			return link(w, r)
		},
	} {
		t.Run(words, func(t *testing.T) {
			b := newBench(t, rig.Config{Knowledge: owned(3)})
			b.tamper = tamper
			b.wantRefusal(words)
			if b.Chip.Mode() != 0 {
				t.Error("the board was left in Save/Restore mode")
			}
		})
	}
}

func TestABackupThatCannotBeWrittenIsRefused(t *testing.T) {
	b := newBench(t, rig.Config{Knowledge: owned(3)})
	check(t, os.WriteFile("earlier.nmk", []byte("earlier"), 0o666))
	check(t, b.device.Identify(registers.Part{}, 0))
	for _, path := range []string{"earlier.nmk", "missing/backup.nmk", "backup.knf"} {
		if _, err := b.device.Borrow(path); err == nil || b.device.Blank() == nil {
			t.Errorf("the board was borrowed, with %s", path)
		}
	}
	if text, _ := os.ReadFile("earlier.nmk"); string(text) != "earlier" {
		t.Error("the earlier file was replaced")
	}
}

func TestARestoreOutlastsALinkThatFailsOnce(t *testing.T) {
	for name, failure := range map[string]error{"with an error": errors.New("timed out"), "in silence": nil} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, rig.Config{Knowledge: owned(3)})
			check(t, b.borrow())
			check(t, b.device.Blank())
			b.tamper = func(link device.Link, w, r []byte) error {
				if isWrite(w, registers.COMP) {
					b.tamper = nil
					return failure
				}
				return link(w, r)
			}
			check(t, b.device.Close())
			b.wantAsBefore()
		})
	}
}

func TestAFailedRestoreNamesTheBackup(t *testing.T) {
	b := newBench(t, rig.Config{Knowledge: owned(3)})
	check(t, b.borrow())
	b.tamper = func(link device.Link, w, r []byte) error {
		if isWrite(w, registers.GCR) {
			return nil
		}
		return link(w, r)
	}
	// A signal's Abort may come second, and must not report success.
	for _, err := range []error{b.device.Close(), b.device.Abort()} {
		failed, ok := errors.AsType[*device.RestoreError](err)
		if !ok || failed.Backup != "board-backup-1.nmk" || !strings.Contains(err.Error(), "GCR was 133") || b.device.Restored {
			t.Errorf("got %v", err)
		}
	}
}

func TestAbortAtAnyMomentLeavesTheBoardAsItWas(t *testing.T) {
	// These fall in the survey, in each reading, in the test of writes, in Blank, and in the use.
	for _, after := range []int{1, 3, 600, 1200, 1440, 1465, 1480, 2000, 4000, 6000} {
		b := newBench(t, rig.Config{Knowledge: owned(3)})
		reached, transfers := make(chan struct{}), 0
		b.tamper = func(link device.Link, w, r []byte) error {
			transfers++
			if transfers == after {
				close(reached)
			}
			if transfers >= after && transfers < after+3 {
				// A mutex is handed to a waiter only once that has waited for a millisecond.
				time.Sleep(5 * time.Millisecond)
			}
			return link(w, r)
		}
		go func() {
			_ = errors.Join(b.borrow(), b.device.Blank())
			for {
				b.device.Port().Write(registers.COMP, 1)
			}
		}()
		<-reached
		check(t, b.device.Abort())
		b.wantAsBefore()
		if b.Chip.Mode() != 0 {
			t.Errorf("after %d transfers, the board was left in mode %d", after, b.Chip.Mode())
		}
	}
}

func TestInstallKeepsTheNewNeuronsOrElseTheOld(t *testing.T) {
	b := newBench(t, rig.Config{Knowledge: owned(3)})
	check(t, b.borrow())
	if b.device.Install(owned(577)) == nil {
		t.Error("577 neurons went into 576")
	}
	b.wantAsBefore()
	check(t, b.device.Install(owned(5)))
	check(t, b.device.Close())
	if b.Chip.Committed() != 5 {
		t.Errorf("the board has %d neurons", b.Chip.Committed())
	}
}
