#include "Wire.h"

#include "host.h"

TwoWire Wire;

namespace nmsim {
namespace {

enum WireLoss { overflowed, neverSent, outsideTransmission, requestTooLong };

void reportWireLoss(WireLoss loss, uint8_t address) {
    const uint8_t body[] = {static_cast<uint8_t>(loss), address};
    SEND_STACK();
    tell(Event::wireLoss, body, sizeof body);
    keepInStep();
}

// This is the body of an I2C request: the address, a count of 0 to read, and the bytes to write.
const size_t wireHeaderSize = 3;
uint8_t wireRequest[wireHeaderSize + BUFFER_LENGTH];
size_t wireRequestSize = wireHeaderSize;
bool holdsBus, transmitting, wireBegun, wireEverBegun;
int lastAcknowledged = -1;

bool checkWireBegun() {
    const uint8_t body[] = {'W', wireEverBegun, false};
    SEND_STACK();
    if (!wireBegun) tell(Event::notBegun, body, sizeof body), keepInStep(), noteOtherTraffic();
    return wireBegun;
}

// A message with no stop at its end makes the next begin with a repeated start.
void beginMessage(bool stops) {
    if (holdsBus) tell(Event::repeatedStart, nullptr, 0);
    holdsBus = !stops;
}

}  // namespace

void dropWireBuffer() {
    if (wireRequestSize > wireHeaderSize) reportWireLoss(neverSent, wireRequest[0]);
    wireRequestSize = wireHeaderSize;
}

}  // namespace nmsim

// As on an Uno, begin() undoes an earlier setClock.
void TwoWire::begin(int) {
    nmsim::wireBegun = nmsim::wireEverBegun = true;
    setClock(100000);
}

void TwoWire::end() { nmsim::wireBegun = false; }

void TwoWire::setClock(uint32_t hertz) {
    using namespace nmsim;
    // An AVR divides its clock by 16 and twice an 8-bit number.
    const uint8_t divider = (unoClock / max(hertz, 1U) - 16) / 2;
    uint8_t body[4];
    putNumber(body, hertz ? unoClock / (16 + 2 * divider) : 0, 4);
    post('H', body, sizeof body);
}

void TwoWire::beginTransmission(int address) {
    using namespace nmsim;
    takeSignals();
    dropWireBuffer();
    wireRequest[0] = address, transmitting = true;
}

size_t TwoWire::write(uint8_t c) {
    using namespace nmsim;
    if (!transmitting || wireRequestSize == sizeof wireRequest) {
        reportWireLoss(transmitting ? overflowed : outsideTransmission, wireRequest[0]);
        return 0;
    }
    wireRequest[wireRequestSize++] = c;
    return 1;
}

uint8_t TwoWire::endTransmission(bool stop) {
    using namespace nmsim;
    const size_t size = wireRequestSize;
    wireRequestSize = wireHeaderSize, transmitting = false;
    if (!checkWireBegun()) return 4;
    beginMessage(stop);
    // No device comes or goes during a run, so one that has answered need not be waited for again.
    if (wireRequest[0] == lastAcknowledged) return post('I', wireRequest, size), keepInStep(), 0;
    ask('I', wireRequest, size);
    if (answer(nullptr, 0) != 0) return holdsBus = false, 2;
    lastAcknowledged = wireRequest[0];
    return 0;
}

uint8_t TwoWire::requestFrom(int address, int count, bool stop) {
    if (count > BUFFER_LENGTH) nmsim::reportWireLoss(nmsim::requestTooLong, address);
    const uint8_t size = constrain(count, 0, BUFFER_LENGTH), body[3] = {static_cast<uint8_t>(address), 0, size};
    receivedAt = receivedSize = 0;
    if (!nmsim::checkWireBegun()) return 0;
    nmsim::beginMessage(stop);
    nmsim::ask('I', body, sizeof body);
    return receivedSize = nmsim::answer(received, sizeof received) == 0 ? size : 0;
}

uint8_t TwoWire::requestFrom(int address, int count, uint32_t reg, uint8_t regSize, bool stop) {
    if (regSize > 0) {
        beginTransmission(address);
        for (int i = min(regSize, 3); i-- > 0;) write(reg >> 8 * i);
        endTransmission(false);
    }
    return requestFrom(address, count, stop);
}
