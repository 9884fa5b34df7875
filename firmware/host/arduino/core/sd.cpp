#include "fatnames.h"

namespace nmsim {

struct CardFile::State {
    unsigned serial;  // 0 if the slot is free
    Names names;
    OpenMode mode;
    char *name, *hostPath;
    FILE *stream;  // null for a directory
    uint32_t position, size;
    char *lastListed;  // a name, since an index would skip a file each time that one is removed
    bool writing;  // last, since stdio needs a seek between reading and writing
    bool unflushed;
};

namespace {

// A sketch need not close what it only reads, so there are as many slots as it wants.
CardFile::State *openFiles;
int openFileSlots;
bool cardBegun;

// hostPath is empty if the card could not have such a path.
String hostPath(Names names, const String &path) {
    checkpoint();
    if (cardDirectory() && !cardBegun) remarkOnce("the SD card is used before its begin(), so it has no files");
    if (!cardBegun) return "";
    String host = cardDirectory();
    const String parts = path + "/";
    for (int from = 0, to; (to = parts.indexOf('/', from)) >= 0; from = to + 1) {
        const String name = parts.substring(from, to);
        if (!isName(names, name)) {
            if (isName(longNames, name)) remarkOnce("SD.h refuses the name " + name + ", which is not of the form 8.3");
            return "";
        }
        if (name.length()) host += "/" + spelled(names, host, name);
    }
    return host;
}

// hostPathBelowRoot is for what may not be done to the card's root.
String hostPathBelowRoot(Names names, const String &path) {
    const String host = hostPath(names, path);
    return host == cardDirectory() ? "" : host;
}

CardFile::State &freeSlot() {
    for (int i = 0; i < openFileSlots; i++) {
        if (!openFiles[i].serial) return openFiles[i];
    }
    openFiles = static_cast<CardFile::State *>(realloc(openFiles, ++openFileSlots * sizeof *openFiles));
    if (!openFiles) abort();
    return openFiles[openFileSlots - 1] = {};
}

// openHostFile gives the serial number of the open file, or 0.
unsigned openHostFile(Names names, const String &host, const String &name, OpenMode mode) {
    static unsigned opened;
    struct stat info;
    const bool found = stat(host.c_str(), &info) == 0, directory = found && S_ISDIR(info.st_mode);
    if (!(mode.reads || mode.writes) || (mode.truncates && !mode.writes)) return 0;
    if (found ? (mode.creates && mode.exclusive) || (directory ? mode.writes : !S_ISREG(info.st_mode)) : !(mode.writes && mode.creates)) return 0;
    const bool fresh = !found || mode.truncates;
    FILE *stream = directory ? nullptr : fopen(host.c_str(), fresh ? "w+b" : mode.writes ? "r+b" : "rb");
    if (!directory && !stream && (!mode.writes || !checkHost(false))) return 0;
    if (!found) Listing::forgetAll();
    CardFile::State &file = freeSlot();
    file = {++opened, names, mode, strdup(name.c_str()), strdup(host.c_str()), stream, 0, 0, nullptr, false, false};
    file.size = fresh || directory ? 0 : info.st_size;
    if (mode.atEnd && stream) checkHost(fseek(stream, file.position = file.size, SEEK_SET) == 0);
    return opened;
}

bool turnTo(CardFile::State *file, bool writing) {
    checkpoint();
    if (!file || !file->stream || !(writing ? file->mode.writes : file->mode.reads)) return false;
    if (writing && file->mode.appends && file->position != file->size) file->position = file->size, file->writing = false;
    if (file->writing != writing) checkHost(fseek(file->stream, file->position, SEEK_SET) == 0);
    file->writing = writing;
    progressed = 1;
    return true;
}

// A .knf begins with four words, of which the second is never 0. A loader that asks for one int, or four, expects words of 4 bytes.
void checkKnowledgeWords(const CardFile::State &file, const uint8_t *start, size_t count) {
    String name = file.name;
    name.toLowerCase();
    if (!name.endsWith(".knf") || (count != sizeof(int) && count != 4 * sizeof(int)) || !(start[2] | start[3])) return;
    remarkOnce(String(file.name) + " has words of 2 bytes, as on an AVR, but an int has 4 here; nmsim knowledge convert --word-size 4 widens them");
}

// A card records a file's size only when it is flushed or closed.
void remarkOnUnflushedFiles() {
    for (int i = 0; i < openFileSlots; i++) {
        const CardFile::State &file = openFiles[i];
        if (file.serial && file.unflushed) remarkOnce(String(file.name) + " was not flushed or closed after its last write, which a real card may lose");
    }
}

}  // namespace

bool flushCard() {
    remarkOnUnflushedFiles();
    for (int i = 0; i < openFileSlots; i++) {
        const CardFile::State &file = openFiles[i];
        if (file.serial && file.writing && (fflush(file.stream) != 0 || ferror(file.stream))) return false;
    }
    return true;
}

// Both libraries set up the bus and the card's chip select, and a sketch may rely on that.
bool Card::start(uint8_t selectPin) {
    digitalWrite(selectPin, HIGH);
    pinMode(selectPin, OUTPUT);
    SPI.begin();
    if (!cardDirectory()) return remarkOnce("SD.begin finds no card; --sd DIRECTORY puts one in"), false;
    if (selectPin == NMSIM_CHIP_PIN) return remarkOnce(String("SD.begin finds no card on pin ") + selectPin + ", which selects the neurons"), false;
    if (NMSIM_CARD_PIN && selectPin != NMSIM_CARD_PIN) {
        remarkOnce(String("the SD card is taken to be another shield's, on pin ") + selectPin + "; this board's own is on pin " + NMSIM_CARD_PIN);
    }
    return cardBegun = true;
}

void Card::stop() { cardBegun = false; }

bool Card::exists(const String &path) { return access(hostPath(names, path).c_str(), F_OK) == 0; }

bool Card::makeDirectory(const String &path, bool parentsToo) {
    for (int slash = 0; parentsToo && (slash = path.indexOf('/', slash + 1)) > 0 && slash + 1u < path.length();) {
        makeDirectory(path.substring(0, slash), false);
    }
    return changedNames(mkdir(hostPath(names, path).c_str(), 0777) == 0);
}

bool Card::remove(const String &path) {
    const String host = hostPath(names, path);
    struct stat info;
    return stat(host.c_str(), &info) == 0 && S_ISREG(info.st_mode) && changedNames(unlink(host.c_str()) == 0);
}

bool Card::rmdir(const String &path) { return changedNames(::rmdir(hostPathBelowRoot(names, path).c_str()) == 0); }

bool Card::move(const String &from, const String &to) {
    return !exists(to) && changedNames(rename(hostPathBelowRoot(names, from).c_str(), hostPath(names, to).c_str()) == 0);
}

CardFile::State *CardFile::state() const {
    for (int i = openFileSlots - 1; serial && i >= 0; i--) {
        if (openFiles[i].serial == serial) return &openFiles[i];
    }
    return nullptr;
}

bool CardFile::openAs(Names names, const String &host, const String &name, OpenMode mode) {
    serial = openHostFile(names, host, name, mode);
    if (serial) name.toCharArray(fileName, sizeof fileName);
    return serial;
}

bool CardFile::openPath(Names names, const String &path, OpenMode mode) {
    const String name = path.substring(path.lastIndexOf('/') + 1);
    return openAs(names, hostPath(names, path), name.length() ? name : "/", mode);
}

bool CardFile::openNextIn(const CardFile &directory, OpenMode mode) {
    if (!directory.isDirectory()) return false;
    State &parent = *directory.state();
    const Listing &listing = Listing::of(parent.hostPath);
    const int index = parent.lastListed ? listing.firstAfter(parent.lastListed) : 0;
    if (index == listing.count) return false;
    free(parent.lastListed);
    parent.lastListed = strdup(listing[index]);
    return openAs(parent.names, String(parent.hostPath) + "/" + listing[index], listedName(parent.names, listing, index), mode);
}

bool CardFile::isDirectory() const { return *this && !state()->stream; }

void CardFile::rewindDirectory() {
    if (*this) free(state()->lastListed), state()->lastListed = nullptr;
}

int CardFile::read(void *into, size_t count) {
    State *file = state();
    if (!turnTo(file, false)) return -1;
    count = fread(into, 1, count, file->stream);
    if (file->position == 0) checkKnowledgeWords(*file, static_cast<uint8_t *>(into), count);
    file->position += count;
    return count;
}

int CardFile::read() {
    uint8_t c;
    return read(&c, 1) == 1 ? c : -1;
}

int CardFile::peek() {
    State *file = state();
    return turnTo(file, false) ? ungetc(getc(file->stream), file->stream) : -1;
}

size_t CardFile::write(const uint8_t *bytes, size_t count) {
    State *file = state();
    if (!turnTo(file, true)) return setWriteError(), 0;
    checkHost(fwrite(bytes, 1, count, file->stream) == count);
    file->size = max(file->size, file->position += count);
    file->unflushed = true;
    if (file->mode.syncs) flush();
    return count;
}

void CardFile::flush() {
    State *file = state();
    if (!file) return;
    file->unflushed = false;
    if (file->writing) checkHost(fflush(file->stream) == 0);
}

bool CardFile::seek(uint32_t position) {
    if (!*this || isDirectory() || position > size()) return false;
    return checkHost(fseek(state()->stream, state()->position = position, SEEK_SET) == 0);
}

bool CardFile::cutTo(uint32_t length) {
    if (!*this || !state()->mode.writes || length > size()) return false;
    flush();
    return checkHost(ftruncate(fileno(state()->stream), state()->size = length) == 0) && seek(min(position(), length));
}

uint32_t CardFile::position() const { return *this ? state()->position : 0; }

uint32_t CardFile::size() const { return *this ? state()->size : 0; }

bool CardFile::close() {
    flush();
    State *file = state();
    if (!file) return true;
    file->serial = 0;
    free(file->hostPath);
    free(file->name);
    free(file->lastListed);
    return checkHost(!file->stream || fclose(file->stream) == 0);
}

}  // namespace nmsim
