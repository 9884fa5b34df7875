// A round trip for each byte would be slower than a real link. So nmsim says
// what MISO will carry next, and bytes are only gathered while that is known.
#include "SPI.h"

#include "host.h"

SPIClass SPI;

namespace nmsim {
namespace {

struct Forecast {
    uint32_t bytes;
    uint8_t miso;
};

Forecast forecast, frameStart;
SPISettings sentSettings(0);
bool selected, frameOpen, inHeader;
uint8_t gathered[1024];
size_t gatheredSize;

// The start of a run of bytes with the board's chip select high is enough to tell whose they are.
uint8_t strayStart[8];
size_t straySize;
bool strayIsAllOnes = true;

void sendGathered(char kind) {
    post(kind, gathered, gatheredSize);
    gatheredSize = 0;
}

Forecast takeForecast() {
    uint8_t reply[5];
    answer(reply, sizeof reply);
    return {static_cast<uint32_t>(getNumber(reply, 4)), reply[4]};
}

void configure(const SPISettings &wanted) {
    if (wanted.hertz == sentSettings.hertz && wanted.mode == sentSettings.mode && wanted.order == sentSettings.order) return;
    syncSPI();
    uint8_t body[6] = {0, 0, 0, 0, static_cast<uint8_t>((wanted.mode >> 2 & 3) | (wanted.order == LSBFIRST ? 8 : 0)), 8};
    putNumber(body, wanted.hertz, 4);
    post('C', body, sizeof body);
    sentSettings = wanted;
}

// What follows a header depends on that header alone, so a write is only asked about once.
struct {
    uint8_t header[16];
    Forecast forecast;
} known[256];

void recallHeader() {
    if (!inHeader || gatheredSize != frameStart.bytes || gatheredSize > sizeof known->header) return;
    uint8_t hash = 0;
    for (size_t i = 0; i < gatheredSize; i++) hash = hash * 31 + gathered[i];
    auto &entry = known[hash];
    if (memcmp(entry.header, gathered, gatheredSize) != 0) {
        memcpy(entry.header, gathered, gatheredSize);
        syncSPI();
        ask('F', nullptr, 0);
        entry.forecast = takeForecast();
    }
    forecast = entry.forecast;
}

void openFrame() {
    checkpoint();
    if (frameStart.bytes == 0) ask('F', nullptr, 0), frameStart = takeForecast();
    forecast = frameStart, frameOpen = inHeader = true;
}

}  // namespace

void syncSPI() {
    if (gatheredSize) sendGathered('P');
}

void selectChip(bool low) {
    if (frameOpen && !low) sendGathered('S'), frameOpen = false;
    selected = low;
}

void endStrayBytes() {
    if (straySize == 0) return;
    const int pin = otherSelectPin();
    uint8_t body[3 + sizeof strayStart] = {pin >= 0, static_cast<uint8_t>(pin), strayIsAllOnes};
    memcpy(body + 3, strayStart, straySize);
    tell(strayBytes, body, 3 + straySize);
    straySize = 0, strayIsAllOnes = true;
}

bool insideFrame() { return frameOpen; }

}  // namespace nmsim

uint8_t SPIClass::transfer(uint8_t out) {
    using namespace nmsim;
    if (!selected) {
        checkpoint();
        if (straySize < sizeof strayStart) strayStart[straySize++] = out;
        strayIsAllOnes &= out == 0xFF;
        return 0xFF;
    }
    configure(settings);
    if (!frameOpen) openFrame();
    if (forecast.bytes == 0) recallHeader(), inHeader = false;
    if (forecast.bytes > 0) {
        if (gatheredSize == sizeof gathered) syncSPI();
        gathered[gatheredSize++] = out, forecast.bytes--;
        return forecast.miso;
    }
    syncSPI();
    ask('P', &out, 1), ask('F', nullptr, 0);
    uint8_t in = 0;
    answer(&in, 1);
    forecast = takeForecast();
    return in;
}

uint16_t SPIClass::transfer16(uint16_t out) {
    const int first = settings.order == MSBFIRST ? 8 : 0, second = 8 - first;
    const uint16_t in = transfer(out >> first) << first;
    return in | transfer(out >> second) << second;
}

void SPIClass::transfer(void *bytes, size_t count) {
    for (uint8_t *next = static_cast<uint8_t *>(bytes); count-- > 0; next++) *next = transfer(*next);
}
