// An Uno's EEPROM, or an Arduino 101's. It is erased at the start of each run.
#pragma once

#include "Arduino.h"

class EEPROMClass {
public:
    uint16_t length() const;
    uint8_t &operator[](int address);
    uint8_t *begin() { return &(*this)[0]; }
    uint8_t *end() { return begin() + length(); }
    uint8_t read(int address) { return (*this)[address]; }
    void write(int address, uint8_t value) { (*this)[address] = value; }
    void update(int address, uint8_t value) { write(address, value); }

    template <class T> T &get(int address, T &into) {
        for (size_t i = 0; i < sizeof into; i++) reinterpret_cast<uint8_t *>(&into)[i] = read(address + i);
        return into;
    }
    template <class T> const T &put(int address, const T &from) {
        for (size_t i = 0; i < sizeof from; i++) write(address + i, reinterpret_cast<const uint8_t *>(&from)[i]);
        return from;
    }
};

extern EEPROMClass EEPROM;
