#pragma once

#include "Arduino.h"

// As on an AVR, a transfer holds at most this many bytes.
#define BUFFER_LENGTH 32
#define WIRE_HAS_END 1

class TwoWire : public Stream {
public:
    void begin(int = 0);
    void end();
    void setClock(uint32_t hertz);
    // The simulated bus never times out.
    void setWireTimeout(uint32_t = 0, bool = false) {}
    bool getWireTimeoutFlag() { return false; }
    void clearWireTimeoutFlag() {}

    void beginTransmission(int address);
    size_t write(uint8_t c) override;
    using Print::write;
    // It gives 0 for success, 2 if the address was not acknowledged, and 4 with no begin().
    uint8_t endTransmission(bool stop = true);

    uint8_t requestFrom(int address, int count, bool stop = true);
    // This one first writes a register's address, of up to 3 bytes.
    uint8_t requestFrom(int address, int count, uint32_t reg, uint8_t regSize, bool stop);
    int available() override { return receivedSize - receivedAt; }
    int peek() override { return available() ? received[receivedAt] : -1; }
    int read() override { return available() ? received[receivedAt++] : -1; }

private:
    uint8_t received[BUFFER_LENGTH] = {};
    uint8_t receivedAt = 0, receivedSize = 0;
};

extern TwoWire Wire;
