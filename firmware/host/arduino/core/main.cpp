// The life of a sketch: setup, loops, signals and the watchdog. nmsim decides when it is over.
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "host.h"
#include "instruction.h"

void serialEvent() __attribute__((weak));

namespace nmsim {

volatile int progressed, alive;

long setting(const char *name) {
    const char *text = getenv(name);
    return text ? atol(text) : 0;
}

void remark(const char *text) {
    fflush(stdout);
    fprintf(stderr, "nmsim: %s\n", text);
}

namespace {

const int ticksPerSecond = 250;
pid_t parent;
bool hasTimeLimit, hasStimulus, setupReturned, finishing;
volatile bool inTick, callIsActive, hadOtherTraffic;

// A signal from outside may come in the middle of a request, so it waits for a checkpoint.
volatile sig_atomic_t pendingSignal;

void reportWriteFailure(const char *what) {
    char text[400];
    snprintf(text, sizeof text, "%s: %s", what, strerror(errno));
    tell(Event::writeFailure, text, strlen(text));
}

// nmsim finds the last requests in the mailbox once the sketch has ended.
void finish() {
    if (finishing) return;
    finishing = true;
    errno = EIO;  // in case the write that failed was an earlier one
    if ((fflush(stdout) != 0 || ferror(stdout)) && !pendingSignal) reportWriteFailure("standard output");
    if (!flushCard()) reportWriteFailure("the SD card's directory");
    if (!pendingSignal) dropWireBuffer();
    sendNews();
    fflush(nullptr);
}

// What was printed before a crash is what the user needs most.
void die(int number) {
    finish();
    signal(number, SIG_DFL);
    raise(number);
}

// The unwinder may fault on a broken stack, so it comes last.
void crash(int number, siginfo_t *fault, void *context) {
    finish();
    const uint8_t body = number;
    tell(Event::crash, &body, sizeof body);
    Move move(reinterpret_cast<uintptr_t>(fault->si_addr));
    if (number == SIGSEGV) move.decode(context);
    if (move.isBadCall) sendStackAt(move.instruction, reinterpret_cast<const void *>(move.framePointer));
    else sendStackFromSignal();
    die(number);
}

void catchCrashes() {
    // A stack that has overflowed has no room for a handler. A Curie's accesses and interrupts run here too.
    static char spare[1 << 20];
    stack_t stack = {};
    stack.ss_sp = spare, stack.ss_size = sizeof spare;
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = crash, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    const int deaths[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (int number : deaths) sigaction(number, &action, nullptr);
}

void postpone(int number) { pendingSignal = number; }

void collectProgress() {
    if (progressed) progressed = 0, callIsActive = true, alive = true;
}

// A sketch that spins on a variable calls nothing that could pass the time until its handler sets it.
bool skipToInterrupt() {
    if (interruptPin() < 0 || mailbox->nextChange == never) return false;
    flushLink();
    while (!runInterrupts() && mailbox->nextChange != never) {
        uint8_t time[8];
        putNumber(time, mailbox->nextChange - currentTime(), sizeof time);
        tell(Event::sleep, time, sizeof time);
        flushLink();
    }
    collectProgress();
    return true;
}

void watch(int) {
    static long idleTicks;
    if (getppid() != parent) _exit(1);
    if (linkIsBusy || finishing) return;
    inTick = true;
    collectProgress();
    // After two idle ticks the sketch is surely in code of its own, and not in the middle of a request.
    const bool inOwnCode = !alive && !hadOtherTraffic && idleTicks > 0;
    if (pendingSignal && inOwnCode) die(pendingSignal);
    idleTicks = alive || (inOwnCode && skipToInterrupt()) ? 0 : idleTicks + 1;
    alive = hadOtherTraffic = false;
    if (idleTicks * 1000 >= setting("NMSIM_WATCHDOG_MS") * ticksPerSecond) {
        if (interruptPin() >= 0) notePolled(Polled::pin, interruptPin());
        reportStall(interruptPin() >= 0 && !hasTimeLimit ? Stall::inPolls : Stall::inCode);
    }
    inTick = false;
}

// This runs before the sketch's own constructors, which may already use the board.
__attribute__((constructor(101))) void start() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    parent = getppid();
    hasTimeLimit = setting("NMSIM_HAS_LIMIT");
    openLink();
    startStacks();
    hasStimulus = mailbox->nextChange != never;
    atexit(finish);
    catchCrashes();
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

void endCall() {
    collectProgress();
    if (setupReturned && !callIsActive) {
        if (interruptPin() >= 0) notePolled(Polled::pin, interruptPin());
        return countIdleLoop();
    }
    if (isTimed()) countPoll();
    if (callIsActive) addNews(didIO);
    callIsActive = false, setupReturned = true;
    endQuiet();
    addNews(returned);
    flushLink();
    checkpoint();
}

}  // namespace

void noteOtherTraffic() { callIsActive = hadOtherTraffic = true; }

bool isTimed() { return hasTimeLimit || hasStimulus; }

bool inSetup() { return !setupReturned; }

void takeSignals() {
    if (finishing) return;
    if (pendingSignal) die(pendingSignal);
    runInterrupts();
}

void checkpoint() {
    if (hasTimeLimit && !finishing) currentTime();
    takeSignals();
}

void leave() {
    if (!finishing && !hasTimeLimit && setupReturned && inputIsLeft()) remark("the sketch left input unread");
    const bool mayRunDestructors = !finishing && !inTick;
    finish();
    if (mayRunDestructors) exit(0);
    _exit(0);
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

}  // namespace nmsim

int main() {
    setup();
    for (;;) {
        nmsim::endCall();
        loop();
        if (serialEvent && Serial.available()) serialEvent();
    }
}
