// This file connects simavr's peripherals to nmsim, and mends them where they differ from the silicon.
#include <string.h>

#include "glue.h"

#include <avr_adc.h>
#include <avr_eeprom.h>
#include <avr_extint.h>
#include <avr_ioport.h>
#include <avr_uart.h>

enum { ADCL = 0x78, ADCH, UCSR0A = 0xC0, UCSR0C = 0xC2, UBRR0L = 0xC4, UBRR0H };

static avr_extint_t *external;
static avr_uart_t *serial;
static avr_io_read_t simavr_reads[IO_END];
static avr_io_write_t simavr_writes[IO_END];

void *peripheral(const char *kind) {
    avr_io_t *io = avr->io_port;
    while (strcmp(io->kind, kind)) io = io->next;
    return io;
}

static void write_watched(avr_t *cpu, avr_io_addr_t address, uint8_t value, void *owner) {
    if (simavr_writes[address]) simavr_writes[address](avr, address, value, owner);
    else if (!(shared->watches[address] & REPLACED)) avr->data[address] = value;
    follow_select();
    if (shared->watches[address] & AWAIT_WRITES) await(WRITTEN, address, value);
    else if (shared->watches[address] & NOTE_WRITES) note(WRITTEN, address, value);
}

static uint8_t read_watched(avr_t *cpu, avr_io_addr_t address, void *owner) {
    if (shared->watches[address] & AWAIT_NEXT_READ) {
        shared->watches[address] &= ~AWAIT_NEXT_READ;
        await(READ, address, 0);
    }
    return simavr_reads[address] ? simavr_reads[address](avr, address, owner) : avr->data[address];
}

static void watch(int address) {
    const int io = AVR_DATA_TO_IO(address);
    if (!(shared->watches[address] & REPLACED)) simavr_reads[address] = avr->io[io].r.c, simavr_writes[address] = avr->io[io].w.c;
    avr->io[io].r.c = read_watched, avr->io[io].w.c = write_watched;
}

// simavr counts a parity bit in every frame.
static void time_serial_frame(void) {
    const uint8_t *data = avr->data, format = data[UCSR0C];
    const int bits = 1 + (5 + (format >> 1 & 3)) + (format >> 5 & 1) + (1 + (format >> 3 & 1));
    serial->cycles_per_byte = bits * (data[UCSR0A] & 2 ? 8 : 16) * (1 + (data[UBRR0H] << 8 | data[UBRR0L]));
}

static void send_serial(avr_irq_t *irq, uint32_t value, void *unused) {
    time_serial_frame();
    note(SERIAL_BYTE, 0, value);
}

static void convert(avr_irq_t *irq, uint32_t value, void *unused) { await(CONVERSION, 0, 0); }

static uint8_t read_analog(avr_t *cpu, avr_io_addr_t address, void *unused) { return shared->analog >> 8 * (address - ADCL); }

// simavr's own polling of a low level goes on after the mode has changed, so connect_peripherals turns it off.
void poll_low_levels(void) {
    for (int i = 0; i < EXTINT_COUNT; i++)
        if (avr_regbit_get(avr, external->eint[i].vector.enable) && !avr_regbit_get_array(avr, external->eint[i].isc, 2) && !external->io.irq[i].value)
            avr_raise_interrupt(avr, &external->eint[i].vector);
}

static avr_int_vector_t *vector_numbered(int number) {
    avr_int_vector_t **vector = avr->interrupts.vector;
    while ((*vector)->vector != number) vector++;
    return *vector;
}

static void drive_pins(char port, uint8_t mask, uint8_t levels) {
    avr_ioport_state_t state;
    avr_ioctl(avr, AVR_IOCTL_IOPORT_GETSTATE(port), &state);
    avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL(port), &(avr_ioport_external_t){.name = port, .mask = mask, .value = levels});
    for (int bit = 0; bit < 8; bit++)
        if ((mask & ~state.ddr) >> bit & 1) avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit), levels >> bit & 1);
}

void obey(struct command c) {
    switch (c.kind) {
    case RAISE: avr_raise_interrupt(avr, vector_numbered(c.target)); break;
    case CLEAR: avr_clear_interrupt(avr, vector_numbered(c.target)); break;
    case DRIVE_PIN: drive_pins(c.target, c.mask, c.value); break;
    case SERIAL_INPUT: time_serial_frame(), avr_raise_irq(serial->io.irq + UART_IRQ_INPUT, c.value); break;
    case PAUSE: pausing = 1; break;
    }
}

// A reset undoes some of this, so it is called after each one too.
void connect_peripherals(void) {
    const int first = !serial;
    for (avr_io_t *io = avr->io_port; io; io = io->next) {
        if (!strcmp(io->kind, "uart")) ((avr_uart_t *)io)->flags = 0;
        if (io->irq_ioctl_get == AVR_IOCTL_UART_GETIRQ('0')) serial = (avr_uart_t *)io;
        // A reset clears the PIN registers, so the next level is news even if it is the old one.
        for (int bit = 0; bit < 8 && !strcmp(io->kind, "port"); bit++) io->irq[bit].flags |= IRQ_FLAG_INIT;
    }
    external = peripheral("extint");
    for (int i = 0; i < EXTINT_COUNT; i++) external->eint[i].strict_lvl_trig = 0;
    if (!first) return;
    avr_irq_register_notify(serial->io.irq + UART_IRQ_OUTPUT, send_serial, 0);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER), convert, 0);
    avr_ioctl(avr, AVR_IOCTL_EEPROM_SET, &(avr_eeprom_desc_t){.ee = shared->eeprom, .size = avr->e2end + 1});
    avr->io[AVR_DATA_TO_IO(ADCL)].r.c = avr->io[AVR_DATA_TO_IO(ADCH)].r.c = read_analog;
    avr->vcc = avr->avcc = avr->aref = 5000;
    connect_spi();
    for (int address = 32; address < AVR_IO_TO_DATA(MAX_IOs); address++)
        if (shared->watches[address]) watch(address);
}
