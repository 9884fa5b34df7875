#pragma once

#include "Arduino.h"

#define SPI_HAS_TRANSACTION 1
#define SPI_HAS_NOTUSINGINTERRUPT 1

#define SPI_MODE0 0x00
#define SPI_MODE1 0x04
#define SPI_MODE2 0x08
#define SPI_MODE3 0x0C

// They are an AVR's register bits, and divide the 16 MHz of an Uno.
#define SPI_CLOCK_DIV2 4
#define SPI_CLOCK_DIV4 0
#define SPI_CLOCK_DIV8 5
#define SPI_CLOCK_DIV16 1
#define SPI_CLOCK_DIV32 6
#define SPI_CLOCK_DIV64 2
#define SPI_CLOCK_DIV128 3

struct SPISettings {
    constexpr SPISettings(uint32_t hertz = 4000000, uint8_t order = MSBFIRST, uint8_t mode = SPI_MODE0)
        : hertz(hertz), order(order), mode(mode) {}
    uint32_t hertz;
    uint8_t order, mode;
};

// There is one port, so every object of this class is the same.
class SPIClass {
public:
    static void begin(int = 0);
    static void end();
    static void beginTransaction(SPISettings wanted);
    static void endTransaction();
    static void usingInterrupt(uint8_t interrupt);
    static void notUsingInterrupt(uint8_t interrupt);
    static void setClockDivider(uint8_t divider);
    static void setBitOrder(uint8_t order);
    static void setDataMode(uint8_t mode);

    static uint8_t transfer(uint8_t out);
    static uint16_t transfer16(uint16_t out);
    static void transfer(void *bytes, size_t count);
};

extern SPIClass SPI;
