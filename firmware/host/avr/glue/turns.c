// A system call for each SPI frame would take longer than the frame, so each side spins for its turn
// before it sleeps. process_unix.go does the same, and explains the constants.
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "glue.h"

enum { SPIN_NANOSECONDS = 100000, MOST_MISSES = 4, RETRY_EVERY = 128 };

int busy;
static uint64_t alarm_set;

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int spin(void) {
    for (const int64_t end = nanoseconds() + SPIN_NANOSECONDS; nanoseconds() < end;)
        if (shared->turn == GLUE) return 1;
    return 0;
}

static void take_turns(void) {
    static unsigned misses;
    char bell = 0;
    shared->turn = NMSIM;
    if (atomic_exchange(&shared->asleep[NMSIM], 0) && write(DOORBELL_FD, &bell, 1) != 1) _exit(1);
    if (shared->turn == GLUE) return;
    misses = (misses < MOST_MISSES || misses % RETRY_EVERY == 0) && spin() ? 0 : misses + 1;
    while (shared->turn != GLUE) {
        shared->asleep[GLUE] = 1;
        if (shared->turn == GLUE) break;
        const ssize_t got = read(DOORBELL_FD, &bell, 1);
        if (got == 0 || (got < 0 && errno != EINTR)) _exit(1);
    }
}

static avr_cycle_count_t ring(avr_t *cpu, avr_cycle_count_t when, void *unused) {
    await(ALARM, 0, 0);
    return 0;
}

void set_alarm(void) {
    alarm_set = shared->alarm;
    avr_cycle_timer_register(avr, alarm_set > avr->cycle ? alarm_set - avr->cycle : 1, ring, 0);
}

static void hand_over(void) {
    shared->previous_pc = previous_pc;
    shared->in_interrupt = avr->interrupts.running_ptr;
    shared->interrupts_on = avr->sreg[S_I];
    if (shared->follows_calls) copy_stack(&shared->live_stack);
    take_turns();
    shared->event_count = 0;
    const uint32_t count = shared->command_count;
    shared->command_count = 0;
    for (uint32_t i = 0; i < count; i++) obey(shared->commands[i]);
    if (shared->alarm != alarm_set) set_alarm();
}

void note(int kind, int address, int value) {
    shared->events[shared->event_count++] = (struct event){avr->cycle, avr->pc, address, kind, value};
    busy = 1;
    if (shared->event_count == MOST_EVENTS || shared->in_lockstep) hand_over();
}

void await(int kind, int address, int value) {
    note(kind, address, value);
    if (shared->event_count) hand_over();
}
