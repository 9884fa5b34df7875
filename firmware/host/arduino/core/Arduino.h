// nmsim's Arduino core: enough of the API for a NeuroMem sketch to run on the host.
#pragma once

// The host's C library has functions under names that sketches use for variables.
#define index nmsim_libc_index
#define select nmsim_libc_select
#define gamma nmsim_libc_gamma
#define y0 nmsim_libc_y0
#define y1 nmsim_libc_y1
#define j0 nmsim_libc_j0
#define j1 nmsim_libc_j1
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#undef index
#undef select
#undef gamma
#undef y0
#undef y1
#undef j0
#undef j1

#include "avr/pgmspace.h"

typedef uint8_t byte;
typedef uint16_t word;

#define LOW 0
#define HIGH 1
#define INPUT 0
#define OUTPUT 1
#define INPUT_PULLUP 2
#define LSBFIRST 0
#define MSBFIRST 1
#define CHANGE 1
#define FALLING 2
#define RISING 3
#define EXTERNAL 0
#define DEFAULT 1
#define INTERNAL 3
#define SERIAL_8N1 0x06
#define SERIAL_8N2 0x0E
#define SERIAL_8E1 0x26
#define SERIAL_8O1 0x36

// The pins are an Uno's.
#define LED_BUILTIN 13
#define NUM_DIGITAL_PINS 20
#define NUM_ANALOG_INPUTS 6
#define NOT_AN_INTERRUPT -1
#define digitalPinToInterrupt(pin) ((pin) < 2 ? NOT_AN_INTERRUPT : (pin) < 4 ? (pin) - 2 : (pin))
static const uint8_t SS = 10, MOSI = 11, MISO = 12, SCK = 13, SDA = 18, SCL = 19;
static const uint8_t A0 = 14, A1 = 15, A2 = 16, A3 = 17, A4 = 18, A5 = 19, A6 = 20, A7 = 21;

// B0, B1, B00 and so on up to B11111111.
#define NMSIM_B1(b) B##b##0 = 0b##b##0, B##b##1 = 0b##b##1,
#define NMSIM_B2(b) NMSIM_B1(b) NMSIM_B1(b##0) NMSIM_B1(b##1)
#define NMSIM_B3(b) NMSIM_B1(b) NMSIM_B2(b##0) NMSIM_B2(b##1)
#define NMSIM_B4(b) NMSIM_B1(b) NMSIM_B3(b##0) NMSIM_B3(b##1)
#define NMSIM_B5(b) NMSIM_B1(b) NMSIM_B4(b##0) NMSIM_B4(b##1)
#define NMSIM_B6(b) NMSIM_B1(b) NMSIM_B5(b##0) NMSIM_B5(b##1)
#define NMSIM_B7(b) NMSIM_B1(b) NMSIM_B6(b##0) NMSIM_B6(b##1)
enum { B0, B1, NMSIM_B7(0) NMSIM_B7(1) };

#define PI 3.14159265358979323846
#define HALF_PI (PI / 2)
#define TWO_PI (PI * 2)
#define DEG_TO_RAD (PI / 180)
#define RAD_TO_DEG (180 / PI)

#define radians(angle) ((angle) * DEG_TO_RAD)
#define degrees(angle) ((angle) * RAD_TO_DEG)
#define sq(x) ((x) * (x))
#define constrain(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define lowByte(w) ((uint8_t)(w))
#define highByte(w) ((uint8_t)((w) >> 8))
#define bit(n) (1UL << (n))
#define bitRead(x, n) ((x) >> (n) & 1)
#define bitSet(x, n) ((x) |= bit(n))
#define bitClear(x, n) ((x) &= ~bit(n))
#define bitWrite(x, n, set) ((set) ? bitSet(x, n) : bitClear(x, n))
#define interrupts() nmsim_enable_interrupts(1)
#define noInterrupts() nmsim_enable_interrupts(0)
#define sei() interrupts()
#define cli() noInterrupts()

#ifdef __cplusplus
extern "C" {
#endif
void pinMode(uint8_t pin, uint8_t mode);
void digitalWrite(uint8_t pin, uint8_t level);
int digitalRead(uint8_t pin);
int analogRead(uint8_t pin);
void analogReference(uint8_t source);
void analogWrite(uint8_t pin, int value);
unsigned long pulseIn(uint8_t pin, uint8_t level, unsigned long timeout);
#define pulseInLong pulseIn
void shiftOut(uint8_t dataPin, uint8_t clockPin, uint8_t order, uint8_t value);
uint8_t shiftIn(uint8_t dataPin, uint8_t clockPin, uint8_t order);
void attachInterrupt(uint8_t interrupt, void (*handler)(void), int mode);
void detachInterrupt(uint8_t interrupt);
void nmsim_enable_interrupts(int enabled);
unsigned long millis(void);
unsigned long micros(void);
void delay(unsigned long milliseconds);
void delayMicroseconds(unsigned int microseconds);
void yield(void);
void tone(uint8_t pin, unsigned hertz, ...);
void noTone(uint8_t pin);
char *ltoa(long n, char *text, int base);
char *ultoa(unsigned long n, char *text, int base);
char *dtostrf(double x, signed char width, unsigned char decimals, char *text);
#define itoa ltoa
#define utoa ultoa

// All else that a sketch defines is hidden from the core, so its int signal is not the C library's.
__attribute__((visibility("default"))) void setup(void);
__attribute__((visibility("default"))) void loop(void);
#ifdef __cplusplus
}

typedef bool boolean;

__attribute__((visibility("default"))) void serialEvent();

// Functions and not macros, so that the standard library's headers still compile.
template <class A, class B> constexpr auto min(A a, B b) -> decltype(true ? A() : B()) { return b < a ? b : a; }
template <class A, class B> constexpr auto max(A a, B b) -> decltype(true ? A() : B()) { return a < b ? b : a; }

inline unsigned long pulseIn(uint8_t pin, uint8_t level) { return pulseIn(pin, level, 1000000); }

inline uint16_t makeWord(uint16_t w) { return w; }
inline uint16_t makeWord(byte high, byte low) { return high << 8 | low; }
#define word(...) makeWord(__VA_ARGS__)

inline bool isDigit(int c) { return isdigit(c); }
inline bool isAlpha(int c) { return isalpha(c); }
inline bool isSpace(int c) { return isspace(c); }

long map(long x, long fromLow, long fromHigh, long toLow, long toHigh);
long random(long limit);
long random(long low, long limit);
void randomSeed(unsigned long seed);

#include "Stream.h"
#include "WString.h"

// Serial is standard input and output. Nothing is connected to the other ports.
class HardwareSerial : public Stream {
public:
    explicit HardwareSerial(uint8_t port) : port(port) {}
    void begin(unsigned long bitsPerSecond, int = 0) { baud = bitsPerSecond; }
    void end() {}
    explicit operator bool() const { return true; }
    int available() override;
    int peek() override;
    int read() override;
    int availableForWrite() { return 63; }
    void flush() override;
    size_t write(uint8_t c) override;
    using Print::write;

protected:
    void awaitInput() override;
    const char *lineEnding() const override { return "\n"; }

private:
    void awaitRoom();

    const uint8_t port;
    unsigned long baud = 9600;
    uint64_t emptyAt = 0;
    bool hasDropped = false;
};

extern HardwareSerial Serial, Serial1, Serial2, Serial3;
#endif
