/* A call into Go costs some 50 ns, which is more than a clock of the chip. So after a Write COMP or a step of the pins, Go
 * opens a queue for the calls that are likely to follow, and whose results it already knows. C only notes them there, and
 * Go performs them before anything else is done to that chip: see gather.go. */
#pragma once

#include <stdint.h>

enum { QUEUES = 64, QUEUE_LENGTH = 1024, FORECAST_ROWS = 4096 };

/* The values of a queue's gate, apart from the number of the chip that it is open for. */
enum { GATE_CLOSED = 0, GATE_IN_USE = -1 };

/* A parallel.Row. */
typedef struct {
    uint32_t outputs;
    uint16_t next[32];
} nmsim_row;

typedef struct {
    int32_t gate;
    int32_t function;
    uint32_t count, room;
    int64_t address;                                          /* of the writes */
    uint32_t row, overlay, component_lines, component_levels; /* of the pins */
    uint32_t values[QUEUE_LENGTH];
    nmsim_row forecast[FORECAST_ROWS];
} nmsim_queue;

/* A chip may use the one at its number, modulo QUEUES. */
extern nmsim_queue nmsim_queues[QUEUES];
