#include "Wire.h"

#include "host.h"

TwoWire Wire;

namespace nmsim {
namespace {

enum WireLoss { overflowed, neverSent, outsideTransmission, requestTooLong };

void reportWireLoss(WireLoss loss, uint8_t address) {
    const uint8_t body[] = {static_cast<uint8_t>(loss), address};
    tell(wireLoss, body, sizeof body);
}

// This is the body of an I2C request: the address, a count of 0 to read, and the bytes to write.
const size_t wireHeaderSize = 3;
uint8_t wireRequest[wireHeaderSize + BUFFER_LENGTH];
size_t wireRequestSize = wireHeaderSize;
bool transmitting;
int lastAcknowledged = -1;

}  // namespace

void dropWireBuffer() {
    if (wireRequestSize > wireHeaderSize) reportWireLoss(neverSent, wireRequest[0]);
    wireRequestSize = wireHeaderSize;
}

}  // namespace nmsim

void TwoWire::setClock(uint32_t hertz) {
    uint8_t body[4];
    nmsim::putNumber(body, hertz, 4);
    nmsim::post('H', body, sizeof body);
}

void TwoWire::beginTransmission(int address) {
    using namespace nmsim;
    checkpoint();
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

uint8_t TwoWire::endTransmission(bool) {
    using namespace nmsim;
    const size_t size = wireRequestSize;
    wireRequestSize = wireHeaderSize, transmitting = false;
    // No device comes or goes during a run, so one that has answered need not be waited for again.
    if (wireRequest[0] == lastAcknowledged) return post('I', wireRequest, size), 0;
    ask('I', wireRequest, size);
    if (answer(nullptr, 0) != 0) return 2;
    lastAcknowledged = wireRequest[0];
    return 0;
}

uint8_t TwoWire::requestFrom(int address, int count, bool) {
    if (count > BUFFER_LENGTH) nmsim::reportWireLoss(nmsim::requestTooLong, address);
    const uint8_t size = constrain(count, 0, BUFFER_LENGTH), body[3] = {static_cast<uint8_t>(address), 0, size};
    nmsim::ask('I', body, sizeof body);
    receivedAt = 0;
    return receivedSize = nmsim::answer(received, sizeof received) == 0 ? size : 0;
}
