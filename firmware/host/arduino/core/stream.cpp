#include "Arduino.h"

int Stream::orTimeout(int c) {
    if (c < 0) delay(_timeout);
    return c;
}

bool Stream::findUntil(const void *target, size_t length, const char *end, size_t endLength) {
    String seen;
    const auto seenLast = [&](const void *bytes, size_t count) {
        return count <= seen.length() && memcmp(seen.c_str() + seen.length() - count, bytes, count) == 0;
    };
    while (!seenLast(target, length)) {
        const int c = endLength && seenLast(end, endLength) ? -1 : timedRead();
        if (c < 0) return false;
        seen += static_cast<char>(c);
    }
    return true;
}

String Stream::parseNumber(bool fraction, LookaheadMode skip, char ignored) {
    int c;
    while ((c = timedPeek()) >= 0 && !isdigit(c) && c != '-' && !(fraction && c == '.')) {
        if (skip == SKIP_NONE || (skip == SKIP_WHITESPACE && c != ' ' && c != '\t' && c != '\r' && c != '\n')) return "";
        read();
    }
    String text;
    for (; c >= 0 && (isdigit(c) || c == ignored || (c == '-' && text.length() == 0) || (fraction && c == '.')); c = orTimeout(peek())) {
        if (c != ignored) text += static_cast<char>(c);
        if (c == '.') fraction = false;
        read();
    }
    return text;
}

size_t Stream::readBytesBefore(int end, void *into, size_t count) {
    size_t taken = 0;
    for (int c; taken < count && (c = timedRead()) >= 0 && c != end;) static_cast<uint8_t *>(into)[taken++] = c;
    return taken;
}

// Only the first byte is waited for, since a person takes longer than the timeout to type another line.
String Stream::readStringBefore(int end) {
    String text;
    for (int c = timedRead(); c >= 0 && c != end; c = orTimeout(read())) text += static_cast<char>(c);
    return text;
}
