// Where the boards' arithmetic is not the C library's.
#pragma once

#include <math.h>
#include <stdlib.h>

// It gives a whole number, and as on a board it evaluates its argument twice.
#define round(x) ((x) < 0 ? -(long)(0.5 - (x)) : (long)((x) + 0.5))

// The boards' abs takes any type. It is no macro here, so that the standard library's headers still compile.
inline unsigned abs(unsigned n) { return n; }
inline unsigned long abs(unsigned long n) { return n; }

#define EULER 2.71828182845904523536
#define bitToggle(x, n) ((x) ^= 1UL << (n))
#define _BV(n) (1 << (n))
#define clockCyclesPerMicrosecond() (F_CPU / 1000000L)
#define clockCyclesToMicroseconds(cycles) ((cycles) / clockCyclesPerMicrosecond())
#define microsecondsToClockCycles(microseconds) ((microseconds) * clockCyclesPerMicrosecond())
