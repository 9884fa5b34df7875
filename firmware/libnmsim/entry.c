/* The entry points. Each packs its arguments for the Go side, which is in this process or in its parent. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "_cgo_export.h"

/* Go has no thread-local storage. */
static _Thread_local char last_error[1024];

void nmsim_set_error(const char *text, size_t length) { snprintf(last_error, sizeof last_error, "%.*s", (int)length, length ? text : ""); }

const char *nmsim_last_error(void) { return last_error; }

static inline int64_t perform(nmsim_call *call) { return nmsim_forked ? nmsim_ask_parent(call) : nmsim_perform(call); }

#define CALL(...) perform(&(nmsim_call){__VA_ARGS__})
#define IN(start, size) .in = (start), .in_size = (size)
#define OUT(start, size) .out = (start), .out_size = (size)
#define TEXT(text) IN(text, (text) ? strlen(text) : 0)

nmsim_queue nmsim_queues[QUEUES];

/* Returns the chip's queue if it is open, which is then this thread's until leave. */
static inline nmsim_queue *enter(nmsim_chip chip) {
    nmsim_queue *queue = &nmsim_queues[(uint32_t)chip % QUEUES];
    if (chip <= 0 || nmsim_forked || __atomic_load_n(&queue->gate, __ATOMIC_RELAXED) != chip) return NULL;
    return __atomic_compare_exchange_n(&queue->gate, &chip, GATE_IN_USE, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED) ? queue : NULL;
}

static inline void leave(nmsim_queue *queue, nmsim_chip chip) { __atomic_store_n(&queue->gate, chip, __ATOMIC_RELEASE); }

static inline int add(nmsim_queue *queue, int32_t function, uint32_t value) {
    if (queue->function != function || queue->count == queue->room) return 0;
    queue->values[queue->count++] = value;
    return 1;
}

static inline int gather_write(int32_t function, nmsim_chip chip, int64_t address, uint32_t value) {
    nmsim_queue *queue = value <= 0xFF ? enter(chip) : NULL;
    if (!queue) return 0;
    const int added = queue->address == address && add(queue, function, value);
    leave(queue, chip);
    return added;
}

/* Returns the chip's levels, or -1 if the step was not gathered. */
static inline int32_t gather_step(nmsim_chip chip, uint32_t levels) {
    nmsim_queue *queue = enter(chip);
    if (!queue) return -1;
    const int is_component = (levels & queue->component_lines) == queue->component_levels;
    const uint32_t next = queue->forecast[queue->row].next[levels / NMSIM_PIN_CLK % 16 + 16 * is_component];
    int32_t outputs = -1;
    if (next != 0 && add(queue, DO_PINS, levels)) {
        queue->row = next;
        outputs = queue->forecast[next].outputs | queue->overlay;
    }
    leave(queue, chip);
    return outputs;
}

/* A child may have left its parent's working directory. */
static int32_t on_file(enum nmsim_function function, nmsim_chip chip, const char *path) {
    char directory[4096], absolute[2 * sizeof directory];
    if (nmsim_forked && path && *path && *path != '/' && getcwd(directory, sizeof directory)) {
        snprintf(absolute, sizeof absolute, "%s/%s", directory, path);
        path = absolute;
    }
    return CALL(function, chip, TEXT(path));
}

nmsim_chip nmsim_open(const char *hardware, int32_t chips) {
    __atomic_store_n(&nmsim_used, 1, __ATOMIC_RELAXED);
    return CALL(DO_OPEN, 0, chips, TEXT(hardware));
}
int32_t nmsim_close(nmsim_chip chip) { return CALL(DO_CLOSE, chip); }

int32_t nmsim_read(nmsim_chip chip, int32_t reg) { return CALL(DO_READ, chip, reg); }
int32_t nmsim_write(nmsim_chip chip, int32_t reg, int32_t value) { return gather_write(DO_WRITE, chip, reg, value) ? 0 : CALL(DO_WRITE, chip, reg, value); }
int32_t nmsim_read_bytes(nmsim_chip chip, int32_t reg, uint8_t *into, size_t count) { return CALL(DO_READ_BYTES, chip, reg, OUT(into, count)); }
int32_t nmsim_write_bytes(nmsim_chip chip, int32_t reg, const uint8_t *values, size_t count) { return CALL(DO_WRITE_BYTES, chip, reg, IN(values, count)); }
int32_t nmsim_broadcast(nmsim_chip chip, const uint8_t *vector, size_t length) { return CALL(DO_BROADCAST, chip, IN(vector, length)); }

