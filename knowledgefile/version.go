package knowledgefile

import "fmt"

// The versions of .nmk and .json. A reader of version 1 would skip a recipe, and
// so take the wrong columns. From version 2 on, readers refuse any unknown field.
const (
	firstVersion  = 1
	recipeVersion = 2
	latestVersion = recipeVersion
)

// version returns the oldest version that can hold d, so that older releases can open as many files as possible.
func (d *Description) version() int {
	if d.hasRecipe() {
		return recipeVersion
	}
	return firstVersion
}

func checkVersion(version int) error {
	if version < firstVersion || version > latestVersion {
		return fmt.Errorf("it is of version %d, and this nmsim reads versions %d to %d", version, firstVersion, latestVersion)
	}
	return nil
}
