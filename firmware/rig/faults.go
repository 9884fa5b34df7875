package rig

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// Faults are hardware failures that exercise a driver's error handling. NoBoard and the stuck lines
// affect the serial links, and not the pins.
type Faults struct {
	// NoBoard leaves MISO high and I2C unacknowledged.
	NoBoard bool
	// StuckLow and StuckHigh are bit masks of the DATA lines that are stuck at that level.
	StuckLow, StuckHigh uint16
	// BrokenAfter is the last chip that the daisy chain reaches; 0 for all, or -1 to let Seed choose.
	BrokenAfter int
	// JunkMemory fills the neurons' memories from Seed at power-on.
	JunkMemory bool
	Seed       uint64
}

// FaultForms describes the syntax that [Faults.Add] accepts.
const FaultForms = "no-board, stuck-data[=LINE[:0|1]], broken-chain[=CHIP] or junk-memory"

// FaultNames lists the names of the faults.
func FaultNames() []string { return []string{"no-board", "stuck-data", "broken-chain", "junk-memory"} }

// Add parses one of [FaultForms] and adds it. Seed chooses the values that the text leaves out, so set it first.
func (f *Faults) Add(text string) error {
	name, detail, detailed := strings.Cut(text, "=")
	name, err := phrase.Choose("fault", name, FaultNames(), strings.Clone)
	switch {
	case err != nil:
		return err
	case name == "stuck-data":
		return f.addStuck(detail)
	case name == "broken-chain" && !detailed:
		f.BrokenAfter = -1
	case name == "broken-chain":
		f.BrokenAfter, err = strconv.Atoi(detail)
		if err != nil || f.BrokenAfter < 1 {
			return fmt.Errorf("broken-chain needs the last chip that works, from 1, not %q", detail)
		}
	case detailed:
		return fmt.Errorf("%s takes no value", name)
	case name == "no-board":
		f.NoBoard = true
	default:
		f.JunkMemory = true
	}
	return nil
}

func (f *Faults) random() *rand.ChaCha8 {
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], f.Seed)
	return rand.NewChaCha8(seed)
}

func (f *Faults) addStuck(detail string) (err error) {
	random := f.random().Uint64()
	line, level := random%16, random/16%2
	lineText, levelText, hasLevel := strings.Cut(detail, ":")
	if detail != "" {
		line, err = strconv.ParseUint(lineText, 10, 4)
	}
	if hasLevel && err == nil {
		level, err = strconv.ParseUint(levelText, 10, 1)
	}
	switch {
	case err != nil:
		return fmt.Errorf("stuck-data needs a line from 0 to 15 and a level, as in stuck-data=3:0, not %q", detail)
	case level == 0:
		f.StuckLow |= 1 << line
	default:
		f.StuckHigh |= 1 << line
	}
	return nil
}

// workingChips returns the number of chips that the daisy chain reaches.
func (f *Faults) workingChips(chips int) (int, error) {
	switch {
	case f.BrokenAfter == 0:
		return chips, nil
	case chips <= max(1, f.BrokenAfter):
		return 0, fmt.Errorf("a chain of %d cannot break after chip %d: it needs more chips", chips, max(1, f.BrokenAfter))
	case f.BrokenAfter < 0:
		f.BrokenAfter = 1 + rand.New(f.random()).IntN(chips-1)
	}
	return f.BrokenAfter, nil
}

func (f Faults) String() string {
	var faults []string
	if f.NoBoard {
		faults = append(faults, "no-board")
	}
	for line := range 16 {
		for level, stuck := range []uint16{f.StuckLow, f.StuckHigh} {
			if stuck>>line&1 != 0 {
				faults = append(faults, fmt.Sprintf("stuck-data=%d:%d", line, level))
			}
		}
	}
	if f.BrokenAfter != 0 {
		faults = append(faults, fmt.Sprintf("broken-chain=%d", f.BrokenAfter))
	}
	if f.JunkMemory {
		faults = append(faults, "junk-memory")
	}
	return strings.Join(faults, ", ")
}

func (f *Faults) powerOn(c *chip.Chip) {
	if !f.JunkMemory {
		return
	}
	random, junk := f.random(), make([]byte, c.Part().Length)
	c.Write(registers.NSR, registers.ModeSR)
	for range c.Size() {
		_, _ = random.Read(junk) // it cannot fail
		c.WriteBytes(registers.COMP, junk)
		c.Write(registers.CAT, 0)
	}
	c.Write(registers.NSR, 0)
}

func (f *Faults) wrap(port registers.Port) registers.Port {
	if f.StuckLow|f.StuckHigh == 0 {
		return port
	}
	return &stuckPort{port, f.StuckLow, f.StuckHigh}
}

type stuckPort struct {
	port      registers.Port
	low, high uint16
}

func (s *stuckPort) Read(a registers.Address) uint16 { return s.port.Read(a)&^s.low | s.high }

func (s *stuckPort) Write(a registers.Address, value uint16) { s.port.Write(a, value&^s.low|s.high) }

func (s *stuckPort) ReadBytes(a registers.Address, into []byte)    { registers.ReadEach(s, a, into) }
func (s *stuckPort) WriteBytes(a registers.Address, values []byte) { registers.WriteEach(s, a, values) }
