#include "Arduino.h"

size_t Print::write(const uint8_t *bytes, size_t count) {
    size_t written = 0;
    while (written < count && write(bytes[written])) written++;
    return written;
}

// An AVR fetches such text from flash a byte at a time, which a class that overrides write can see.
size_t Print::print(const __FlashStringHelper *text) {
    const char *plain = reinterpret_cast<const char *>(text);
    return Print::write(reinterpret_cast<const uint8_t *>(plain), strlen(plain));
}

size_t Print::print(long n, int base) {
    if (n >= 0) return print(static_cast<unsigned long>(n), base);
    if (base != DEC) return print(static_cast<uint32_t>(n), base);
    const size_t sign = print('-');
    return sign + print(0 - static_cast<unsigned long>(n));
}

size_t Print::print(unsigned long n, int base) {
    if (base == 0) return write(n);
    String digits(n, base);
    digits.toUpperCase();
    return print(digits);
}

size_t Print::print(double number, int decimals) {
#ifdef __ARDUINO_ARC__
    typedef double Real;
    const Real largest = 1e19;
#else
    // An AVR's double is a float, and its whole part must fit 32 bits.
    typedef float Real;
    const Real largest = 0xFFFFFF00;
#endif
    const Real x = number;
    if (isnan(x)) return print("nan");
    if (isinf(x)) return print("inf");
    if (fabs(x) > largest) return print("ovf");
    // Adding half of the last place and then cutting gives the boards' digits, which are not always printf's.
    const uint8_t places = decimals;
    Real half = 0.5;
    for (int place = 0; place < places; place++) half /= 10;
    Real rest = fabs(x) + half;
    size_t printed = x < 0 ? print('-') : 0;
    for (int place = 0; place <= places; place++) {
        if (place == 1) printed += print('.');
        const unsigned long long whole = rest;
        printed += print(whole);
        rest = (rest - whole) * 10;
    }
    return printed;
}
