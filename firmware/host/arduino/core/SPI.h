#pragma once

#include "Arduino.h"

#define SPI_HAS_TRANSACTION 1

#define SPI_MODE0 0x00
#define SPI_MODE1 0x04
#define SPI_MODE2 0x08
#define SPI_MODE3 0x0C

// They divide the 16 MHz of an Uno.
#define SPI_CLOCK_DIV2 2
#define SPI_CLOCK_DIV4 4
#define SPI_CLOCK_DIV8 8
#define SPI_CLOCK_DIV16 16
#define SPI_CLOCK_DIV32 32
#define SPI_CLOCK_DIV64 64
#define SPI_CLOCK_DIV128 128

struct SPISettings {
    constexpr SPISettings(uint32_t hertz = 4000000, uint8_t order = MSBFIRST, uint8_t mode = SPI_MODE0)
        : hertz(hertz), order(order), mode(mode) {}
    uint32_t hertz;
    uint8_t order, mode;
};

class SPIClass {
public:
    void begin(int = 0) {}
    void end() {}
    void beginTransaction(SPISettings wanted) { settings = wanted; }
    void endTransaction() {}
    void setClockDivider(uint8_t divider) { settings.hertz = 16000000 / max(divider, 1); }
    void setBitOrder(uint8_t order) { settings.order = order; }
    void setDataMode(uint8_t mode) { settings.mode = mode; }

    uint8_t transfer(uint8_t out);
    uint16_t transfer16(uint16_t out);
    void transfer(void *bytes, size_t count);

private:
    SPISettings settings;
};

extern SPIClass SPI;
