// Interrupts on pins. A handler runs inside the next call of the core after its edge.
#include "host.h"

namespace nmsim {
namespace {

struct Attachment {
    void (*handler)();
    int mode;
    Input seen;
    bool sharesSPI;
} attachments[256];

int firstAttached = -1, lastAttached = -1;
bool interruptsDisabled, inHandler, inSPITransaction;

// Interrupts 0 and 1 are on pins 2 and 3, as on an Uno. The others have their pins' numbers, as on 32-bit boards.
uint8_t pinOfInterrupt(uint8_t interrupt) { return interrupt < 2 ? interrupt + 2 : interrupt; }

// However many edges came while it was held back, a handler runs once, as a flag in hardware has it.
bool takeEdge(Attachment &attachment, const Input &now) {
    const bool changed = now.value != attachment.seen.value, pulsed = now.changes - attachment.seen.changes >= 2;
    attachment.seen = now;
    if (attachment.mode == LOW) return pulsed || now.value == LOW;
    return pulsed || (changed && (attachment.mode == CHANGE || now.value == (attachment.mode == RISING)));
}

void setHandler(uint8_t interrupt, void (*handler)(), int mode) {
    const uint8_t pin = pinOfInterrupt(interrupt);
    attachments[pin] = {handler, mode, pinInput(pin), attachments[pin].sharesSPI};
    firstAttached = lastAttached = -1;
    for (int i = 0; i < 256; i++) {
        if (!attachments[i].handler) continue;
        if (firstAttached < 0) firstAttached = i;
        lastAttached = i;
    }
}

}  // namespace

int interruptPin() { return firstAttached; }

bool runInterrupts() {
    if (firstAttached < 0 || interruptsDisabled || inHandler) return false;
    bool ran = false;
    inHandler = true;
    for (int pin = firstAttached; pin <= lastAttached; pin++) {
        Attachment &attachment = attachments[pin];
        if (!attachment.handler || (inSPITransaction && attachment.sharesSPI) || !takeEdge(attachment, pinInput(pin))) continue;
        attachment.handler();
        ran = true;
    }
    inHandler = interruptsDisabled = false;
    return ran;
}

void maskInterrupts(bool masked) {
    inSPITransaction = masked;
    runInterrupts();
}

void shareSPIWithInterrupt(uint8_t interrupt, bool shares) { attachments[pinOfInterrupt(interrupt)].sharesSPI = shares; }

}  // namespace nmsim

void attachInterrupt(uint8_t interrupt, void (*handler)(), int mode) { nmsim::setHandler(interrupt, handler, mode); }

void detachInterrupt(uint8_t interrupt) { nmsim::setHandler(interrupt, nullptr, 0); }

void nmsim_enable_interrupts(int enabled) {
    nmsim::interruptsDisabled = !enabled;
    nmsim::runInterrupts();
}
