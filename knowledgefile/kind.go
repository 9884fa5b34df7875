package knowledgefile

import (
	"path/filepath"
	"strings"

	"github.com/nmsim/nmsim/knowledgefile/atomicfile"
)

// KindOf tells which files a knowledge that is saved at path may replace. [Save] itself replaces any.
func KindOf(path string) atomicfile.Kind {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".json":
		return atomicfile.BeginsLike("a knowledge file", `.*"nmsim knowledge"`)
	case ".h", ".nms":
		return atomicfile.BeginsLike("a knowledge file that nmsim wrote", `[^\n]*[Ww]ritten by nmsim`)
	case ".nmk":
		return atomicfile.BeginsLike("a knowledge file", `.NMK`)
	default:
		// The makers' formats have no sure mark.
		return atomicfile.Kind{Name: "a " + extension + " knowledge file", Matches: func(path string, _ []byte) bool {
			_, err := Open(path)
			return err == nil
		}}
	}
}
