// A system call for each SPI frame would take longer than the frame, so each side spins for its turn
// before it sleeps. process_unix.go does the same, and explains the constants.
#include "glue.h"

enum { SPIN_NANOSECONDS = 100000, MOST_MISSES = 4, RETRY_EVERY = 128 };

int busy;
static uint64_t alarm_set;

static void take_turns(void) {
    static unsigned misses;
    give_turn(&shared->turns);
    if (HAS_TURN(&shared->turns)) return;
    misses = (misses < MOST_MISSES || misses % RETRY_EVERY == 0) && spin_for_turn(&shared->turns, SPIN_NANOSECONDS) ? 0 : misses + 1;
    sleep_for_turn(&shared->turns);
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
