package device

import (
	"fmt"
	"time"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A RestoreError reports that the board was left without its own neurons.
type RestoreError struct {
	// Backup is the file that holds them.
	Backup string
	// KNN is set if the board was in KNN mode, which the file does not hold.
	KNN bool
	Err error
}

func (e *RestoreError) Error() string {
	return fmt.Sprintf("the board's neurons could not be put back, and are safe in %s: %v", e.Backup, e.Err)
}

func (e *RestoreError) Unwrap() error { return e.Err }

// Blank gives a borrowed board the state of a new simulator, from any other state. It uses no reset, so it works on every link.
func (d *Device) Blank() error { return d.Load(knowledgefile.New()) }

// Load is [Device.Blank], followed by a restore of k.
func (d *Device) Load(k *knowledgefile.Knowledge) error { return d.overwrite(d.Port(), k, 0) }

// Install puts k on a borrowed board for good, and reads it back. If that fails, Close still puts the old neurons back.
func (d *Device) Install(k *knowledgefile.Knowledge) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backup == nil {
		return errNotBorrowed
	}
	err := d.restore(k)
	if err == nil {
		d.backup = nil
	}
	return err
}

func (d *Device) putBack() error {
	if err := d.restore(d.backup); err != nil {
		return &RestoreError{Backup: d.backupPath, KNN: d.mode != 0, Err: err}
	}
	return nil
}

// restore writes k and verifies it. It tries again, since the link may have failed only for a moment.
func (d *Device) restore(k *knowledgefile.Knowledge) error {
	const attempts, pause = 3, 200 * time.Millisecond
	for attempt := 1; ; attempt++ {
		port := d.portOn(d.txLocked)
		err := d.overwrite(port, k, d.mode)
		if err == nil {
			err = d.verify(port, k)
		}
		if mode := uint8(port.Read(registers.NSR)) & (registers.ModeSR | registers.ModeKNN); err == nil && mode != d.mode {
			err = fmt.Errorf("NSR's mode bits were 0x%02X, and then read as 0x%02X", d.mode, mode)
		}
		if err == nil || attempt == attempts {
			return err
		}
		time.Sleep(pause)
	}
}

// overwrite leaves k in the first neurons, and the others as after a reset.
func (d *Device) overwrite(port registers.Port, k *knowledgefile.Knowledge, mode uint8) error {
	if err := k.CheckChain(d.Part, d.Chips); err != nil {
		return err
	}
	port.Write(registers.INDEXCOMP, 0) // This abandons a vector that was partly sent.
	port.Write(registers.NSR, registers.ModeSR)
	port.Write(registers.RESETCHAIN, 0)
	// FORGET leaves these fields, and a record of only COMP and CAT depends on them.
	for range d.chain.size {
		port.Write(registers.NCR, registers.DefaultGCR)
		port.Write(registers.AIF, registers.DefaultMAXIF)
		port.Write(registers.MINIF, registers.DefaultMINIF)
		port.Write(registers.CAT, 1)
	}
	port.Write(registers.NSR, uint16(mode))
	driver, err := firmware.New(port, d.Part)
	if err == nil {
		err = driver.Clear()
	}
	if err != nil {
		return err
	}
	return driver.Restore(k)
}
