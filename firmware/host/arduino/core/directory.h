// The directory of --sd, which holds the files of the SD card and of an Arduino 101's flash. Sketches do not include it.
#pragma once

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

namespace nmsim {

// cardDirectory is null without --sd.
inline const char *cardDirectory() {
    const char *directory = getenv("NMSIM_SD");
    return directory && *directory ? directory : nullptr;
}

// checkHost ends the run if a call failed for a reason of the host's, such as a full disk. A card would not have failed.
inline bool checkHost(bool succeeded) {
    const int cardsToo[] = {ENOENT, ENOTDIR, EISDIR, EEXIST, ENOTEMPTY, EINVAL, ENAMETOOLONG};
    if (succeeded) return true;
    for (int reason : cardsToo) {
        if (errno == reason) return false;
    }
    failWrite("the SD card's directory");
}

// remarkOnce keeps a loop from repeating itself. It may run after the destructors of statics.
inline void remarkOnce(const String &text) {
    static String &said = *new String;
    if (said.indexOf(text) >= 0) return;
    said += text;
    remark(text.c_str());
}

// A Listing has a directory's names in the order of their bytes, so that a run repeats.
class Listing {
public:
    explicit Listing(const String &directory) {
        const auto wanted = [](const dirent *entry) -> int { return strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."); };
        count = max(scandir(directory.c_str(), &entries, wanted, alphasort), 0);
    }
    Listing(const Listing &) = delete;
    ~Listing() {
        for (int i = 0; i < count; i++) free(entries[i]);
        free(entries);
    }
    String operator[](int i) const { return entries[i]->d_name; }

    int count;

private:
    dirent **entries = nullptr;
};

}  // namespace nmsim
