// Package turns lets nmsim and a guest process, a sketch or simavr, take turns over shared memory. While each has a
// processor, a turn needs no system call. A side that tires of spinning sleeps on a socket, the doorbell, until the other rings.
package turns

import (
	_ "embed"
	"sync/atomic"
)

// Header is turns.h, the guest's side.
//
//go:embed turns.h
var Header []byte

const (
	guestSide = iota
	nmsimSide
)

// State begins the shared memory. The guest has the first turn.
type State struct {
	turn atomic.Uint32
	// A side sets its flag before it sleeps on the doorbell.
	asleep [2]atomic.Uint32
}
