// Libnmsim is the simulator as a C library; nmsim.h is its reference, and make
// lib builds it. It holds no chip logic: each function checks its arguments
// and calls a rig.
package main

// #cgo CFLAGS: -Wall
// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/knowledgefile"
)

func main() {}

// A call is one of nmsim.h's, as entry.c packs it.
type call struct {
	function, chip int32
	first, second  int64
	in, out        buffer
	loaded         *loadedFile // in a journal, what nmsim_load read
}

// A loadedFile holds nil if the file could not be read.
type loadedFile struct{ knowledge *knowledgefile.Knowledge }

// A buffer is a caller's pointer and count. It has no bytes if the pointer is NULL or the count too large.
type buffer struct {
	bytes []byte
	size  uint64
}

func bufferAt(start unsafe.Pointer, size C.size_t) buffer {
	if start == nil || size > C.MAX_BYTES {
		return buffer{size: uint64(size)}
	}
	return buffer{unsafe.Slice((*byte)(start), size), uint64(size)}
}

func (b buffer) check() error {
	switch {
	case b.size > C.MAX_BYTES:
		return fmt.Errorf("a count of %d is above the limit of %d", b.size, C.MAX_BYTES)
	case b.bytes == nil && b.size > 0:
		return errors.New("a buffer is NULL")
	}
	return nil
}

// text returns "" for NULL, which is never a valid name.
func (b buffer) text() string { return string(b.bytes) }

//export nmsim_perform
func nmsim_perform(c *C.nmsim_call) C.int64_t {
	return C.int64_t(thisProcess.perform(&call{
		function: int32(c.function), chip: int32(c.chip), first: int64(c.first), second: int64(c.second),
		in: bufferAt(c.in, c.in_size), out: bufferAt(c.out, c.out_size),
	}))
}

func setThreadError(text string) {
	C.nmsim_set_error((*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.size_t(len(text)))
}

// A codedError has another nmsim_error than NMSIM_BAD_ARGUMENT.
type codedError struct {
	error
	code int64
}

func errorCode(err error) int64 {
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	if errors.Is(err, i2c.ErrNoAcknowledge) {
		return C.NMSIM_NO_ACKNOWLEDGE
	}
	return C.NMSIM_BAD_ARGUMENT
}

func within(what string, value, limit int64) error {
	if value < 0 || value > limit {
		return fmt.Errorf("%s is %d, and not from 0 to %d", what, value, limit)
	}
	return nil
}

// An effect is what a function does to a chip.
type effect uint8

const (
	// readsOnly functions are left out of the journal.
	readsOnly effect = iota
	changesState
	// carriesTraffic functions act for the driver, which loses traffic if one fails.
	carriesTraffic
)

type function struct {
	name   string
	effect effect
	do     func(*handle, call) (int64, error)
}

// functions lists those that act on one chip.
var functions = [C.FUNCTION_COUNT]function{
	C.DO_CLOSE:         {"nmsim_close", readsOnly, (*handle).close},
	C.DO_READ:          {"nmsim_read", carriesTraffic, (*handle).read},
	C.DO_WRITE:         {"nmsim_write", carriesTraffic, (*handle).write},
	C.DO_READ_BYTES:    {"nmsim_read_bytes", carriesTraffic, (*handle).readBytes},
	C.DO_WRITE_BYTES:   {"nmsim_write_bytes", carriesTraffic, (*handle).writeBytes},
	C.DO_BROADCAST:     {"nmsim_broadcast", carriesTraffic, (*handle).broadcast},
	C.DO_SPI:           {"nmsim_spi", carriesTraffic, (*handle).spiFrame},
	C.DO_SPI_SELECT:    {"nmsim_spi_select", carriesTraffic, (*handle).spiSelect},
	C.DO_SPI_TRANSFER:  {"nmsim_spi_transfer", carriesTraffic, (*handle).spiTransfer},
	C.DO_SPI_CONFIGURE: {"nmsim_spi_configure", carriesTraffic, (*handle).spiConfigure},
	C.DO_I2C:           {"nmsim_i2c", carriesTraffic, (*handle).i2c},
	C.DO_I2C_CONFIGURE: {"nmsim_i2c_configure", carriesTraffic, (*handle).i2cConfigure},
	C.DO_MMIO_READ:     {"nmsim_mmio_read", carriesTraffic, (*handle).mmioRead},
	C.DO_MMIO_WRITE:    {"nmsim_mmio_write", carriesTraffic, (*handle).mmioWrite},
	C.DO_PINS:          {"nmsim_pins", carriesTraffic, (*handle).pins},
	C.DO_PINS_UNKNOWN:  {"nmsim_pins_unknown", changesState, (*handle).pinsUnknown},
	C.DO_PINS_PERIOD:   {"nmsim_pins_period", changesState, (*handle).pinsPeriod},
	C.DO_RESET:         {"nmsim_reset", changesState, (*handle).reset},
	C.DO_IDLE:          {"nmsim_idle", changesState, (*handle).idle},
	C.DO_DELAY:         {"nmsim_delay", changesState, (*handle).delay},
	C.DO_CLOCKS:        {"nmsim_clocks", readsOnly, (*handle).clocks},
	C.DO_CYCLES:        {"nmsim_cycles", readsOnly, (*handle).cycles},
	C.DO_NANOSECONDS:   {"nmsim_nanoseconds", readsOnly, (*handle).nanoseconds},
	C.DO_LOAD:          {"nmsim_load", changesState, (*handle).load},
	C.DO_SAVE:          {"nmsim_save", readsOnly, (*handle).save},
	C.DO_LOOK:          {"nmsim_look", readsOnly, (*handle).look},
	C.DO_RUN:           {"nmsim_run", changesState, (*handle).run},
	C.DO_FAULT:         {"nmsim_fault", changesState, (*handle).fault},
	C.DO_RECORD:        {"nmsim_record", readsOnly, (*handle).record},
	C.DO_ALLOW:         {"nmsim_allow", changesState, (*handle).allow},
	C.DO_FINDING_COUNT: {"nmsim_finding_count", changesState, (*handle).findingCount},
	C.DO_FINDING_AT:    {"nmsim_finding_at", changesState, (*handle).findingAt},
	C.DO_FINISH:        {"nmsim_finish", changesState, (*handle).finish},
	C.DO_ERROR_COUNT:   {"nmsim_error_count", changesState, (*handle).errorCount},

	C.DO_GATHERED_COMPONENTS: {"nmsim_write", carriesTraffic, (*handle).gatheredComponents},
	C.DO_GATHERED_STEPS:      {"nmsim_pins", carriesTraffic, (*handle).gatheredSteps},
}
