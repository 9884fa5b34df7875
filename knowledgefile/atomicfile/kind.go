package atomicfile

import (
	"fmt"
	"io"
	"os"
	"regexp"
)

// A Kind is what an output holds. An output should replace only a file of its own kind,
// so that a slip such as `--junit *.nms` loses nothing.
type Kind struct {
	// Name has its article, as in "a JUnit report".
	Name string
	// Matches judges an existing file by its name and its first bytes.
	Matches func(path string, head []byte) bool
}

// BeginsLike returns the kind whose files begin with a regular expression, in which a dot matches any character.
func BeginsLike(name, pattern string) Kind {
	return Kind{name, func(_ string, head []byte) bool { return regexp.MustCompile(`(?s)\A` + pattern).Match(head) }}
}

// Admit refuses to replace a file that holds something else.
func (k Kind) Admit(path string) error {
	if start := Head(path); len(start) > 0 && !IsStandardStream(path) && !k.Matches(path, start) {
		return fmt.Errorf("%s exists and is not %s, so it is not replaced; name another file, or remove it first", path, k.Name)
	}
	return nil
}

// Head gives the first bytes of a regular file. Anything else has none.
func Head(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // only read
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	return start
}
