// A copy of the firmware's call stack, kept as the CPU runs. It needs nothing of the image, so a HEX file has one too.
#include "glue.h"

// Even a Mega's RAM holds fewer return addresses.
enum { MOST_CALLS = 4096 };

// pointer is the stack pointer just after the call or the interrupt.
static struct { uint32_t site, pointer; } calls[MOST_CALLS];
static unsigned depth, interrupts;

static void push(uint32_t site, unsigned pointer) {
    while (depth && calls[depth - 1].pointer <= pointer) depth--;
    if (depth < MOST_CALLS) calls[depth].site = site, calls[depth++].pointer = pointer;
}

// The compiler makes room on the stack with an rcall of the next instruction, which is no call.
static int is_call(uint32_t pc) {
    const unsigned opcode = avr->flash[pc] | avr->flash[pc + 1] << 8;
    return (opcode & 0xFE0E) == 0x940E || (opcode & 0xFFEF) == 0x9509 || ((opcode & 0xF000) == 0xD000 && opcode != 0xD000);
}

// One step of simavr's may be an instruction, and then the start of an interrupt.
void follow_calls(unsigned pointer) {
    const unsigned pushed = avr->interrupts.running_ptr > interrupts ? avr->address_size : 0;
    interrupts = avr->interrupts.running_ptr;
    while (depth && calls[depth - 1].pointer < pointer + pushed) depth--;
    if (is_call(previous_pc)) push(previous_pc, pointer + pushed);
    uint32_t resumed = 0;
    for (unsigned i = 1; i <= pushed; i++) resumed = resumed << 8 | avr->data[pointer + i];
    if (pushed) push(2 * resumed, pointer);
}

void copy_stack(struct stack *into) {
    into->depth = 1, into->sites[0] = previous_pc;
    for (unsigned i = depth; i > 0 && into->depth < DEEPEST; i--) into->sites[into->depth++] = calls[i - 1].site;
}
