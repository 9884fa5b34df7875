// The SD card is a directory. This is what SD.h and SdFat.h have in common.
#pragma once

#include "Arduino.h"
#include "SPI.h"

// Some systems' own flags come in with stdio.h, with other values.
#undef O_RDONLY
#undef O_WRONLY
#undef O_RDWR
#undef O_APPEND
#undef O_CREAT
#undef O_EXCL
#undef O_SYNC
#undef O_TRUNC

namespace nmsim {

// SD.h knows only names of the form 8.3, and SdFat knows long ones too.
enum Names { shortNames, longNames };

struct OpenMode {
    bool reads, writes, appends, atEnd, creates, exclusive, truncates, syncs;
};

class CardFile : public Stream {
public:
    operator bool() const { return state() != nullptr; }
    int available() override { return min(size() - position(), 0x7FFFu); }
    int peek() override;
    int read() override;
    int read(void *into, size_t count);
    size_t write(uint8_t c) override { return write(&c, 1); }
    size_t write(const uint8_t *bytes, size_t count) override;
    using Print::write;
    void flush() override;
    bool seek(uint32_t position);
    uint32_t position() const;
    uint32_t size() const;
    bool close();
    bool isDirectory() const;
    void rewindDirectory();

    struct State;

protected:
    bool openPath(Names names, const String &path, OpenMode mode);
    bool openNextIn(const CardFile &directory, OpenMode mode);
    bool cutTo(uint32_t size);

    char fileName[256] = {};

private:
    bool openAs(Names names, const String &host, const String &name, OpenMode mode);
    // Copies share one open file, and all see it close.
    State *state() const;
    unsigned serial = 0;
};

class Card {
public:
    constexpr Card(Names names) : names(names) {}
    bool exists(const String &path);
    bool remove(const String &path);
    bool rmdir(const String &path);

protected:
    bool start(uint8_t selectPin);
    void stop();
    bool makeDirectory(const String &path, bool parentsToo);
    bool move(const String &from, const String &to);

private:
    Names names;
};

}  // namespace nmsim
