// The SdFat library, as of its version 1.1. A sketch that uses it declares its own SdFat.
#pragma once

#include "card.h"

// O_READ is 0, so O_READ | O_WRITE opens a file for writing only.
enum { O_RDONLY = 0, O_WRONLY = 0x01, O_RDWR = 0x02, O_AT_END = 0x04, O_APPEND = 0x08, O_CREAT = 0x10, O_TRUNC = 0x20, O_EXCL = 0x40, O_SYNC = 0x80 };
enum { O_READ = O_RDONLY, O_WRITE = O_WRONLY };
#define FILE_READ O_RDONLY
#define FILE_WRITE (O_RDWR | O_CREAT | O_AT_END)

#define SD_SCK_HZ(hertz) SPISettings(hertz, MSBFIRST, SPI_MODE0)
#define SD_SCK_MHZ(megahertz) SD_SCK_HZ(1000000UL * (megahertz))
#define SPI_FULL_SPEED SD_SCK_MHZ(50)
#define SPI_HALF_SPEED SD_SCK_HZ(F_CPU / 4)
#define SPI_QUARTER_SPEED SD_SCK_HZ(F_CPU / 8)

class File : public nmsim::CardFile {
public:
    File() {}
    File(const char *path, int flags) { open(path, flags); }
    bool open(const char *path, int flags = O_RDONLY) { return !isOpen() && openPath(nmsim::longNames, path, modeOf(flags)); }
    bool openNext(File *directory, int flags = O_RDONLY) { return !isOpen() && openNextIn(*directory, modeOf(flags)); }
    File openNextFile(int flags = O_RDONLY) {
        File next;
        next.openNext(this, flags);
        return next;
    }
    bool isOpen() const { return *this; }
    bool isDir() const { return isDirectory(); }
    bool isFile() const { return isOpen() && !isDir(); }
    const char *name() const { return "use getName()"; }
    bool getName(char *into, size_t room) { return String(fileName).toCharArray(into, room), isOpen(); }
    uint32_t curPosition() const { return position(); }
    uint32_t fileSize() const { return size(); }
    bool seekSet(uint32_t position) { return seek(position); }
    bool seekCur(int32_t offset) { return seek(position() + offset); }
    bool seekEnd(int32_t offset = 0) { return seek(size() + offset); }
    void rewind() { seek(0), rewindDirectory(); }
    bool sync() { return flush(), true; }
    bool truncate(uint32_t size) { return cutTo(size); }

private:
    static nmsim::OpenMode modeOf(int flags) {
        const auto has = [=](int wanted) { return (flags & wanted) != 0; };
        return {!has(O_WRONLY), has(O_WRONLY) != has(O_RDWR), has(O_APPEND), has(O_AT_END), has(O_CREAT), has(O_EXCL), has(O_TRUNC), has(O_SYNC)};
    }
};

typedef File SdFile;

class SdFat : public nmsim::Card {
public:
    constexpr SdFat() : Card(nmsim::longNames) {}
    bool begin(uint8_t selectPin = SS, SPISettings = SPISettings()) { return start(selectPin); }
    bool begin(uint8_t selectPin, uint32_t /* speed */) { return start(selectPin); }
    bool mkdir(const String &path, bool parentsToo = true) { return makeDirectory(path, parentsToo); }
    bool rename(const String &from, const String &to) { return move(from, to); }
    File open(const String &path, int flags = FILE_READ) { return File(path.c_str(), flags); }
};
