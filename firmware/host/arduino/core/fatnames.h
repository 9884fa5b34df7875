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

// listedName is the name under which a library lists an entry.
inline String listedName(Names names, const Listing &listing, int index) {
    String name = listing[index];
    if (names == longNames) return name;
    if (isName(names, name)) return name.toUpperCase(), name;
    int number = 1;
    for (int i = 0; i < index; i++) number += !isName(names, listing[i]) && shortened(listing[i], 1) == shortened(name, 1);
    return shortened(name, number);
}

// spelled finds the host's name for a file, which FAT takes in any letter case.
inline String spelled(Names names, const String &directory, const String &name) {
    if (access((directory + "/" + name).c_str(), F_OK) == 0) return name;
    const Listing listing(directory);
    const Names compared = name.indexOf('~') < 0 ? longNames : names;
    for (int i = 0; i < listing.count; i++) {
        if (name.equalsIgnoreCase(listedName(compared, listing, i))) return listing[i];
    }
    return name;
}

}  // namespace nmsim
