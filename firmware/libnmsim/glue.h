/* What the C and Go sides of the library share. */
#pragma once

#include "gather.h"
#include "nmsim.h"

/* The functions of nmsim.h, the check at exit, and runs of gathered calls. */
enum nmsim_function {
    DO_OPEN, DO_CLOSE, DO_READ, DO_WRITE, DO_READ_BYTES, DO_WRITE_BYTES, DO_BROADCAST,
    DO_SPI, DO_SPI_SELECT, DO_SPI_TRANSFER, DO_SPI_CONFIGURE, DO_I2C, DO_I2C_CONFIGURE,
    DO_MMIO_READ, DO_MMIO_WRITE, DO_PINS, DO_PINS_UNKNOWN, DO_PINS_PERIOD,
    DO_RESET, DO_IDLE, DO_DELAY, DO_CLOCKS, DO_CYCLES, DO_NANOSECONDS, DO_LOAD, DO_SAVE, DO_LOOK,
    DO_RUN, DO_FAULT, DO_RECORD,
    DO_ALLOW, DO_FINDING_COUNT, DO_FINDING_AT, DO_FINISH, DO_ERROR_COUNT, DO_EXIT,
    DO_GATHERED_COMPONENTS, DO_GATHERED_STEPS,
    FUNCTION_COUNT
};

/* This is far above any real transfer, and catches a negative count. */
enum { MAX_BYTES = 1 << 26 };

/* Every call has this one form, so that a forked child can send it to its parent. The bytes
 * of in follow it on the socket, unless in is NULL or in_size is above MAX_BYTES. */
typedef struct {
    int32_t function;
    nmsim_chip chip;
    int64_t first, second;
    const void *in;
    size_t in_size;
    void *out;
    size_t out_size;
} nmsim_call;

/* The parent's answer. The bytes of out, the error's text and what is to be printed follow it. */
typedef struct {
    int64_t result;
    size_t out_size, error_size, printed_size;
    int32_t sets_error;
} nmsim_answer;

void nmsim_set_error(const char *text, size_t length);

/* These are in fork.c. */
extern int nmsim_forked, nmsim_used;
int64_t nmsim_ask_parent(const nmsim_call *call);
