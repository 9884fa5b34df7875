// The pins. As on an AVR, each has a direction and a latch, and an input's latch switches its pull-up.
#include "host.h"

namespace nmsim {
namespace {

// Package board numbers the drives the same way.
const uint8_t latchBit = 1, outputBit = 2;
uint8_t drives[256];
Input pinInputs[256], analogInputs[16];

void setDrive(uint8_t pin, uint8_t drive) {
    static const long selectPin = setting("NMSIM_SELECT_PIN");
    if (drive == drives[pin]) return;
    drives[pin] = drive, pinInputs[pin].validUntil = 0;
    const uint8_t body[] = {0, pin, drive};
    post('D', body, sizeof body);
    if (pin == selectPin) selectChip(drive == outputBit);
    spiStackIsSent = false;
    keepInStep();
    takeSignals();
}

// An input is asked for again only after the stimulus has changed.
const Input &refresh(Input &input, Polled kind, uint8_t number) {
    if (input.validUntil == never || (input.validUntil != 0 && currentTime() < input.validUntil)) return input;
    uint8_t body[6] = {static_cast<uint8_t>(kind), number};
    tell(Event::input, body, 2);
    answer(body, sizeof body);
    return input = {static_cast<uint16_t>(getNumber(body, 2)), static_cast<uint32_t>(getNumber(body + 2, 4)), mailbox->nextChange};
}

bool awaitLevel(uint8_t pin, bool level, uint64_t deadline) {
    while (pinInput(pin).value != level) {
        const uint64_t until = min(pinInput(pin).validUntil, deadline), now = currentTime();
        if (now >= deadline) return false;
        notePolled(Polled::pin, pin);
        passTime(until - min(now, until));
    }
    return true;
}

}  // namespace

const Input &pinInput(uint8_t pin) { return refresh(pinInputs[pin], Polled::pin, pin); }

bool isOutput(uint8_t pin) { return drives[pin] & outputBit; }

}  // namespace nmsim

void pinMode(uint8_t pin, uint8_t mode) {
    using namespace nmsim;
    setDrive(pin, mode == INPUT ? 0 : mode == INPUT_PULLUP ? latchBit : drives[pin] | outputBit);
}

void digitalWrite(uint8_t pin, uint8_t level) {
    using namespace nmsim;
    setDrive(pin, (drives[pin] & outputBit) | (level == LOW ? 0 : latchBit));
}

int digitalRead(uint8_t pin) {
    using namespace nmsim;
    if (isOutput(pin)) return drives[pin] & latchBit;
    notePolled(Polled::pin, pin);
    countPoll();
    return pinInput(pin).value;
}

int analogRead(uint8_t pin) {
    using namespace nmsim;
    const uint64_t conversionTime = 112000;  // on an Uno
    const uint8_t channel = (pin >= A0 ? pin - A0 : pin) % 16;
    const int reading = refresh(analogInputs[channel], Polled::analog, channel).value;
    notePolled(Polled::analog, channel);
    passTime(conversionTime);
    return reading;
}

void analogReference(uint8_t) {}

// There is no PWM, so each pin acts as those of an Uno that lack it.
void analogWrite(uint8_t pin, int value) {
    pinMode(pin, OUTPUT);
    digitalWrite(pin, value >= 128);
}

void tone(uint8_t, unsigned, ...) {}

void noTone(uint8_t) {}

unsigned long pulseIn(uint8_t pin, uint8_t level, unsigned long timeout) {
    using namespace nmsim;
    const uint64_t deadline = readClock() + static_cast<uint32_t>(timeout) * 1000ULL;
    if (!awaitLevel(pin, !level, deadline) || !awaitLevel(pin, level, deadline)) return 0;
    const uint64_t began = currentTime();
    return awaitLevel(pin, !level, deadline) ? (currentTime() - began) / 1000 : 0;
}

void shiftOut(uint8_t dataPin, uint8_t clockPin, uint8_t order, uint8_t value) {
    for (int i = 0; i < 8; i++) {
        digitalWrite(dataPin, bitRead(value, order == LSBFIRST ? i : 7 - i));
        digitalWrite(clockPin, HIGH), digitalWrite(clockPin, LOW);
    }
}

uint8_t shiftIn(uint8_t dataPin, uint8_t clockPin, uint8_t order) {
    uint8_t value = 0;
    for (int i = 0; i < 8; i++) {
        digitalWrite(clockPin, HIGH);
        bitWrite(value, order == LSBFIRST ? i : 7 - i, digitalRead(dataPin));
        digitalWrite(clockPin, LOW);
    }
    return value;
}
