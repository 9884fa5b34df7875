#include "SerialFlash.h"
#include "directory.h"

SerialFlashChip SerialFlash;

namespace nmsim {
namespace flash {
namespace {

// The library keeps its list of files in the first 32 KiB.
const uint32_t capacity = 2 << 20, firstAddress = 32768, pageSize = 256, maxFiles = 600;

struct Entry {
    char *name;  // null once it is removed, which does not free its space
    uint32_t address, length;
};

uint8_t *memory;  // null before begin
Entry entries[maxFiles];
uint32_t entryCount, nextListed;

uint64_t roundUp(uint64_t n, uint32_t step) { return (n + step - 1) / step * step; }

Entry *allocate(const String &name, uint64_t length, uint32_t alignment) {
    const uint32_t end = entryCount ? entries[entryCount - 1].address + entries[entryCount - 1].length : firstAddress;
    const uint64_t address = roundUp(end, alignment ? alignment : pageSize);
    if (alignment) length = roundUp(length, alignment);
    if (entryCount == maxFiles || address + length > capacity) return nullptr;
    entries[entryCount] = {strdup(name.c_str()), static_cast<uint32_t>(address), static_cast<uint32_t>(length)};
    return &entries[entryCount++];
}

// The flash has no directories, so a slash is part of a name.
const char slashOnHost[] = "%2F";

String hostPath(const Entry &entry) {
    String name = entry.name;
    name.replace("/", slashOnHost);
    return String(cardDirectory()) + "/" + name;
}

// keep copies part of a file to the host.
void keep(const Entry &entry, uint32_t offset, uint32_t count, const char *mode = "r+b") {
    checkpoint();
    if (!entry.name || !cardDirectory()) return;
    FILE *file = fopen(hostPath(entry).c_str(), mode);
    const bool written = file && fseek(file, offset, SEEK_SET) == 0 && fwrite(memory + entry.address + offset, 1, count, file) == count;
    if (!written || fclose(file) != 0) failWrite(hostPath(entry).c_str());
}

// loadFile takes a file of whole blocks for one that was created erasable.
void loadFile(String name) {
    const String path = String(cardDirectory()) + "/" + name;
    struct stat info;
    if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return;
    name.replace(slashOnHost, "/");
    const uint32_t block = SerialFlash.blockSize();
    const Entry *entry = allocate(name, info.st_size, info.st_size && info.st_size % block == 0 ? block : 0);
    if (!entry) stop(2, ("SerialFlash holds 2 MiB in 600 files, and has no room for " + path).c_str());
    FILE *file = fopen(path.c_str(), "rb");
    if (!file || fread(memory + entry->address, 1, entry->length, file) != entry->length) stop(2, ("SerialFlash cannot read " + path).c_str());
    fclose(file);
}

bool isBegun() {
    if (!memory) remarkOnce("SerialFlash is used before its begin() has succeeded, so it has no files");
    return memory;
}

}  // namespace
}  // namespace flash
}  // namespace nmsim

bool SerialFlashChip::begin(OnboardFlashPort, uint8_t selectPin) {
    using namespace nmsim;
    if (selectPin != ONBOARD_FLASH_CS_PIN) return remarkOnce(String("SerialFlash finds no chip on pin ") + selectPin + "; an Arduino 101's is on 21"), false;
    if (flash::memory) return true;
    flash::memory = new uint8_t[flash::capacity];
    memset(flash::memory, 0xFF, flash::capacity);
    if (!cardDirectory()) return remark("SerialFlash starts blank, and is forgotten when the run ends; --sd DIRECTORY keeps its files"), true;
    const Listing &listing = Listing::of(cardDirectory());
    for (int i = 0; i < listing.count; i++) flash::loadFile(listing[i]);
    return true;
}

bool SerialFlashChip::create(const char *name, uint32_t length, uint32_t alignment) {
    using namespace nmsim::flash;
    if (!isBegun() || exists(name)) return false;
    const Entry *entry = allocate(name, length, alignment);
    // Where the host ignores letter case, the x keeps one file from replacing another.
    if (entry) keep(*entry, 0, entry->length, "wbx"), nmsim::Listing::forgetAll();
    return entry;
}

SerialFlashFile SerialFlashChip::open(const char *name) {
    using namespace nmsim::flash;
    SerialFlashFile file;
    if (!isBegun()) return file;
    for (uint32_t i = 0; i < entryCount; i++) {
        if (entries[i].name && strcmp(entries[i].name, name) == 0) file.number = i + 1, file.length = entries[i].length;
    }
    return file;
}

bool SerialFlashChip::remove(const char *name) {
    SerialFlashFile file = open(name);
    return remove(file);
}

bool SerialFlashChip::remove(SerialFlashFile &file) {
    using namespace nmsim::flash;
    if (!file || !entries[file.number - 1].name) return false;
    Entry &entry = entries[file.number - 1];
    if (nmsim::cardDirectory()) nmsim::changedNames(unlink(hostPath(entry).c_str()) == 0);
    free(entry.name);
    entry.name = nullptr;
    file = SerialFlashFile();
    return true;
}

void SerialFlashChip::opendir() { nmsim::flash::nextListed = 0; }

bool SerialFlashChip::readdir(char *name, uint32_t room, uint32_t &size) {
    using namespace nmsim::flash;
    while (nextListed < entryCount && !entries[nextListed].name) nextListed++;
    if (!isBegun() || nextListed == entryCount) return false;
    String(entries[nextListed].name).toCharArray(name, room);
    size = entries[nextListed++].length;
    return true;
}

uint32_t SerialFlashFile::read(void *into, uint32_t count) {
    using namespace nmsim::flash;
    count = min(count, available());
    if (!count) return 0;
    memcpy(into, memory + entries[number - 1].address + offset, count);
    offset += count;
    return count;
}

uint32_t SerialFlashFile::write(const void *bytes, uint32_t count) {
    using namespace nmsim::flash;
    count = min(count, available());
    if (!count) return 0;
    const Entry &entry = entries[number - 1];
    uint8_t *cells = memory + entry.address + offset;
    for (uint32_t i = 0; i < count; i++) cells[i] &= static_cast<const uint8_t *>(bytes)[i];
    if (memcmp(cells, bytes, count) != 0) nmsim::remarkOnce(String(entry.name) + " was written without being erased, so the flash holds a mixture of the old and new bytes");
    keep(entry, offset, count);
    offset += count;
    return count;
}

void SerialFlashFile::erase() {
    using namespace nmsim::flash;
    if (!*this) return;
    const Entry &entry = entries[number - 1];
    if ((entry.address | entry.length) % SerialFlash.blockSize() != 0) {
        return nmsim::remarkOnce(String("erase() does nothing to ") + entry.name + ", which is not whole blocks as createErasable makes them");
    }
    memset(memory + entry.address, 0xFF, entry.length);
    keep(entry, 0, entry.length);
}
