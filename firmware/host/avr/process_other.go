//go:build !unix

package avr

import (
	"context"
	"errors"
	"os"
)

// ErrUnsupported says why images cannot run on this system.
var ErrUnsupported = errors.New("an AVR image needs Linux or macOS; on Windows, use WSL")

type process struct{ *shared }

func newProcess(string) (*process, error)                             { return nil, ErrUnsupported }
func (*process) start(context.Context, string, *Part, *os.File) error { return ErrUnsupported }
func (*process) awaitTurn() ([]event, error)                          { return nil, ErrUnsupported }
func (*process) endTurn()                                             {}
func (*process) close()                                               {}
