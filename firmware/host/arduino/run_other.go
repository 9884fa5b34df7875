//go:build !unix

package arduino

import (
	"context"
	"errors"
)

// ErrUnsupported says why sketches cannot run on this system.
var ErrUnsupported = errors.New("sketch needs Linux or macOS; on Windows, use WSL")

// Run fails on this system.
func (s *Sketch) Run(context.Context) (Ending, error) { return Ending{}, ErrUnsupported }
