package device

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// Borrow saves the identified board's neurons and settings to a .nmk file, and returns its name. Only
// then does [Device.Port] work. An empty path stands for the next free board-backup-N.nmk in the working
// directory. No file is ever replaced, but one that already holds the same is used again.
//
// If Borrow fails, no neuron has been written.
func (d *Device) Borrow(path string) (string, error) {
	if d.Chips == 0 || d.backupPath != "" {
		return "", errors.New("a board is borrowed once, after it has been identified")
	}
	k, err := d.readTwice()
	if err == nil {
		err = d.secure(k, path)
	}
	if err != nil {
		return "", fmt.Errorf("the board's neurons were left alone, since they could not be backed up: %w", err)
	}
	return d.backupPath, nil
}

// readTwice returns the neurons only if two readings agree with each other, and with the survey.
func (d *Device) readTwice() (*knowledgefile.Knowledge, error) {
	k, err := d.read(&firstByWord{Port: d.portOn(d.txUnborrowed)})
	if err != nil {
		return nil, err
	}
	if len(k.Records) != d.chain.committed {
		return nil, fmt.Errorf("the count of committed neurons was first %d, and then %d", d.chain.committed, len(k.Records))
	}
	return k, d.verify(d.portOn(d.txUnborrowed), k)
}

// firstByWord reads its first burst a word at a time, so that a bridge whose bursts go wrong in the same
// way each time still gives two different readings.
type firstByWord struct {
	registers.Port
	done bool
}

func (p *firstByWord) ReadBytes(a registers.Address, into []byte) {
	if p.done {
		p.Port.ReadBytes(a, into)
		return
	}
	p.done = true
	registers.ReadEach(p.Port, a, into)
}

func (p *firstByWord) Err() error { return registers.Err(p.Port) }

func (d *Device) read(port registers.Port) (*knowledgefile.Knowledge, error) {
	driver, err := firmware.New(port, d.Part)
	if err != nil {
		return nil, err
	}
	return driver.Save(nil)
}

// verify reads the board, and returns an error unless it holds want.
func (d *Device) verify(port registers.Port, want *knowledgefile.Knowledge) error {
	got, err := d.read(port)
	if err != nil {
		return err
	}
	got.Description, want = settingsOf(got), &knowledgefile.Knowledge{Description: settingsOf(want), Records: want.Records}
	knowledgefile.Diff(want, got, func(difference knowledgefile.Difference) {
		if err == nil {
			err = fmt.Errorf("%s was %v, and then read as %v", difference.What, difference.First, difference.Second)
		}
	})
	return err
}

// settingsOf is the part of a description that a chip holds.
func settingsOf(k *knowledgefile.Knowledge) knowledgefile.Description {
	return knowledgefile.Description{GCR: k.GCR, MINIF: k.MINIF, MAXIF: k.MAXIF}
}

// secure writes the backup's file, and proves that it could be written back.
func (d *Device) secure(k *knowledgefile.Knowledge, path string) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	path, err = writeBackup(k, path)
	if err != nil {
		return err
	}
	if err := d.checkWrites(k.MAXIF); err != nil {
		return fmt.Errorf("%w; MAXIF should be %d, as in %s", err, k.MAXIF, path)
	}
	d.backup, d.backupPath = k, path
	return nil
}

// checkWrites tries each data line and a burst on MAXIF, which no committed neuron depends on.
func (d *Device) checkWrites(maxif uint16) (err error) {
	port := d.portOn(d.txLocked)
	expect := func(want uint16) {
		if got := port.Read(registers.MAXIF); got != want && err == nil {
			err = fmt.Errorf("writes do not reach the chip intact: MAXIF was given 0x%04X, and reads 0x%04X", want, got)
		}
		if registers.Err(port) != nil {
			err, port = registers.Err(port), d.portOn(d.txLocked)
		}
	}
	for line := range 16 {
		port.Write(registers.MAXIF, 1<<line)
		expect(1 << line)
	}
	port.WriteBytes(registers.MAXIF, append(bytes.Repeat([]byte{0x55}, d.Part.Length-1), 0xAA))
	expect(0xAA)
	port.Write(registers.MAXIF, maxif)
	expect(maxif)
	return err
}
