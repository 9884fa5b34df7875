#include "Arduino.h"

size_t Print::write(const void *bytes, size_t count) {
    size_t written = 0;
    while (written < count && write(static_cast<const uint8_t *>(bytes)[written])) written++;
    return written;
}

int Stream::awaitByte() {
    awaitInput();
    return peek();
}

String Stream::parseNumber(bool fraction) {
    int c;
    while ((c = awaitByte()) >= 0 && !isdigit(c) && c != '-' && !(fraction && c == '.')) read();
    String text;
    for (; c >= 0 && (isdigit(c) || (c == '-' && text.length() == 0) || (fraction && c == '.')); c = peek()) {
        text += static_cast<char>(read());
    }
    return text;
}

size_t Stream::readBytesUntil(int end, void *into, size_t count) {
    size_t taken = 0;
    for (int c; taken < count && awaitByte() >= 0 && (c = read()) != end;) static_cast<uint8_t *>(into)[taken++] = c;
    return taken;
}

String Stream::readStringUntil(int end) {
    String text;
    awaitInput();
    for (int c; peek() >= 0 && (c = read()) != end;) text += static_cast<char>(c);
    return text;
}
