// Package registers holds the NeuroMem datasheet as data, and the few types that
// all other packages share: a [Port] to access registers, an [Event] for each
// command, a [Finding] for each mistake, and a neuron's [Record].
//
// Decoding, the names in scripts, the checker, the C header and the register
// reference all come from one table, [All].
package registers
