// simavr 1.6 takes 100 microseconds for any SPI byte. This master takes 8 periods of SCK.
#include <string.h>

#include "glue.h"

#include <avr_spi.h>

enum { SPCR = 0x4C, SPSR, SPDR, ENABLED_MASTER = 0x50, SPIF = 0x80, WCOL = 0x40, SPI2X = 0x01 };

static avr_spi_t *spi;
static uint8_t mosi, miso;
// The first byte after a change of a pin comes with its call stack.
static int stack_is_due = 1;

void follow_select(void) {
    static int was_selected;
    const uint8_t *port = avr->data + shared->select_port, *direction = port - 1;
    const int selected = *direction & ~*port & shared->select_mask;
    if (selected != was_selected) shared->forecast = selected ? shared->opening : (struct forecast){0};
    was_selected = selected, stack_is_due = shared->follows_calls;
}

static int settings(void) { return avr->data[SPCR] << 8 | avr->data[SPSR]; }

static avr_cycle_count_t finish_byte(avr_t *cpu, avr_cycle_count_t when, void *unused) {
    if (shared->forecast.bytes) {
        shared->forecast.bytes--;
        miso = shared->forecast.miso;
        note(SPI_BYTE, settings(), mosi);
    } else {
        await(SPI_BYTE, settings(), mosi);
        miso = avr->data[SPDR];
    }
    avr_raise_interrupt(avr, &spi->spi);
    return 0;
}

static void clear_flags(void) {
    if (spi->spi.pending) avr_clear_interrupt(avr, &spi->spi);
    avr->data[SPSR] &= SPI2X;
}

static void write_data(avr_t *cpu, avr_io_addr_t address, uint8_t value, void *unused) {
    static const int dividers[] = {4, 16, 64, 128};
    if (avr_cycle_timer_status(avr, finish_byte, 0)) {
        avr->data[SPSR] |= WCOL;
        return;
    }
    clear_flags();
    mosi = value;
    if (stack_is_due) stack_is_due = 0, copy_stack(&shared->transfer_stacks[shared->event_count]), note(TRANSFER, shared->event_count, 0);
    if ((avr->data[SPCR] & ENABLED_MASTER) != ENABLED_MASTER) await(SPI_BYTE, settings(), mosi);
    else avr_cycle_timer_register(avr, 8 * dividers[avr->data[SPCR] & 3] >> (avr->data[SPSR] & SPI2X), finish_byte, 0);
}

static uint8_t read_data(avr_t *cpu, avr_io_addr_t address, void *unused) {
    clear_flags();
    return miso;
}

static void write_status(avr_t *cpu, avr_io_addr_t address, uint8_t value, void *unused) {
    avr->data[SPSR] = (avr->data[SPSR] & ~SPI2X) | (value & SPI2X);
}

// Most of a transfer is the loop "in r0, SPSR; sbrs r0, SPIF; rjmp", of 4 cycles. Its turns change
// nothing until the next timer is due, so they are counted without being run.
static uint8_t read_status(avr_t *cpu, avr_io_addr_t address, void *unused) {
    static const uint8_t wait_loop[] = {0x0D, 0xB4, 0x07, 0xFE, 0xFD, 0xCF};
    const avr_cycle_timer_slot_t *next = avr->cycle_timers.timer;
    if (!(avr->data[SPSR] & SPIF) && next && next->when > avr->cycle && !avr->interrupt_state && !avr->gdb &&
        !memcmp(avr->flash + avr->pc, wait_loop, sizeof wait_loop))
        avr->cycle += (next->when - avr->cycle - 1) / 4 * 4;
    return avr->data[SPSR];
}

void connect_spi(void) {
    spi = peripheral("spi");
    avr->io[AVR_DATA_TO_IO(SPDR)].w.c = write_data;
    avr->io[AVR_DATA_TO_IO(SPDR)].r.c = read_data;
    avr->io[AVR_DATA_TO_IO(SPSR)].w.c = write_status;
    avr->io[AVR_DATA_TO_IO(SPSR)].r.c = read_status;
}
