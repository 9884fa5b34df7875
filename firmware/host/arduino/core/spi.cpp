// An Uno's SPI port. After each exchange nmsim says what the chip will put on MISO next,
// and bytes need no round trip while that is known.
#include "SPI.h"

#include "host.h"

SPIClass SPI;

namespace nmsim {
namespace {

const uint32_t fastestSPI = unoClock / 2, slowestSPI = unoClock / 128;

SPISettings spiSettings, sentSettings(0);
// begin() calls are counted, as the real library counts them. The first also makes SCK and MOSI outputs, for good.
int spiUsers;
bool spiEnabled, spiHasPins;

struct Forecast {
    uint32_t bytes;
    uint8_t miso;
};

// No other device answers under this host, so MISO idles high while the chip is not selected.
const Forecast idleBus = {0xFFFFFFFF, 0xFF};

bool chipSelected;
Forecast forecast, frameStart;
uint64_t frameSize, frameTail;
// A vector is hundreds of writes with one header, and MISO is the same after each.
uint64_t lastWriteHeader;
Forecast afterWriteHeader;

Forecast latestForecast() { return {mailbox->forecastBytes, static_cast<uint8_t>(mailbox->forecastMISO)}; }

void sendSettings() {
    if (spiSettings.hertz == sentSettings.hertz && spiSettings.mode == sentSettings.mode && spiSettings.order == sentSettings.order) return;
    uint8_t body[6] = {0, 0, 0, 0, static_cast<uint8_t>((spiSettings.mode >> 2 & 3) | (spiSettings.order == LSBFIRST ? 8 : 0)), 8};
    putNumber(body, spiSettings.hertz, 4);
    post('C', body, sizeof body);
    sentSettings = spiSettings;
}

// clockSome transfers at least one of the bytes, and gives their number.
size_t clockSome(uint8_t *bytes, size_t count) {
    const bool afterHeader = chipSelected && frameSize == frameStart.bytes;
    if (afterHeader && frameTail == lastWriteHeader) forecast = afterWriteHeader;
    if (!chipSelected) forecast = idleBus;
    if (forecast.bytes > 0) {
        count = min(count, forecast.bytes);
        postSPI(bytes, count);
        for (size_t i = 0; i < count; i++) frameTail = frameTail << 8 | bytes[i], bytes[i] = forecast.miso;
        forecast.bytes -= count;
    } else {
        ask('B', bytes, count);
        answer(bytes, count);
        forecast = latestForecast();
        if (afterHeader && forecast.bytes == INT32_MAX) lastWriteHeader = frameTail, afterWriteHeader = forecast;
    }
    frameSize += count;
    return count;
}

// checkBegun reports whether bytes reach the bus.
bool checkBegun() {
    if (spiUsers > 0) return true;
    const uint8_t body[] = {'S', spiHasPins, spiEnabled};
    tell(Event::notBegun, body, sizeof body);
    keepInStep();
    if (!spiEnabled) leave();  // An Uno would wait for ever for the end of the byte.
    noteOtherTraffic();
    return spiHasPins;
}

}  // namespace

void selectChip(bool selected) {
    if (frameStart.bytes == 0) frameStart = latestForecast();  // No frame has been opened yet.
    chipSelected = selected, forecast = selected ? frameStart : idleBus, frameSize = 0;
}

}  // namespace nmsim

void SPIClass::begin(int) {
    using namespace nmsim;
    if (spiUsers++ > 0) return;
    if (!isOutput(SS)) digitalWrite(SS, HIGH);
    pinMode(SS, OUTPUT);
    spiEnabled = spiHasPins = true;
    sendSettings();
}

void SPIClass::end() {
    using namespace nmsim;
    spiUsers = max(spiUsers - 1, 0);
    if (spiUsers == 0) spiEnabled = false;
}

void SPIClass::beginTransaction(SPISettings wanted) {
    using namespace nmsim;
    maskInterrupts(true);
    spiSettings = wanted, spiEnabled = true;
    for (spiSettings.hertz = fastestSPI; spiSettings.hertz > max(wanted.hertz, slowestSPI);) spiSettings.hertz /= 2;
    sendSettings();
}

void SPIClass::endTransaction() { nmsim::maskInterrupts(false); }

void SPIClass::usingInterrupt(uint8_t interrupt) { nmsim::shareSPIWithInterrupt(interrupt, true); }

void SPIClass::notUsingInterrupt(uint8_t interrupt) { nmsim::shareSPIWithInterrupt(interrupt, false); }

void SPIClass::setClockDivider(uint8_t divider) {
    const uint8_t divisors[] = {4, 16, 64, 128, 2, 8, 32, 64};
    nmsim::spiSettings.hertz = nmsim::unoClock / divisors[divider % 8];
    nmsim::sendSettings();
}

void SPIClass::setBitOrder(uint8_t order) { nmsim::spiSettings.order = order, nmsim::sendSettings(); }

void SPIClass::setDataMode(uint8_t mode) { nmsim::spiSettings.mode = mode, nmsim::sendSettings(); }

void SPIClass::transfer(void *buffer, size_t count) {
    using namespace nmsim;
    const size_t longestRequest = 512;
    uint8_t *bytes = static_cast<uint8_t *>(buffer);
    if (count == 0) return;
    if (!spiStackIsSent) SEND_STACK(), spiStackIsSent = true;
    if (!checkBegun()) return static_cast<void>(memset(bytes, 0xFF, count));
    // The watchdog ends a sketch that polls for ever on the wrong chip select.
    if (chipSelected) progressed = 1;
    else noteOtherTraffic();
    endQuiet();
    for (size_t done = 0; done < count;) done += clockSome(bytes + done, min(count - done, longestRequest));
    keepInStep();
    takeSignals();
}

// Most traffic comes a byte at a time, so a byte that merely continues the last takes a short cut.
uint8_t SPIClass::transfer(uint8_t out) {
    using namespace nmsim;
    if (forecast.bytes == 0 || spiUsers == 0 || !postAnotherSPIByte(out)) return transfer(&out, 1), out;
    frameTail = frameTail << 8 | out, frameSize++, forecast.bytes--;
    return forecast.miso;
}

uint16_t SPIClass::transfer16(uint16_t out) {
    const int first = nmsim::spiSettings.order == LSBFIRST ? 0 : 8, second = 8 - first;
    uint8_t bytes[] = {static_cast<uint8_t>(out >> first), static_cast<uint8_t>(out >> second)};
    transfer(bytes, sizeof bytes);
    return bytes[0] << first | bytes[1] << second;
}
