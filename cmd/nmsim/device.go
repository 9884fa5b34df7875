package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

// deviceFlags are --device, --backup, --board and --link-speed, for the commands that use a real board.
// Such a command calls borrow, and defers giveBack.
type deviceFlags struct {
	linkFlags
	devicePath, backupPath string

	device *device.Device // nil until it is borrowed
}

func (f *deviceFlags) addDeviceFlags(c *cobra.Command, boardAbsence string) {
	f.addLinkFlags(c, boardAbsence)
	c.Flags().StringVar(&f.devicePath, "device", "", "use the real board at a device `file`, such as /dev/spidev0.0 or /dev/i2c-1")
	c.Flags().StringVar(&f.backupPath, "backup", "", "first save the board's neurons to a new .nmk `file` (default: board-backup-N.nmk)")
}

// borrow opens the board, checks that it has that many chips of that part, and backs its neurons up. Zero
// values stand for the board's own. A signal that ends the process then puts the neurons back first.
// A second call only checks the chips.
func (f *deviceFlags) borrow(a *app, part registers.Part, chips int) (*device.Device, error) {
	if f.device != nil {
		return f.device, f.identify(f.device, part, chips)
	}
	if err := f.checkBackup(a); err != nil {
		return nil, err
	}
	d, err := device.Open(device.Config{Path: f.devicePath, Board: f.board, LinkSpeed: f.linkSpeed})
	if err != nil {
		return nil, err
	}
	a.files.onSignal.Store(new(func() { abortDevice(a, d) }))
	if err := f.identify(d, part, chips); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	notice := noticeIfSlow(a, "backing up", d)
	path, err := d.Borrow(f.backupPath)
	notice.Stop()
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	f.device = d
	a.files.protect(path)
	a.remark("saved the board's %s to %s", phrase.Plural(d.Committed(), "neuron"), path)
	return d, nil
}

// checkBackup refuses a name for the backup that another output would later replace.
func (f *deviceFlags) checkBackup(a *app) error {
	if f.backupPath == "" {
		return nil
	}
	if err := device.CheckBackupName(f.backupPath); err != nil {
		return err
	}
	trial, err := a.files.replace(f.backupPath)
	if err == nil {
		trial.Discard()
	}
	return err
}

func (f *deviceFlags) identify(d *device.Device, part registers.Part, chips int) error {
	err := d.Identify(part, chips)
	if errors.Is(err, device.ErrOtherBoard) {
		return fmt.Errorf("%w; name yours with --board, --chip and --chips", err)
	}
	return err
}

// giveBack puts the board's neurons back, if they were borrowed.
func (f *deviceFlags) giveBack(a *app) error {
	if f.device == nil {
		return nil
	}
	d := f.device
	f.device = nil
	defer noticeIfSlow(a, "putting back", d).Stop()
	if err := d.Close(); err != nil {
		return withRecovery(d, err)
	}
	a.remark("%s", neuronsAreBack)
	return nil
}

// noticeIfSlow explains a wait, which on I2C can last minutes.
func noticeIfSlow(a *app, doing string, d *device.Device) *time.Timer {
	return time.AfterFunc(3*time.Second, func() {
		fmt.Fprintf(a.stderr, "nmsim: still %s the board's %s; please wait\n", doing, phrase.Plural(d.Committed(), "neuron"))
	})
}

const neuronsAreBack = "put the board's neurons and settings back, and verified them"

// abortDevice runs beside the command, so it leaves standard output alone.
func abortDevice(a *app, d *device.Device) {
	told := make(chan struct{})
	// A reader of standard error that has stalled must not hold up the restore.
	go func() {
		fmt.Fprintln(a.stderr, "nmsim: stopping; wait while the board is put in order")
		close(told)
	}()
	outcome := "stopped"
	if err := d.Abort(); err != nil {
		outcome = console.SafeLines(withRecovery(d, err).Error())
	} else if d.Restored {
		outcome = neuronsAreBack
	}
	<-told
	fmt.Fprintln(a.stderr, "nmsim:", outcome)
}

// withRecovery adds the command that restores the backup.
func withRecovery(d *device.Device, err error) error {
	failed, ok := errors.AsType[*device.RestoreError](err)
	if !ok {
		return err
	}
	backup := failed.Backup
	if absolute, err := filepath.Abs(backup); err == nil {
		backup = absolute
	}
	flags := fmt.Sprintf("--device %s --board %s --chip %s --chips %d", shellWord(d.Config.Path), d.Config.Board.Name, d.Part.Name, d.Chips)
	err = fmt.Errorf("%w\nOnce the link works, run: nmsim run %s --restore %s", err, flags, shellWord(backup))
	if failed.KNN {
		err = fmt.Errorf("%w\nThe board was in KNN mode, which the file does not hold.", err) //nolint:revive,staticcheck // a sentence on a line of its own
	}
	return err
}

func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
