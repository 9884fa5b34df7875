// The life of a sketch: setup, loops, the watchdog, and the pins.
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "host.h"

void serialEvent() __attribute__((weak));

namespace nmsim {

volatile int progressed;

long setting(const char *name) {
    const char *text = getenv(name);
    return text ? atol(text) : 0;
}

void remark(const char *text) {
    fflush(stdout);
    fprintf(stderr, "nmsim: %s\n", text);
}

namespace {

enum Stage { inConstructors, inSetup, inFirstLoop, inLaterLoop } stage;
const char *const stageNames[] = {"a global's constructor", "setup()", "loop()", "loop()"};
const int ticksPerSecond = 10;
pid_t parent;

// A signal from outside may come in the middle of a request, so it waits for a checkpoint.
volatile sig_atomic_t pendingSignal;

void reportWriteFailure(const char *what) {
    char text[400];
    snprintf(text, sizeof text, "%s: %s", what, strerror(errno));
    tell(writeFailure, text, strlen(text));
}

void finish() {
    errno = EIO;  // in case the write that failed was an earlier one
    if ((fflush(stdout) != 0 || ferror(stdout)) && !pendingSignal) reportWriteFailure("standard output");
    if (!flushCard()) reportWriteFailure("the SD card's directory");
    closeLink();
    fflush(nullptr);
}

// What was printed before a crash is what the user needs most.
void die(int number) {
    finish();
    signal(number, SIG_DFL);
    raise(number);
}

void postpone(int number) { pendingSignal = number; }

void watch(int) {
    static long idleTicks;
    if (getppid() != parent) _exit(1);
    if (pendingSignal && !progressed) die(pendingSignal);
    idleTicks = progressed ? 0 : idleTicks + 1;
    progressed = 0;
    if (idleTicks * 1000 < setting("NMSIM_WATCHDOG_MS") * ticksPerSecond) return;
    char why[160];
    snprintf(why, sizeof why, "the sketch hangs in %s, as at while (1);, with no traffic or output (--watchdog sets the wait)", stageNames[stage]);
    stop(1, why);
}

// This runs before the sketch's own constructors, which may already use the board.
__attribute__((constructor(101))) void start() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    parent = getppid();
    atexit(finish);
    const int deaths[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (int number : deaths) signal(number, die);
    const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction interrupting = {};  // so that a wait for input ends too
    interrupting.sa_handler = postpone;
    for (int number : endings) {
        if (signal(number, SIG_IGN) != SIG_IGN) sigaction(number, &interrupting, nullptr);
    }
    // The timer counts processor time, so waiting for the user is no hang.
    const itimerval tick = {{0, 1000000 / ticksPerSecond}, {0, 1000000 / ticksPerSecond}};
    signal(SIGVTALRM, watch);
    setitimer(ITIMER_VIRTUAL, &tick, nullptr);
}

uint8_t levels[256];
// Each low pin has the number of the write that lowered it, counting from 1.
uint64_t loweredBy[256], lowerings;

}  // namespace

void checkpoint() {
    if (pendingSignal && !insideFrame()) die(pendingSignal);
}

void stop(int status, const char *why) {
    remark(why);
    finish();
    _exit(status);
}

void failWrite(const char *what) {
    reportWriteFailure(what);
    finish();
    _exit(1);
}

void checkOutput(bool succeeded) {
    if (!succeeded && !pendingSignal) failWrite("standard output");
}

void endInputWait(bool tookInput) {
    const uint8_t body[] = {static_cast<uint8_t>(stage), tookInput};
    tell(inputWait, body, sizeof body);
    finish();
    _exit(0);
}

// A pin that was already low when the board was last selected is no chip select.
uint64_t boardSelectedBy;

int otherSelectPin() {
    int latest = 0;
    for (int pin = 1; pin < 256; pin++) {
        if (loweredBy[pin] > loweredBy[latest]) latest = pin;
    }
    return loweredBy[latest] > boardSelectedBy ? latest : -1;
}

}  // namespace nmsim

int main() {
    nmsim::stage = nmsim::inSetup;
    setup();
    nmsim::stage = nmsim::inFirstLoop;
    nmsim::forgetAskingForInput();
    for (long limit = nmsim::setting("NMSIM_LOOPS"), loops = 0; loops < limit; nmsim::progressed = 1) {
        loop();
        nmsim::stage = nmsim::inLaterLoop;
        if (serialEvent && Serial.available()) serialEvent();
        loops = nmsim::inputMayCome() ? 0 : loops + 1;
        nmsim::checkpoint();
    }
    if (nmsim::inputIsLeft()) nmsim::remark("the sketch left input unread; --loops lets it run longer");
}

void pinMode(uint8_t pin, uint8_t mode) {
    if (mode == INPUT_PULLUP) nmsim::levels[pin] = HIGH;
}

void digitalWrite(uint8_t pin, uint8_t level) {
    using namespace nmsim;
    static const long selectPin = setting("NMSIM_SELECT_PIN");
    endStrayBytes();
    levels[pin] = level != LOW;
    loweredBy[pin] = level == LOW ? ++lowerings : 0;
    if (pin != selectPin) return;
    if (level == LOW) boardSelectedBy = lowerings;
    selectChip(level == LOW);
}

int digitalRead(uint8_t pin) { return nmsim::levels[pin]; }

int analogRead(uint8_t) { return 0; }

void analogWrite(uint8_t, int) {}

void tone(uint8_t, unsigned, ...) {}

void noTone(uint8_t) {}

long map(long x, long fromLow, long fromHigh, long toLow, long toHigh) {
    // An AVR does not trap on division by zero.
    return fromHigh == fromLow ? toLow - 1 : toLow + (x - fromLow) * (toHigh - toLow) / (fromHigh - fromLow);
}

long random(long limit) { return limit > 0 ? random() % limit : 0; }

long random(long low, long limit) { return low + random(limit - low); }

void randomSeed(unsigned long seed) {
    if (seed) srandom(seed);
}
