//go:build !(linux && (amd64 || arm64))

package linux

import "errors"

// Launch does nothing on this system.
func Launch() {}

// Run fails on this system.
func (p *Program) Run() (status int, err error) {
	return 0, errors.New("exec needs Linux on amd64 or arm64; " + otherInterfaces)
}
