#pragma once

#include <stdint.h>
#include <string.h>

#include "Printable.h"
#include "WString.h"

#define BIN 2
#define OCT 8
#define DEC 10
#define HEX 16

class Print {
public:
    virtual size_t write(uint8_t c) = 0;
    virtual size_t write(const uint8_t *bytes, size_t count);
    size_t write(const void *bytes, size_t count) { return write(static_cast<const uint8_t *>(bytes), count); }
    size_t write(const char *text) { return text ? write(text, strlen(text)) : 0; }
    // Without these, write(0) could also mean a null pointer.
    size_t write(int c) { return write(static_cast<uint8_t>(c)); }
    size_t write(unsigned c) { return write(static_cast<uint8_t>(c)); }
    size_t write(long c) { return write(static_cast<uint8_t>(c)); }
    size_t write(unsigned long c) { return write(static_cast<uint8_t>(c)); }
    virtual int availableForWrite() { return 0; }
    virtual void flush() {}
    int getWriteError() { return writeError; }
    void clearWriteError() { writeError = 0; }

    size_t print(const String &text) { return write(text.c_str(), text.length()); }
    size_t print(const char *text) { return write(text); }
    size_t print(const __FlashStringHelper *text);
    size_t print(const Printable &thing) { return thing.printTo(*this); }
    size_t print(char c) { return write(c); }
    size_t print(unsigned char n, int base = DEC) { return print(static_cast<unsigned long>(n), base); }
    size_t print(int n, int base = DEC) { return print(static_cast<long>(n), base); }
    size_t print(unsigned n, int base = DEC) { return print(static_cast<unsigned long>(n), base); }
    size_t print(long long n, int base = DEC) { return print(static_cast<long>(n), base); }
    size_t print(unsigned long long n, int base = DEC) { return print(static_cast<unsigned long>(n), base); }
    size_t print(long n, int base = DEC);
    size_t print(unsigned long n, int base = DEC);
    size_t print(double x, int decimals = 2);

    // A template would take a reference to its argument, and a class's static constant may have no address.
    size_t println(const String &text) { return endLine(print(text)); }
    size_t println(const char *text) { return endLine(print(text)); }
    size_t println(const __FlashStringHelper *text) { return endLine(print(text)); }
    size_t println(const Printable &thing) { return endLine(print(thing)); }
    size_t println(char c) { return endLine(print(c)); }
    size_t println(unsigned char n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(int n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(unsigned n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(long long n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(unsigned long long n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(long n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(unsigned long n, int base = DEC) { return endLine(print(n, base)); }
    size_t println(double x, int decimals = 2) { return endLine(print(x, decimals)); }
    size_t println() { return write(lineEnding()); }

protected:
    void setWriteError(int error = 1) { writeError = error; }
    virtual const char *lineEnding() const { return "\r\n"; }

private:
    size_t endLine(size_t printed) { return printed + println(); }

    int writeError = 0;
};
