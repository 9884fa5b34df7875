// Input comes a line at a time, and only once the sketch is waiting for it, as from a person at the serial
// monitor. Otherwise a sketch that empties the buffer before its prompt would swallow the answer.
//
// setup() may look only once, so there a line is also offered early, at a first look. If a single
// loop then reads it until the buffer is empty, the sketch was discarding it, and it is typed again.
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "host.h"

HardwareSerial Serial(0), Serial1(1), Serial2(2), Serial3(3);

namespace nmsim {
namespace {

const long looksWhenEmpty = 3, looksWhenShort = 1000;
// A look is a first one again after this many nanoseconds without any.
const uint64_t timeToType = 500000000;

// The sketch has read typed up to typedAt, and has been offered it up to typedOffered.
uint8_t typed[4096];
size_t typedAt, typedOffered, typedSize;
bool typingEnded, everLooked;
long fruitlessLooks;
uint64_t lastLook;

// This is the place in the sketch that was offered the current line early, while it may be discarding it.
const void *earlyLooker;
uint64_t earlyClockUses;

bool inputIsReady(int milliseconds) {
    pollfd waiting = {STDIN_FILENO, POLLIN, 0};
    return poll(&waiting, 1, milliseconds) == 1;
}

// offerLine waits that long for a terminal. A file or a pipe is waited for in full, so that a run repeats.
void offerLine(int milliseconds, bool early) {
    static const bool isTerminal = isatty(STDIN_FILENO);
    checkOutput(fflush(stdout) == 0);
    fruitlessLooks = 0;
    memmove(typed, typed + typedAt, typedSize -= typedAt);
    typedOffered -= typedAt, typedAt = 0;
    const void *lineEnd;
    while (!(lineEnd = memchr(typed + typedOffered, '\n', typedSize - typedOffered)) && typedSize < sizeof typed && !typingEnded) {
        if (!inputIsReady(0)) {
            if (early) return;
            flushLink();  // The user sees the findings so far while the sketch waits.
            if (isTerminal && !inputIsReady(milliseconds)) return milliseconds ? passTime(milliseconds * 1000000ULL) : void();
        }
        const ssize_t count = read(STDIN_FILENO, typed + typedSize, sizeof typed - typedSize);
        typingEnded = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
        if (count < 0 && errno == EAGAIN) inputIsReady(-1);
        typedSize += max(count, 0);
        checkpoint();
    }
    typedOffered = lineEnd ? static_cast<const uint8_t *>(lineEnd) + 1 - typed : typedSize;
    if (mailbox->expectsMore && !inputMayCome()) addNews(lookedAtSerial), flushLink();  // Polls may now stop taking time.
}

void offerEarly(const void *looker) {
    const uint64_t now = currentTime();
    if (typedAt == typedOffered && (!everLooked || now - lastLook >= timeToType)) {
        offerLine(0, true);
        earlyLooker = typedAt < typedOffered ? looker : nullptr, earlyClockUses = clockUses;
    }
    lastLook = now;
}

// look gives the number of bytes that the sketch can read. looker is the place in the sketch that asks.
size_t look(const void *looker) {
    addNews(lookedAtSerial);
    if (typedAt == typedOffered && earlyLooker) {
        // A loop that watches the clock or pauses is collecting the line.
        if (looker == earlyLooker && clockUses == earlyClockUses) typedAt = typedOffered = 0;
        earlyLooker = nullptr;
    }
    if (inSetup()) offerEarly(looker);
    everLooked = true;
    if (inputMayCome() && ++fruitlessLooks >= (typedAt == typedOffered ? looksWhenEmpty : looksWhenShort)) offerLine(patience(), false);
    if (typedAt < typedOffered) addNews(sawInput);
    notePolled(Polled::serial, 0);
    countPoll();
    return typedOffered - typedAt;
}

// Nothing is connected to the other ports.
int lookAtOtherPort(uint8_t port) {
    notePolled(Polled::serial, port);
    countPoll();
    return -1;
}

}  // namespace

bool inputMayCome() { return typedOffered < typedSize || (!typingEnded && typedSize - typedAt < sizeof typed); }

bool inputIsLeft() {
    char next;
    return everLooked && !isatty(STDIN_FILENO) && (typedOffered < typedSize || (inputIsReady(0) && read(STDIN_FILENO, &next, 1) == 1));
}

}  // namespace nmsim

int HardwareSerial::available() { return port ? nmsim::lookAtOtherPort(port) + 1 : nmsim::look(__builtin_return_address(0)); }

int HardwareSerial::peek() {
    using namespace nmsim;
    if (port) return lookAtOtherPort(port);
    return look(__builtin_return_address(0)) ? typed[typedAt] : -1;
}

int HardwareSerial::read() {
    using namespace nmsim;
    if (port) return lookAtOtherPort(port);
    if (!look(__builtin_return_address(0))) return -1;
    fruitlessLooks = 0;
    addNews(tookInput);
    endQuiet();
    return typed[typedAt++];
}

void HardwareSerial::awaitInput() {
    using namespace nmsim;
    if (port) return;
    earlyLooker = nullptr;
    if (typedAt == typedOffered && inputMayCome()) offerLine(1000, false);
}

void HardwareSerial::flush() { nmsim::checkOutput(fflush(stdout) == 0); }

// As on an Uno, a byte takes 10 bits, and the sketch waits while the buffer is full.
void HardwareSerial::awaitRoom() {
    const uint64_t bufferSize = 64, byteTime = 10000000000ULL / max(baud, 1UL), now = nmsim::currentTime();
    emptyAt = max(emptyAt, now) + byteTime;
    if (emptyAt > now + bufferSize * byteTime) nmsim::passTime(emptyAt - now - bufferSize * byteTime);
}

size_t HardwareSerial::write(uint8_t c) {
    using namespace nmsim;
    if (isTimed()) awaitRoom();
    checkpoint();
    if (port == 0) checkOutput(putchar(c) != EOF);
    else if (!hasDropped) remark((String("nothing is connected to Serial") + port + ", so its output is dropped").c_str());
    hasDropped = true;
    countOutput();
    return 1;
}
