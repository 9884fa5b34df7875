//go:build !unix

package atomicfile

import "os"

// Windows refuses to remove a file that is open, so no lock is needed.
func lock(string) (unlock func(), swept bool) { return func() {}, false }

func removeUnlocked(path, _ string) { _ = os.Remove(path) }
