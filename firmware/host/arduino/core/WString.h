#pragma once

#include <stddef.h>

class __FlashStringHelper;
#define F(text) (reinterpret_cast<const __FlashStringHelper *>(text))

class String {
public:
    String(const char *text = "");
    String(const __FlashStringHelper *text) : String(reinterpret_cast<const char *>(text)) {}
    String(const String &other) { append(other.c_str(), other.size); }
    explicit String(char c) { append(&c, 1); }
    explicit String(unsigned char n, unsigned char base = 10) : String(static_cast<unsigned long>(n), base) {}
    explicit String(unsigned n, unsigned char base = 10) : String(static_cast<unsigned long>(n), base) {}
    explicit String(int n, unsigned char base = 10) : String(static_cast<long>(n), base) {}
    explicit String(long n, unsigned char base = 10);
    explicit String(unsigned long n, unsigned char base = 10);
    explicit String(double x, unsigned char decimals = 2);
    ~String();

    // Numbers go by value, since a class's static constant may have no address.
    String &operator=(const String &other);
    template <class T> String &operator=(T value) { return *this = String(value); }
    template <class T> String &operator+=(T more) { return concat(more), *this; }
    template <class T> bool concat(T more) {
        const String text(more);
        append(text.c_str(), text.size);
        return true;
    }
    explicit operator bool() const { return true; }
    bool reserve(unsigned bytes);

    unsigned length() const { return size; }
    const char *c_str() const { return data ? data : ""; }
    char charAt(unsigned i) const { return i < size ? data[i] : 0; }
    void setCharAt(unsigned i, char c) { (*this)[i] = c; }
    char operator[](unsigned i) const { return charAt(i); }
    char &operator[](unsigned i);
    void toCharArray(char *into, unsigned room, unsigned from = 0) const;
    void getBytes(unsigned char *into, unsigned room, unsigned from = 0) const { toCharArray(reinterpret_cast<char *>(into), room, from); }
    char *begin() { return data; }
    char *end() { return data + size; }
    const char *begin() const { return data; }
    const char *end() const { return data + size; }

    int compareTo(const String &other) const;
    bool equals(const String &other) const { return compareTo(other) == 0; }
    bool equalsIgnoreCase(const String &other) const;
    bool operator==(const String &other) const { return equals(other); }
    bool operator!=(const String &other) const { return !equals(other); }
    bool operator==(const char *other) const { return equals(other); }
    bool operator!=(const char *other) const { return !equals(other); }
    bool operator<(const String &other) const { return compareTo(other) < 0; }
    bool operator>(const String &other) const { return compareTo(other) > 0; }
    bool operator<=(const String &other) const { return compareTo(other) <= 0; }
    bool operator>=(const String &other) const { return compareTo(other) >= 0; }
    bool startsWith(const String &start, unsigned at = 0) const { return at <= size && substring(at, at + start.size) == start; }
    bool endsWith(const String &end) const { return end.size <= size && substring(size - end.size) == end; }
    int indexOf(const String &part, unsigned from = 0) const;
    int indexOf(char c, unsigned from = 0) const { return c || from >= size ? indexOf(String(c), from) : size; }
    int lastIndexOf(const String &part, unsigned latest = ~0u) const;
    int lastIndexOf(char c) const { return lastIndexOf(String(c)); }
    int lastIndexOf(char c, unsigned latest) const { return latest < size ? lastIndexOf(String(c), latest) : -1; }
    String substring(unsigned from, unsigned to = ~0u) const;

    void replace(const String &part, const String &with);
    void replace(char c, char with) { replace(String(c), String(with)); }
    void remove(unsigned from, unsigned count = ~0u);
    void trim();
    void toLowerCase();
    void toUpperCase();
    long toInt() const;
    float toFloat() const { return toDouble(); }
    double toDouble() const;

private:
    void append(const char *text, size_t count);

    char *data = nullptr;
    unsigned size = 0, capacity = 0;
};

template <class T> String operator+(String left, T right) { return left += right; }
inline String operator+(const char *left, const String &right) { return String(left) += right; }
inline String operator+(char left, const String &right) { return String(left) += right; }
inline String operator+(int left, const String &right) { return String(left) += right; }
inline String operator+(unsigned left, const String &right) { return String(left) += right; }
inline String operator+(long left, const String &right) { return String(left) += right; }
inline String operator+(unsigned long left, const String &right) { return String(left) += right; }
inline String operator+(double left, const String &right) { return String(left) += right; }
