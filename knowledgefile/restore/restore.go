// Package restore holds the register commands that write saved neurons into a chain.
// The reference driver sends them to a chip, and a .nms knowledge file is a recording of them.
//
// Nothing here checks that the neurons fit; Driver.Restore in package firmware does.
package restore

import (
	"iter"

	"github.com/nmsim/nmsim/registers"
)

// A Chain is the destination of a restore.
type Chain struct {
	Port registers.Port
	Part registers.Part
	Mode uint8 // written to NSR to leave Save/Restore mode: 0 or registers.ModeKNN
}

// Replace forgets all neurons and writes the records. It then writes the settings, which FORGET has reset.
func (c Chain) Replace(records iter.Seq[*registers.Record], gcr uint8, minif, maxif uint16) {
	c.Port.Write(registers.FORGET, 0)
	c.Append(records)
	c.Port.Write(registers.MINIF, minif)
	c.Port.Write(registers.MAXIF, maxif)
	c.Port.Write(registers.GCR, uint16(gcr))
}

// Append writes the records after the committed neurons, where Save/Restore mode begins.
// It stops early if the port's link fails.
func (c Chain) Append(records iter.Seq[*registers.Record]) {
	c.Port.Write(registers.NSR, registers.ModeSR)
	for r := range records {
		c.Port.Write(registers.NCR, uint16(r.NCR))
		c.Port.WriteBytes(registers.COMP, r.Memory[:c.Part.Length])
		c.Port.Write(registers.AIF, r.AIF)
		c.Port.Write(registers.MINIF, r.MINIF)
		c.Port.Write(registers.CAT, r.CAT)
		if registers.Err(c.Port) != nil {
			break
		}
	}
	c.Port.Write(registers.NSR, uint16(c.Mode))
}
