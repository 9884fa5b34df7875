package device

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile"
)

const backupExtension = ".nmk"

// CheckBackupName returns an error if [Device.Borrow] would refuse a path for its name.
func CheckBackupName(path string) error {
	if !strings.EqualFold(filepath.Ext(path), backupExtension) {
		return fmt.Errorf("a backup is a %s file, and %s is not named so", backupExtension, path)
	}
	return nil
}

// writeBackup stores k at path, or at a numbered name if that is empty, and returns the name.
func writeBackup(k *knowledgefile.Knowledge, path string) (string, error) {
	if err := CheckBackupName(path); path != "" && err != nil {
		return "", err
	}
	format, _ := knowledgefile.FormatOf(backupExtension)
	var contents bytes.Buffer
	if _, err := format.Write(&contents, k); err != nil {
		return "", err
	}
	if path != "" {
		return path, writeNew(path, contents.Bytes())
	}
	for number := 1; ; number++ {
		path = fmt.Sprintf("board-backup-%d%s", number, backupExtension)
		if err := writeNew(path, contents.Bytes()); !errors.Is(err, errTaken) {
			return path, err
		}
	}
}

var errTaken = errors.New("a backup replaces no file")

// writeNew returns nil only if a file on the disk holds the contents. It never changes one that exists.
func writeNew(path string, contents []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	switch {
	case errors.Is(err, fs.ErrExist) && holds(path, contents):
		return nil
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s exists, and %w", path, errTaken)
	case err != nil:
		return err
	}
	_, err = file.Write(contents)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	// A new name survives a power cut only once its directory is synced. Not every file system can do that.
	if directory, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = directory.Sync(), directory.Close()
	}
	return nil
}

func holds(path string, contents []byte) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(contents)) {
		return false
	}
	found, err := os.ReadFile(path)
	return err == nil && bytes.Equal(found, contents)
}
