// The SD card is a directory. A sketch that uses SdFat declares its own SD.
#pragma once

#include "Arduino.h"

// Some systems' own flags come in with stdio.h, with other values.
#undef O_RDONLY
#undef O_WRONLY
#undef O_RDWR
#undef O_APPEND
#undef O_CREAT
#undef O_EXCL
#undef O_TRUNC
enum { O_READ = 0x01, O_WRITE = 0x02, O_APPEND = 0x04, O_CREAT = 0x10, O_EXCL = 0x20, O_TRUNC = 0x40, O_AT_END = 0x80 };
enum { O_RDONLY = O_READ, O_WRONLY = O_WRITE, O_RDWR = O_READ | O_WRITE };
#define FILE_READ O_READ
#define FILE_WRITE (O_READ | O_WRITE | O_CREAT | O_APPEND)

class File : public Stream {
public:
    explicit operator bool() const { return state() != nullptr; }
    int available() override { return min(size() - position(), 0x7FFFu); }
    int peek() override;
    int read() override;
    int read(void *into, size_t count);
    size_t write(uint8_t c) override { return write(&c, 1); }
    size_t write(const void *bytes, size_t count) override;
    using Print::write;
    void flush() override;
    bool seek(uint32_t position);
    uint32_t position() const;
    uint32_t size() const;
    void close();

    struct State;

private:
    friend class SdFat;
    // Copies share one open file, and all see it close.
    State *state() const;
    unsigned serial = 0;
};

class SdFat {
public:
    bool begin(uint8_t selectPin = SS, uint32_t speed = 0);
    bool exists(const String &path);
    bool mkdir(const String &path);
    bool remove(const String &path);
    File open(const String &path, int flags = FILE_READ);
};
