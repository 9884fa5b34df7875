// The socket to nmsim, and the simulated clock behind it.
#include <errno.h>
#include <unistd.h>

#include "host.h"

namespace nmsim {
namespace {

const int linkDescriptor = 3;
const uint8_t noReply = 0x80;

uint8_t outgoing[1 << 14], incoming[1 << 14];
size_t outgoingSize, incomingAt, incomingSize;

// The time is asked for only after traffic, so that a busy wait on millis costs no round trips.
uint64_t knownTime, unsentDelay;
bool timeIsKnown;

void enqueue(uint8_t kind, const void *body, size_t size) {
    if (outgoingSize + 3 + size > sizeof outgoing) flushLink();
    uint8_t *request = outgoing + outgoingSize;
    request[0] = kind;
    putNumber(request + 1, size, 2);
    if (size) memcpy(request + 3, body, size);
    outgoingSize += 3 + size;
}

void enqueueDelay(uint8_t flag) {
    uint8_t body[8];
    putNumber(body, unsentDelay, 8);
    unsentDelay = 0;
    enqueue('T' | flag, body, sizeof body);
}

void send(uint8_t kind, const void *body, size_t size) {
    if (unsentDelay) enqueueDelay(noReply);
    enqueue(kind, body, size);
    timeIsKnown = false;
    progressed = 1;
}

uint8_t receive() {
    while (incomingAt == incomingSize) {
        flushLink();
        const ssize_t count = read(linkDescriptor, incoming, sizeof incoming);
        if (count == 0 || (count < 0 && errno != EINTR)) _exit(1);
        incomingAt = 0, incomingSize = max(count, 0);
    }
    return incoming[incomingAt++];
}

uint64_t now() {
    // Reading the clock takes time on a board too, and a busy wait needs it to.
    const uint64_t callTime = 1000;
    syncSPI();
    unsentDelay += callTime;
    if (!timeIsKnown) {
        uint8_t time[8];
        enqueueDelay(0);
        answer(time, sizeof time);
        knownTime = getNumber(time, 8), timeIsKnown = true;
    }
    return knownTime + unsentDelay;
}

}  // namespace

void putNumber(uint8_t *into, uint64_t number, int bytes) {
    for (; bytes-- > 0; number >>= 8) into[bytes] = number;
}

uint64_t getNumber(const uint8_t *from, int bytes) {
    uint64_t number = 0;
    while (bytes-- > 0) number = number << 8 | *from++;
    return number;
}

void post(char kind, const void *body, size_t size) { send(kind | noReply, body, size); }

void tell(Event event, const void *body, size_t size) { enqueue(event | noReply, body, size); }

void ask(char kind, const void *body, size_t size) { send(kind, body, size); }

int answer(void *body, size_t room) {
    const int status = receive();
    size_t size = receive() << 8;
    size |= receive();
    for (size_t i = 0; i < size; i++) {
        const uint8_t next = receive();
        if (i < room) static_cast<uint8_t *>(body)[i] = next;
    }
    return status;
}

void flushLink() {
    for (size_t sent = 0; sent < outgoingSize;) {
        const ssize_t count = write(linkDescriptor, outgoing + sent, outgoingSize - sent);
        if (count < 0 && errno != EINTR) _exit(1);
        sent += max(count, 0);
    }
    outgoingSize = 0;
}

void closeLink() {
    syncSPI();
    endStrayBytes();
    dropWireBuffer();
    if (unsentDelay) enqueueDelay(noReply);
    tell(ended, nullptr, 0);
    flushLink();
}

}  // namespace nmsim

unsigned long millis() { return nmsim::now() / 1000000; }

unsigned long micros() { return nmsim::now() / 1000; }

void delay(unsigned long milliseconds) { nmsim::unsentDelay += static_cast<uint32_t>(milliseconds) * 1000000ULL; }

void delayMicroseconds(unsigned int microseconds) { nmsim::unsentDelay += microseconds * 1000ULL; }

void yield() {}
