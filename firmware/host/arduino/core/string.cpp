#include "Arduino.h"

String::String(const char *text) {
    if (text) append(text, strlen(text));
}

// As on a board, only a decimal number has a sign; the others show 32 bits.
String::String(long n, unsigned char base) {
    if (n < 0 && base == 10) *this += '-', *this += String(0 - static_cast<unsigned long>(n));
    else *this += String(n < 0 ? static_cast<unsigned long>(static_cast<uint32_t>(n)) : n, base);
}

String::String(unsigned long n, unsigned char base) {
    if (base < 2 || base > 36) base = 10;
    if (n >= base) *this += String(n / base, base);
    append(&"0123456789abcdefghijklmnopqrstuvwxyz"[n % base], 1);
}

String::String(double x, unsigned char decimals) {
    char text[600];
    *this = dtostrf(x, min(decimals + 2, 127), decimals, text);
}

String::~String() { free(data); }

String &String::operator=(const String &other) {
    if (this != &other) size = 0, append(other.c_str(), other.size);
    return *this;
}

bool String::reserve(unsigned bytes) {
    if (data && bytes <= capacity) return true;
    capacity = max(bytes, 2 * capacity);
    data = static_cast<char *>(realloc(data, capacity + 1));
    if (!data) abort();
    data[size] = 0;
    return true;
}

void String::append(const char *text, size_t count) {
    reserve(size + count);
    memcpy(data + size, text, count);
    data[size += count] = 0;
}

char &String::operator[](unsigned i) {
    static char outside;
    return i < size ? data[i] : outside = 0;
}

void String::toCharArray(char *into, unsigned room, unsigned from) const {
    if (!into || !room) return;
    const String part = substring(min(from, size));
    const unsigned count = min(part.size, room - 1);
    memcpy(into, part.c_str(), count);
    into[count] = 0;
}

// A board gives the difference of the first bytes that differ, where the host's strcmp may give only its sign.
int String::compareTo(const String &other) const {
    unsigned i = 0;
    while (charAt(i) && charAt(i) == other[i]) i++;
    return static_cast<byte>(charAt(i)) - static_cast<byte>(other[i]);
}

bool String::equalsIgnoreCase(const String &other) const { return strcasecmp(c_str(), other.c_str()) == 0; }

int String::indexOf(const String &part, unsigned from) const {
    const char *found = from < size ? strstr(data + from, part.c_str()) : nullptr;
    return found ? found - data : -1;
}

int String::lastIndexOf(const String &part, unsigned latest) const {
    int last = -1;
    for (int next; part.size && (next = indexOf(part, last + 1)) >= 0 && static_cast<unsigned>(next) <= latest;) last = next;
    return last;
}

void String::replace(const String &part, const String &with) {
    String done;
    unsigned from = 0;
    for (int at; part.size && (at = indexOf(part, from)) >= 0; from = at + part.size) done += substring(from, at) + with;
    *this = done + substring(from);
}

String String::substring(unsigned from, unsigned to) const {
    const unsigned first = min(min(from, to), size), end = min(max(from, to), size);
    String part;
    part.append(c_str() + first, end - first);
    return part;
}

void String::remove(unsigned from, unsigned count) {
    if (from < size) *this = substring(0, from) + substring(from + min(count, size - from));
}

void String::trim() {
    unsigned first = 0, end = size;
    while (first < end && isspace(static_cast<byte>(data[first]))) first++;
    while (first < end && isspace(static_cast<byte>(data[end - 1]))) end--;
    *this = substring(first, end);
}

void String::toLowerCase() {
    for (unsigned i = 0; i < size; i++) data[i] = tolower(static_cast<byte>(data[i]));
}

void String::toUpperCase() {
    for (unsigned i = 0; i < size; i++) data[i] = toupper(static_cast<byte>(data[i]));
}

long String::toInt() const { return atol(c_str()); }

double String::toDouble() const { return atof(c_str()); }

char *ltoa(long n, char *text, int base) { return strcpy(text, String(n, base).c_str()); }

char *ultoa(unsigned long n, char *text, int base) { return strcpy(text, String(n, base).c_str()); }

char *dtostrf(double x, signed char width, unsigned char decimals, char *text) {
    // The boards round a half away from zero, where printf would round it to even.
    if (x != 0 && fabs(fmod(ldexp(x, decimals + 1), 2)) == 1) x = nextafter(x, 2 * x);
    char padded[600];
    snprintf(padded, sizeof padded, "%*.*F", width, decimals, x);
    return strcpy(text, padded);
}
