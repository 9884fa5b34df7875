//go:build !unix

package arduino

import (
	"context"
	"errors"
)

// ErrUnsupported is nil where sketches run.
var ErrUnsupported = errors.New("sketch needs Linux or macOS; on Windows, use WSL")

// NewWorkDirectory fails on this system.
func NewWorkDirectory() (path string, remove func(), err error) { return "", nil, ErrUnsupported }

// Run fails on this system.
func (s *Sketch) Run(context.Context) (Ending, error) { return Ending{}, ErrUnsupported }
