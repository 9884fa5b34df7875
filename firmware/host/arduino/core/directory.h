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
    // of reads a directory only once, until forgetAll. Call that after any change to the names on the card.
    static const Listing &of(const String &directory) {
        for (const Listing *kept = latest(); kept; kept = kept->earlier) {
            if (kept->directory == directory) return *kept;
        }
        return *(latest() = new Listing(directory));
    }
    static void forgetAll() {
        while (const Listing *kept = latest()) latest() = kept->earlier, delete kept;
    }

    const char *operator[](int i) const { return entries[i]->d_name; }

    // firstAfter returns the index of the first name that is above this one, or count.
    int firstAfter(const char *name) const {
        int low = 0;
        for (int high = count; low < high;) {
            const int middle = (low + high) / 2;
            strcmp((*this)[middle], name) > 0 ? high = middle : low = middle + 1;
        }
        return low;
    }

    int count;
    mutable String *aliases = nullptr;  // of the long names, once they are needed

private:
    explicit Listing(const String &directory) : directory(directory), earlier(latest()) {
        const auto wanted = [](const dirent *entry) -> int { return strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."); };
        const auto byBytes = [](const dirent **a, const dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); };
        count = max(scandir(directory.c_str(), &entries, wanted, byBytes), 0);
    }
    Listing(const Listing &) = delete;
    ~Listing() {
        for (int i = 0; i < count; i++) free(entries[i]);
        free(entries);
        delete[] aliases;
    }
    static const Listing *&latest() {
        static const Listing *listing;
        return listing;
    }

    const String directory;
    const Listing *const earlier;
    dirent **entries = nullptr;
};

// changedNames takes the outcome of a call that makes, removes or renames a file.
inline bool changedNames(bool succeeded) {
    const bool result = checkHost(succeeded);
    if (result) Listing::forgetAll();
    return result;
}

}  // namespace nmsim
