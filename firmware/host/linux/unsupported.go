//go:build !(linux && (amd64 || arm64))

package linux

import "errors"

// Launch does nothing on this system.
func Launch() {}

// Repeat does nothing on this system.
func (Ending) Repeat() {}

// Run fails on this system.
func (p *Program) Run() (Ending, error) {
	return Ending{}, errors.New("exec needs Linux on amd64 or arm64; " + otherInterfaces)
}
