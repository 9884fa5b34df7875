// An Arduino 101's 2 MiB of flash, whose files are those in the directory of --sd.
#pragma once

#include "Arduino.h"
#include "SPI.h"

// The flash has an SPI port to itself, which is good for nothing else here.
enum OnboardFlashPort { SPI1 };
#define ONBOARD_FLASH_SPI_PORT SPI1
#define ONBOARD_FLASH_CS_PIN 21

// A file's size is fixed when it is created. A write can only clear bits, and only erase sets them again.
class SerialFlashFile {
public:
    operator bool() const { return number != 0; }
    uint32_t read(void *into, uint32_t count);
    uint32_t write(const void *bytes, uint32_t count);
    void erase();
    void seek(uint32_t position) { offset = position; }
    uint32_t position() const { return offset; }
    uint32_t size() const { return length; }
    uint32_t available() const { return offset < length ? length - offset : 0; }
    void flush() {}
    void close() {}

private:
    friend class SerialFlashChip;
    uint32_t number = 0, length = 0, offset = 0;
};

class SerialFlashChip {
public:
    static bool begin(OnboardFlashPort, uint8_t selectPin);
    static bool begin(uint8_t selectPin) { return begin(SPI1, selectPin); }
    static uint32_t blockSize() { return 65536; }
    static bool ready() { return true; }
    static void wait() {}

    static bool create(const char *name, uint32_t length, uint32_t alignment = 0);
    static bool createErasable(const char *name, uint32_t length) { return create(name, length, blockSize()); }
    static SerialFlashFile open(const char *name);
    static bool exists(const char *name) { return open(name); }
    static bool remove(const char *name);
    static bool remove(SerialFlashFile &file);
    static void opendir();
    static bool readdir(char *name, uint32_t room, uint32_t &size);
    // An unsigned long is a uint32_t on the board, and wider here.
    static bool readdir(char *name, uint32_t room, unsigned long &size) {
        uint32_t narrow;
        return readdir(name, room, narrow) && (size = narrow, true);
    }
};

extern SerialFlashChip SerialFlash;
