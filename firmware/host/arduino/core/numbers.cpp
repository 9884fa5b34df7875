// map and random, with an Uno's results.
#include "Arduino.h"

long map(long x, long fromLow, long fromHigh, long toLow, long toHigh) {
    // An AVR does not trap on division by zero.
    return fromHigh == fromLow ? toLow - 1 : toLow + (x - fromLow) * (toHigh - toLow) / (fromHigh - fromLow);
}

static uint32_t randomState = 1;

// avr-libc has Park and Miller's minimal standard generator.
long random(long limit) {
    if (limit == 0) return 0;
    randomState = randomState * 16807ULL % INT32_MAX;
    return static_cast<long>(randomState) % limit;
}

long random(long low, long limit) { return low < limit ? low + random(limit - low) : low; }

void randomSeed(unsigned long seed) {
    if (static_cast<uint32_t>(seed)) randomState = seed;
}
