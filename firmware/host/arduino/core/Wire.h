#pragma once

#include "Arduino.h"

// As on an AVR, a transfer holds at most this many bytes.
#define BUFFER_LENGTH 32

class TwoWire : public Stream {
public:
    void begin() {}
    void end() {}
    void setClock(uint32_t hertz);

    void beginTransmission(int address);
    size_t write(uint8_t c) override;
    using Print::write;
    // It gives 0 for success, and 2 if the address was not acknowledged.
    uint8_t endTransmission(bool stop = true);

    uint8_t requestFrom(int address, int count, bool stop = true);
    int available() override { return receivedSize - receivedAt; }
    int peek() override { return available() ? received[receivedAt] : -1; }
    int read() override { return available() ? received[receivedAt++] : -1; }

private:
    uint8_t received[BUFFER_LENGTH] = {};
    uint8_t receivedAt = 0, receivedSize = 0;
};

extern TwoWire Wire;