int32_t nmsim_spi(nmsim_chip chip, const uint8_t *mosi, uint8_t *miso, size_t count) { return CALL(DO_SPI, chip, IN(mosi, count), OUT(miso, count)); }
int32_t nmsim_spi_select(nmsim_chip chip, int32_t selected) { return CALL(DO_SPI_SELECT, chip, selected); }
int32_t nmsim_spi_transfer(nmsim_chip chip, const uint8_t *mosi, uint8_t *miso, size_t count) { return CALL(DO_SPI_TRANSFER, chip, IN(mosi, count), OUT(miso, count)); }
int32_t nmsim_spi_configure(nmsim_chip chip, uint32_t hertz, int32_t mode) { return CALL(DO_SPI_CONFIGURE, chip, hertz, mode); }

int32_t nmsim_i2c(nmsim_chip chip, int32_t address, const uint8_t *sent, size_t send, uint8_t *received, size_t receive) {
    return CALL(DO_I2C, chip, address, IN(sent, send), OUT(received, receive));
}
int32_t nmsim_i2c_configure(nmsim_chip chip, uint32_t hertz) { return CALL(DO_I2C_CONFIGURE, chip, hertz); }

int32_t nmsim_mmio_read(nmsim_chip chip, uint32_t address) { return CALL(DO_MMIO_READ, chip, address); }
int32_t nmsim_mmio_write(nmsim_chip chip, uint32_t address, uint32_t value) {
    return gather_write(DO_MMIO_WRITE, chip, address, value) ? 0 : CALL(DO_MMIO_WRITE, chip, address, value);
}

int32_t nmsim_pins(nmsim_chip chip, int32_t levels) {
    const int32_t outputs = gather_step(chip, levels);
    return outputs >= 0 ? outputs : CALL(DO_PINS, chip, levels);
}
int32_t nmsim_pins_unknown(nmsim_chip chip, int32_t levels, int32_t unknown) { return CALL(DO_PINS_UNKNOWN, chip, levels, unknown); }
int32_t nmsim_pins_period(nmsim_chip chip, int32_t picoseconds) { return CALL(DO_PINS_PERIOD, chip, picoseconds); }

int32_t nmsim_reset(nmsim_chip chip) { return CALL(DO_RESET, chip); }
int32_t nmsim_idle(nmsim_chip chip, uint32_t clocks) { return CALL(DO_IDLE, chip, clocks); }
int32_t nmsim_delay(nmsim_chip chip, int64_t nanoseconds) { return CALL(DO_DELAY, chip, nanoseconds); }
int64_t nmsim_clocks(nmsim_chip chip) { return CALL(DO_CLOCKS, chip); }
int64_t nmsim_cycles(nmsim_chip chip) { return CALL(DO_CYCLES, chip); }
int64_t nmsim_nanoseconds(nmsim_chip chip) { return CALL(DO_NANOSECONDS, chip); }

int32_t nmsim_load(nmsim_chip chip, const char *path) { return on_file(DO_LOAD, chip, path); }
int32_t nmsim_save(nmsim_chip chip, const char *path) { return on_file(DO_SAVE, chip, path); }
int32_t nmsim_look(nmsim_chip chip, int32_t id, nmsim_neuron *into) { return CALL(DO_LOOK, chip, id, OUT(into, sizeof *into)); }

int32_t nmsim_run(nmsim_chip chip, const char *statements) { return CALL(DO_RUN, chip, TEXT(statements)); }
int32_t nmsim_fault(nmsim_chip chip, const char *fault, uint32_t seed) { return CALL(DO_FAULT, chip, seed, TEXT(fault)); }
int32_t nmsim_record(nmsim_chip chip, const char *path) { return on_file(DO_RECORD, chip, path); }

int32_t nmsim_allow(nmsim_chip chip, const char *rule) { return CALL(DO_ALLOW, chip, TEXT(rule)); }
int32_t nmsim_finding_count(nmsim_chip chip) { return CALL(DO_FINDING_COUNT, chip); }
int32_t nmsim_finding_at(nmsim_chip chip, int32_t index, nmsim_finding *into) { return CALL(DO_FINDING_AT, chip, index, OUT(into, sizeof *into)); }
int32_t nmsim_finish(nmsim_chip chip, int32_t print) { return CALL(DO_FINISH, chip, print); }
int32_t nmsim_error_count(nmsim_chip chip) { return CALL(DO_ERROR_COUNT, chip); }

/* A destructor runs after the program's own exit handlers, which may still finish their chips. */
__attribute__((destructor)) static void check_at_exit(void) {
    if (nmsim_used && CALL(DO_EXIT) != 0) {
        fflush(NULL);
        _Exit(1);
    }
}
