//go:build linux && (amd64 || arm64)

package linux

import (
	"archive/zip"
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
)

//go:embed all:python/RPi/*.py
var standIns embed.FS

// isMissingPythonArchive reports whether a path is like /usr/lib/python311.zip,
// beside the standard library in /usr/lib/python3.11. Python always has that
// archive on its module path, and it rarely exists. Serving the stand-in modules
// there needs no environment variable and no temporary directory.
func isMissingPythonArchive(name string) bool {
	directory, base := path.Split(name)
	if !strings.HasPrefix(base, "python3") || !strings.HasSuffix(base, ".zip") {
		return false
	}
	minorVersion := strings.TrimSuffix(strings.TrimPrefix(base, "python3"), ".zip")
	_, archiveErr := os.Lstat(name)
	_, libraryErr := os.Stat(directory + "python3." + minorVersion + "/os.py")
	return archiveErr != nil && libraryErr == nil
}

// pythonArchive is not compressed, since Python may lack zlib. Writing it to memory cannot fail.
var pythonArchive = sync.OnceValue(func() []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	names, _ := fs.Glob(standIns, "python/*/*.py")
	for _, name := range names {
		source, _ := standIns.ReadFile(name)
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: strings.TrimPrefix(name, "python/"), Method: zip.Store})
		_, _ = file.Write(source)
	}
	_ = archive.Close()
	return data.Bytes()
})
