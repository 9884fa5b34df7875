//go:build !unix

package atomicfile

import "os"

// Windows refuses to remove a file that is open, which is lock enough.
func lock(string) (unlock func(), swept bool) { return func() {}, false }

func removeUnlocked(path string) { _ = os.Remove(path) }
