// Usage: glue PART FREQUENCY [gdb]
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "glue.h"

#include <sim_gdb.h>

enum { EIMSK = 0x3D, MCUSR = 0x54, WDTCSR = 0x60, WDCE_AND_WDE = 0x18 };

struct shared *shared;
avr_t *avr;
uint32_t previous_pc;
int pausing;
static void (*simavr_reset)(avr_t *);
static int was_reset;

static void complain(avr_t *cpu, const int level, const char *format, va_list args) {
    if (level > LOG_WARNING || !cpu || !cpu->cycle) return;
    vsnprintf(shared->complaint, sizeof shared->complaint, format, args);
    await(COMPLAINT, 0, 0);
}

static void skip_sleep(avr_t *cpu, avr_cycle_count_t cycles) {}

static void note_reset(avr_t *cpu) {
    if (simavr_reset) simavr_reset(cpu);
    was_reset = 1;
}

// An Arduino's boot loader turns the watchdog off before it starts the image.
static void restart(void) {
    const int io = AVR_DATA_TO_IO(WDTCSR);
    avr->data[MCUSR] = 0;
    avr->io[io].w.c(avr, WDTCSR, WDCE_AND_WDE, avr->io[io].w.param);
    avr->io[io].w.c(avr, WDTCSR, 0, avr->io[io].w.param);
    was_reset = 0;
    connect_peripherals();
    follow_select();
    set_alarm();
    await(RESET, 0, 0);
}

static void trap(uint8_t *how) {
    static uint8_t marked;
    if (*how == TRAP_IF_BUSY && !busy && avr->data[shared->marker] == marked) return;
    *how &= ~TRAP_NEXT;
    await(TRAPPED, 0, 0);
    if (*how & TRAP_IF_BUSY) busy = 0, marked = avr->data[shared->marker];
}

static unsigned word_at(unsigned address) { return avr->data[address] | avr->data[address + 1] << 8; }

// Compiled code writes SPH before SPL, so the pointer is whole only when SPL has changed.
static void check_stack(void) {
    static unsigned last;
    const unsigned now = word_at(R_SPL);
    if (now + 1 < shared->stack_floor || (shared->heap_end && now + 1 < word_at(shared->heap_end))) await(STACK_CROSSED, last, 0);
    last = now;
    if (shared->follows_calls) follow_calls(now);
}

static void run(void) {
    const uint8_t *const data = avr->data;
    for (int low_byte = -1;;) {
        const uint32_t pc = avr->pc;
        if (avr->state == cpu_Done || avr->state == cpu_Crashed) await(HALTED, 0, 0);
        if (avr->state == cpu_Running || avr->state == cpu_Step) {
            if (pc > avr->flashend) await(TRAPPED, 0, 0);
            else if (shared->traps[pc / 2]) trap(&shared->traps[pc / 2]);
            previous_pc = pc;
        }
        if (pausing) pausing = 0, avr->state = cpu_StepDone;
        avr->run(avr);
        if (was_reset) restart();
        if (data[R_SPL] != low_byte) low_byte = data[R_SPL], check_stack();
        if (data[EIMSK] && avr->sreg[S_I]) poll_low_levels();
    }
}

int main(int count, char **args) {
    shared = mmap(0, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, MEMORY_FD, 0);
    if (count < 3 || shared == MAP_FAILED) return fputs("only nmsim can start this program\n", stderr), 1;
    avr_global_logger_set(complain);
    avr = avr_make_mcu_by_name(args[1]);
    if (!avr || avr_init(avr)) return fprintf(stderr, "this simavr has no %s\n", args[1]), 1;
    // The shared arrays cover every address, so a wild pointer cannot reach the host's memory.
    avr->data = shared->data, avr->flash = shared->flash;
    avr->frequency = atoi(args[2]);
    avr_reset(avr);
    avr_regbit_set(avr, avr->reset_flags.porf);
    simavr_reset = avr->reset, avr->reset = note_reset;
    if (count > 3) {
        if (avr_gdb_init(avr)) return fputs("simavr's debugger did not start\n", stderr), 1;
        avr->state = cpu_Stopped;
    }
    avr->sleep = skip_sleep;
    connect_peripherals();
    await(ALARM, 0, 0);
    run();
}
