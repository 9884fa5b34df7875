// How FAT names the host's files. Sketches do not include it.
#pragma once

#include "card.h"
#include "directory.h"

namespace nmsim {

inline bool fitsName(Names names, char c) { return c >= ' ' && c <= '~' && !strchr(names == shortNames ? " \"*+,/:;<=>?[\\]^|" : "\"*/:<>?\\|", c); }

inline bool isName(Names names, const String &name) {
    for (char c : name) {
        if (!fitsName(names, c)) return false;
    }
    if (names == longNames) return name != "." && name != "..";
    const int dot = name.indexOf('.'), length = name.length();
    return dot < 0 ? length <= 8 : dot >= 1 && dot <= 8 && length - dot <= 4 && dot == name.lastIndexOf('.');
}

// shortened gives a long name's alias with that number, such as KNOWLE~1.KNF.
inline String shortened(const String &name, int number) {
    const int dot = name.lastIndexOf('.');
    String parts[2];
    for (int i = 0; name[i]; i++) {
        if (name[i] != '.' && name[i] != ' ') parts[dot > 0 && i > dot] += fitsName(shortNames, name[i]) ? name[i] : '_';
    }
    const String tail = String('~') + number;
    String alias = parts[0].substring(0, 8 - tail.length()) + tail + (parts[1].length() ? "." : "") + parts[1].substring(0, 3);
    alias.toUpperCase();
    return alias;
}

// aliasesOf numbers the long names that shorten alike in the order of the listing.
inline String *aliasesOf(const Listing &listing) {
    struct Alias {
        String first;
        int number;
    } *made = new Alias[listing.count];
    String *aliases = new String[listing.count];
    for (int i = 0; i < listing.count; i++) {
        if (isName(shortNames, listing[i])) continue;
        made[i].first = shortened(listing[i], 1);
        int alike = i - 1;
        while (alike >= 0 && made[alike].first != made[i].first) alike--;
        made[i].number = alike < 0 ? 1 : made[alike].number + 1;
        aliases[i] = shortened(listing[i], made[i].number);
    }
    delete[] made;
    return aliases;
}

// listedName is the name under which a library lists an entry.
inline String listedName(Names names, const Listing &listing, int index) {
    String name = listing[index];
    if (names == longNames) return name;
    if (isName(names, name)) return name.toUpperCase(), name;
    if (!listing.aliases) listing.aliases = aliasesOf(listing);
    return listing.aliases[index];
}

// spelled finds the host's name for a file, which FAT takes in any letter case.
inline String spelled(Names names, const String &directory, const String &name) {
    if (access((directory + "/" + name).c_str(), F_OK) == 0) return name;
    const Listing &listing = Listing::of(directory);
    const Names compared = name.indexOf('~') < 0 ? longNames : names;
    for (int i = 0; i < listing.count; i++) {
        if (name.equalsIgnoreCase(listedName(compared, listing, i))) return listing[i];
    }
    return name;
}

}  // namespace nmsim
