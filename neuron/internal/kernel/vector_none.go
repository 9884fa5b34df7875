//go:build !(amd64 || arm64) || purego

package kernel

const vectorName = "none"

// HasVector reports whether this processor runs the Vector kind.
func HasVector() bool { return false }

var (
	measureVector = measurePortable
	judgeVector   = judgePortable
	leastVector   = leastPortable
	touchVector   = touchPortable

	boundVector       = boundPortable
	sieveVector       = sievePortable
	measureRowsVector = measureRowsPortable
)
