// Arduino's SD library.
#pragma once

#include "card.h"

enum { O_READ = 0x01, O_WRITE = 0x02, O_APPEND = 0x04, O_SYNC = 0x08, O_CREAT = 0x10, O_EXCL = 0x20, O_TRUNC = 0x40 };
enum { O_RDONLY = O_READ, O_WRONLY = O_WRITE, O_RDWR = O_READ | O_WRITE };
#define FILE_READ O_READ
#define FILE_WRITE (O_READ | O_WRITE | O_CREAT | O_APPEND)

// As in the real library, the namespace lets another source file define its own SD for SdFat.
namespace SDLib {

class File : public nmsim::CardFile {
public:
    char *name() { return fileName; }
    File openNextFile(uint8_t flags = O_RDONLY) {
        File next;
        next.openNextIn(*this, modeOf(flags));
        return next;
    }

private:
    friend class SDClass;
    static nmsim::OpenMode modeOf(uint8_t flags) {
        const auto has = [=](int wanted) { return (flags & wanted) == wanted; };
        return {has(O_READ), has(O_WRITE), has(O_APPEND), has(O_APPEND | O_WRITE), has(O_CREAT), has(O_EXCL), has(O_TRUNC), has(O_SYNC)};
    }
};

class SDClass : public nmsim::Card {
public:
    constexpr SDClass() : Card(nmsim::shortNames) {}
    bool begin(uint8_t selectPin = SS) { return start(selectPin); }
    bool begin(uint32_t /* hertz */, uint8_t selectPin) { return start(selectPin); }
    void end() { stop(); }
    bool mkdir(const String &path) { return exists(path) || makeDirectory(path, true); }
    File open(const String &path, uint8_t flags = FILE_READ) {
        File file;
        file.openPath(nmsim::shortNames, path, File::modeOf(flags));
        return file;
    }
};

static SDClass SD __attribute__((unused));

}  // namespace SDLib

using namespace SDLib;
typedef SDLib::File SDFile;
