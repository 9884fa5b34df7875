// Simulated time. nmsim owns the clock, and lets the sketch run ahead of it up to a horizon, so polling costs no round trips.
#include "host.h"

namespace nmsim {

uint64_t clockUses;
bool hasNews;

namespace {

const uint64_t microsecond = 1000, millisecond = 1000 * microsecond;

uint64_t localTime;
bool timeIsKnown;

struct {
    uint64_t time;
    uint16_t output;
    uint8_t flags, number;
    Polled polled;
} unsent;

// These count from the last traffic or I/O.
uint64_t quietTime, quietPolls;
// These count from then, or from the last use of the clock.
long timelessPolls, timelessLoops;

// pollTime is what one look takes. It grows with the wait, so that a long one is over quickly and a short
// one is precise. For the first minute, a sketch still sees every value of millis() some 30 times.
uint64_t pollTime() { return max(constrain(quietTime / 1000, microsecond, 32 * microsecond), quietTime / 2000000); }

void chargePoll() {
    const uint64_t now = currentTime(), step = min(pollTime(), mailbox->horizon - min(now, mailbox->horizon));
    localTime += step, unsent.time += step, quietTime += step, hasNews = true;
    if (localTime < mailbox->horizon) return;
    if (localTime >= mailbox->nextChange) quietTime = 0;
    flushLink();
}

void useClock() { timelessPolls = timelessLoops = 0, alive = 1, clockUses++; }

void postSleep(uint64_t nanoseconds) {
    uint8_t body[8];
    putNumber(body, nanoseconds, sizeof body);
    tell(Event::sleep, body, sizeof body);
    forgetTime();
}

}  // namespace

void addNews(News what) { unsent.flags |= what, hasNews = true; }

void notePolled(Polled what, uint8_t number) { unsent.polled = what, unsent.number = number, hasNews = true; }

void sendNews() {
    if (!hasNews) return;
    uint8_t body[13] = {static_cast<uint8_t>(unsent.flags | (inputMayCome() ? moreInput : 0)), static_cast<uint8_t>(unsent.polled), unsent.number};
    putNumber(body + 3, unsent.output, 2);
    putNumber(body + 5, unsent.time, 8);
    unsent = {}, hasNews = false;
    tell(Event::news, body, sizeof body);
}

void countOutput() {
    hasNews = true, progressed = 1;
    endQuiet();
    if (++unsent.output == 1000) flushLink();
}

void forgetTime() { timeIsKnown = false; }

void learnTime() { localTime = mailbox->now, timeIsKnown = true; }

uint64_t currentTime() {
    if (!timeIsKnown) flushLink();
    return localTime;
}

uint64_t readClock() {
    useClock();
    chargePoll();
    takeSignals();
    return currentTime();
}

void passTime(uint64_t nanoseconds) {
    if (nanoseconds == 0) return static_cast<void>(readClock());
    useClock();
    // An interrupt runs at the time of its edge, in the middle of a delay.
    if (interruptPin() >= 0 && mailbox->nextChange != never) {
        const uint64_t end = currentTime() + nanoseconds;
        for (runInterrupts(); currentTime() < end && mailbox->nextChange < end; runInterrupts()) {
            postSleep(mailbox->nextChange - min(localTime, mailbox->nextChange));
        }
        nanoseconds = end - min(end, currentTime());
    }
    postSleep(nanoseconds);
    takeSignals();
}

// While nothing is to come, polls take no time, since time would change nothing. Enough of them in a row end the run.
void countPoll() {
    const long mostPolls = 2000000;
    alive = 1, quietPolls++;
    if (mailbox->expectsMore) chargePoll();
    else if (++timelessPolls == mostPolls) reportStall(Stall::inPolls);
    takeSignals();
}

void countIdleLoop() {
    const long mostLoops = 100000;
    addNews(idleLoopReturned);
    timelessPolls = 0;
    if (!mailbox->expectsMore && ++timelessLoops == mostLoops) reportStall(Stall::inIdleLoops);
    countPoll();
}

void endQuiet() { quietTime = quietPolls = timelessPolls = timelessLoops = 0; }

int patience() { return min(quietPolls / 100, 20UL); }

void reportStall(Stall where) {
    timelessPolls = timelessLoops = 0;
    if (where != Stall::inIdleLoops) sendStackFromSignal();
    tell(Event::stalled, &where, sizeof where);
    flushLink();
}

}  // namespace nmsim

unsigned long millis() { return nmsim::readClock() / nmsim::millisecond; }

unsigned long micros() { return nmsim::readClock() / nmsim::microsecond; }

void delay(unsigned long milliseconds) { nmsim::passTime(static_cast<uint32_t>(milliseconds) * nmsim::millisecond); }

void delayMicroseconds(unsigned int microseconds) { nmsim::passTime(microseconds * nmsim::microsecond); }

void yield() { nmsim::readClock(); }
