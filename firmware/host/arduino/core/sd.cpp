#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "SdFat.h"
#include "host.h"

struct File::State {
    unsigned serial;
    FILE *stream;
    int flags;
    uint32_t position, size;
    bool writing;  // last, since stdio needs a seek between reading and writing
};

namespace nmsim {
namespace {

File::State openFiles[64];

const char *card() {
    const char *directory = getenv("NMSIM_SD");
    return directory && *directory ? directory : nullptr;
}

// FAT takes a name in any letter case.
String spelled(const String &directory, const String &name) {
    String found = name;
    DIR *listing = access((directory + "/" + name).c_str(), F_OK) == 0 ? nullptr : opendir(directory.c_str());
    for (dirent *entry; listing && (entry = readdir(listing));) {
        if (name.equalsIgnoreCase(entry->d_name)) found = entry->d_name;
    }
    if (listing) closedir(listing);
    return found;
}

// hostPath is empty with no card, or for a path that would leave it.
String hostPath(const String &path) {
    if (!card()) return "";
    String host = card();
    const String parts = path + "/";
    for (int from = 0, to; (to = parts.indexOf('/', from)) >= 0; from = to + 1) {
        const String name = parts.substring(from, to);
        if (name == "..") return "";
        if (name.length()) host += "/" + spelled(host, name);
    }
    return host;
}

// checkHost ends the run if a call failed for a reason of the host's, such as a full disk. A card would not have failed.
bool checkHost(bool succeeded) {
    const int cardsToo[] = {ENOENT, ENOTDIR, EISDIR, EEXIST, ENAMETOOLONG};
    if (succeeded) return true;
    for (int reason : cardsToo) {
        if (errno == reason) return false;
    }
    failWrite("the SD card's directory");
}

bool turnTo(File::State *file, bool writing) {
    checkpoint();
    if (!file || !(file->flags & (writing ? O_WRITE : O_READ))) return false;
    if (writing && (file->flags & O_APPEND) && file->position != file->size) file->position = file->size, file->writing = false;
    if (file->writing != writing) checkHost(fseek(file->stream, file->position, SEEK_SET) == 0);
    file->writing = writing;
    progressed = 1;
    return true;
}

}  // namespace

bool flushCard() {
    for (const File::State &file : openFiles) {
        if (file.stream && file.writing && (fflush(file.stream) != 0 || ferror(file.stream))) return false;
    }
    return true;
}

}  // namespace nmsim

bool SdFat::begin(uint8_t, uint32_t) {
    if (!nmsim::card()) nmsim::remark("SD.begin finds no card; --sd DIRECTORY puts one in");
    return nmsim::card();
}

bool SdFat::exists(const String &path) { return access(nmsim::hostPath(path).c_str(), F_OK) == 0; }

bool SdFat::mkdir(const String &path) { return exists(path) || nmsim::checkHost(::mkdir(nmsim::hostPath(path).c_str(), 0777) == 0); }

bool SdFat::remove(const String &path) {
    const String host = nmsim::hostPath(path);
    struct stat info;
    return stat(host.c_str(), &info) == 0 && S_ISREG(info.st_mode) && nmsim::checkHost(unlink(host.c_str()) == 0);
}

File SdFat::open(const String &path, int flags) {
    static unsigned opened;
    const String host = nmsim::hostPath(path);
    struct stat info;
    const bool found = stat(host.c_str(), &info) == 0, writable = flags & O_WRITE;
    File file;
    if (found ? !S_ISREG(info.st_mode) || ((flags & O_CREAT) && (flags & O_EXCL)) : !(writable && (flags & O_CREAT))) return file;
    const bool fresh = !found || (writable && (flags & O_TRUNC));
    for (File::State &slot : nmsim::openFiles) {
        if (slot.stream) continue;
        const uint32_t size = fresh ? 0 : info.st_size;
        slot = {++opened, fopen(host.c_str(), fresh ? "w+b" : writable ? "r+b" : "rb"), flags, 0, size, false};
        if (writable) nmsim::checkHost(slot.stream != nullptr);
        file.serial = opened;
        if (flags & (O_APPEND | O_AT_END)) file.seek(size);
        break;
    }
    return file;
}

File::State *File::state() const {
    for (State &slot : nmsim::openFiles) {
        if (slot.stream && slot.serial == serial) return &slot;
    }
    return nullptr;
}

int File::read(void *into, size_t count) {
    State *file = state();
    if (!nmsim::turnTo(file, false)) return -1;
    count = fread(into, 1, count, file->stream);
    file->position += count;
    return count;
}

int File::read() {
    uint8_t c;
    return read(&c, 1) == 1 ? c : -1;
}

int File::peek() {
    State *file = state();
    return nmsim::turnTo(file, false) ? ungetc(getc(file->stream), file->stream) : -1;
}

size_t File::write(const void *bytes, size_t count) {
    State *file = state();
    if (!nmsim::turnTo(file, true)) return 0;
    nmsim::checkHost(fwrite(bytes, 1, count, file->stream) == count);
    file->size = max(file->size, file->position += count);
    return count;
}

void File::flush() {
    if (*this && state()->writing) nmsim::checkHost(fflush(state()->stream) == 0);
}

bool File::seek(uint32_t position) {
    if (!*this || position > size()) return false;
    return nmsim::checkHost(fseek(state()->stream, state()->position = position, SEEK_SET) == 0);
}

uint32_t File::position() const { return *this ? state()->position : 0; }

uint32_t File::size() const { return *this ? state()->size : 0; }

void File::close() {
    flush();
    State *file = state();
    if (!file) return;
    FILE *stream = file->stream;
    file->stream = nullptr;
    nmsim::checkHost(fclose(stream) == 0);
}
