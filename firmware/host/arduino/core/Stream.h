#pragma once

#include <stdint.h>
#include <string.h>

#include "WString.h"

#define BIN 2
#define OCT 8
#define DEC 10
#define HEX 16

class Print {
public:
    virtual size_t write(uint8_t c) = 0;
    virtual size_t write(const void *bytes, size_t count);
    size_t write(const char *text) { return text ? write(text, strlen(text)) : 0; }
    // Without this, write(0) could also mean a null pointer.
    size_t write(int c) { return write(static_cast<uint8_t>(c)); }
    size_t write(unsigned c) { return write(static_cast<uint8_t>(c)); }
    size_t write(long c) { return write(static_cast<uint8_t>(c)); }
    size_t write(unsigned long c) { return write(static_cast<uint8_t>(c)); }
    virtual void flush() {}

    size_t print(const String &text) { return write(text.c_str(), text.length()); }
    size_t print(const char *text) { return write(text); }
    size_t print(char c) { return write(c); }
    size_t print(int n, int base = DEC) { return print(static_cast<long>(n), base); }
    size_t print(unsigned n, int base = DEC) { return print(static_cast<unsigned long>(n), base); }
    size_t print(long long n, int base = DEC) { return print(static_cast<long>(n), base); }
    size_t print(unsigned long long n, int base = DEC) { return print(static_cast<unsigned long>(n), base); }
    size_t print(long n, int base = DEC) { return printNumber(String(n, base)); }
    size_t print(unsigned long n, int base = DEC) { return printNumber(String(n, base)); }
    size_t print(double x, int decimals = 2) { return print(String(x, decimals)); }

    template <class... T> size_t println(const T &...what) {
        const size_t printed = print(what...);
        return printed + println();
    }
    size_t println() { return write(lineEnding()); }

protected:
    ~Print() = default;
    virtual const char *lineEnding() const { return "\r\n"; }

private:
    size_t printNumber(String digits) { return digits.toUpperCase(), print(digits); }
};

class Stream : public Print {
public:
    virtual int available() = 0;
    virtual int peek() = 0;
    virtual int read() = 0;

    void setTimeout(unsigned long) {}
    long parseInt() { return parseNumber(false).toInt(); }
    float parseFloat() { return parseNumber(true).toFloat(); }
    size_t readBytes(void *into, size_t count) { return readBytesUntil(256, into, count); }
    size_t readBytesUntil(int end, void *into, size_t count);
    String readString() { return readStringUntil(256); }
    String readStringUntil(int end);

protected:
    ~Stream() = default;
    // awaitInput stands for the time that a board would wait for more to arrive.
    virtual void awaitInput() {}

private:
    int awaitByte();
    String parseNumber(bool fraction);
};
