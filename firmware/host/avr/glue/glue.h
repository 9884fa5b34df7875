// The glue runs simavr's CPU, and tells nmsim what it does. The two share memory, and take
// turns. shared.go has the same definitions, and says what each field means.
#include <stdint.h>

#include <sim_avr.h>

#include "turns.h"

enum { DEBUGGER_FD = MEMORY_FD + 1 };
enum { WRITTEN, READ, TRAPPED, ALARM, SPI_BYTE, SERIAL_BYTE, CONVERSION, STACK_CROSSED, RESET, COMPLAINT, HALTED, PAUSED, TRANSFER };
enum { RAISE, CLEAR, DRIVE_PIN, SERIAL_INPUT, PAUSE };
enum { NOTE_WRITES = 1, AWAIT_WRITES = 2, AWAIT_NEXT_READ = 4, REPLACED = 8 };
enum { TRAP_NEXT = 1, TRAP_ALWAYS = 2, TRAP_IF_BUSY = 4 };
enum { MOST_EVENTS = 4096, MOST_COMMANDS = 256, IO_END = 0x200, DEEPEST = 31 };

struct event {
    uint64_t cycle;
    uint32_t pc;
    uint16_t address;
    uint8_t kind, value;
};

struct command {
    uint8_t kind, target, mask, value;
};

struct forecast {
    uint32_t bytes, miso;
};

struct stack {
    uint32_t depth, sites[DEEPEST];
};

struct shared {
    struct turns turns;
    uint32_t event_count, command_count, previous_pc, in_interrupt, interrupts_on;
    uint32_t select_port, select_mask, marker, stack_floor, heap_end, analog, follows_calls, in_lockstep;
    struct forecast forecast, opening;
    uint64_t alarm;
    struct event events[MOST_EVENTS];
    struct stack live_stack, transfer_stacks[MOST_EVENTS];
    struct command commands[MOST_COMMANDS];
    char complaint[256];
    uint8_t watches[IO_END], traps[1 << 17], eeprom[1 << 12], data[1 << 16], flash[1 << 24];
};

extern struct shared *shared;
extern avr_t *avr;
extern uint32_t previous_pc;
// busy is set by each event.
extern int busy;
// pausing asks for a stop in the debugger, between instructions.
extern int pausing;

// note queues an event, and await also waits until nmsim has acted on it.
void note(int kind, int address, int value);
void await(int kind, int address, int value);
void obey(struct command);
void set_alarm(void);

// follow_calls is for each step that has moved the stack pointer.
void follow_calls(unsigned pointer);
void copy_stack(struct stack *into);

void *peripheral(const char *kind);
void connect_peripherals(void);
void poll_low_levels(void);
void connect_spi(void);
void follow_select(void);
