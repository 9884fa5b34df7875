// What the parts of the core share. Sketches do not include it.
#pragma once

#include "Arduino.h"
#include "turns.h"

// Calls within the core then need no indirection.
#pragma GCC visibility push(hidden)

namespace nmsim {

// main.cpp: the life of the sketch.

// setting reads a number that nmsim put in the environment.
long setting(const char *name);
// remark tells the user something on standard error.
void remark(const char *text);
// takeSignals runs the interrupts that are due, and ends the sketch if it was asked to end.
void takeSignals();
// checkpoint also ends it if the time of --for has passed. Call it before any effect on the outside.
void checkpoint();
[[noreturn]] void stop(int status, const char *why);
// leave ends the sketch, once nmsim knows why.
[[noreturn]] void leave();
// failWrite ends the run as an error, with errno's reason.
[[noreturn]] void failWrite(const char *what);
// checkOutput is failWrite for standard output, unless a signal broke the write and is about to end the sketch.
void checkOutput(bool succeeded);
bool inSetup();
// isTimed reports whether --for or a stimulus measures the run, which then cannot end unless time passes.
bool isTimed();
// noteOtherTraffic makes this call of loop() an active one, but does not satisfy the watchdog.
void noteOtherTraffic();
// Traffic and I/O set progressed, which makes this call of loop() an active one. It and alive both show the watchdog that the sketch has not hung.
extern volatile int progressed, alive;

// link.cpp: the link to the board.

const uint64_t never = UINT64_MAX;
// The buses divide this frequency.
const uint32_t unoClock = 16000000;

// The memory that the sketch shares with nmsim. mailbox_unix.go has the same layout, and describes it.
struct Mailbox {
    struct turns turns;
    uint32_t spins, breaks, padding[27];
    uint64_t now, nextChange, horizon;
    uint32_t over, expectsMore, forecastBytes, forecastMISO, requestsSize, repliesSize;
    uint8_t requests[1 << 18], replies[1 << 17];
};
extern Mailbox *mailbox;
// A signal handler that interrupted the sketch may use the link only while this is 0.
extern volatile int linkIsBusy;

void openLink();
// post sends a request of nmsim serve's and wants no reply; ask wants one, which the matching call of answer gives with its status.
void post(char kind, const void *body, size_t size);
void ask(char kind, const void *body, size_t size);
int answer(void *body, size_t room);
// postSPI posts bytes for the SPI bus. postAnotherSPIByte adds one to them, unless anything has happened since.
void postSPI(const uint8_t *bytes, size_t size);
bool postAnotherSPIByte(uint8_t next);
// flushLink waits until nmsim has performed every request.
void flushLink();
// keepInStep follows a request that may be a mistake. Under --break-on it waits, so that the sketch stops there.
void keepInStep();
void putNumber(uint8_t *into, uint64_t number, int bytes);
uint64_t getNumber(const uint8_t *from, int bytes);

// What the core tells nmsim besides the board's traffic. events_unix.go gives each one's bytes.
enum class Event { news = 'n', sleep = 'z', input = 'i', stalled = 's', notBegun = 'b', wireLoss = 'w', writeFailure = 'f', stack = 'k', newStack = 'K', crash = 'x', repeatedStart = 'r' };
void tell(Event event, const void *body, size_t size);

// stack.cpp: where the sketch is, for findings.

void startStacks();
// sendStackAt follows frame pointers, which takes nanoseconds. sendStackFromSignal is slow, but gets through the C library.
void sendStackAt(uintptr_t instruction, const void *framePointer);
void sendStackFromSignal();
#define SEND_STACK() sendStackAt(0, __builtin_frame_address(0))
// The first SPI byte after a change of a pin, which begins a frame, stands for those that follow.
extern bool spiStackIsSent;

// clock.cpp: simulated time, and what the sketch does between requests.

// News is what happens too often for a request each time. It goes ahead of the next request.
enum News { idleLoopReturned = 1, lookedAtSerial = 2, tookInput = 4, moreInput = 8, didIO = 16, returned = 32, sawInput = 64 };
enum class Polled : uint8_t { nothing, serial, pin, analog };
enum class Stall : uint8_t { inIdleLoops, inPolls, inCode };

extern bool hasNews;
void addNews(News what);
void sendNews();
void countOutput();
// forgetTime follows a request that may take time, and learnTime an exchange with nmsim.
void forgetTime();
void learnTime();
// currentTime is in nanoseconds, and takes none.
uint64_t currentTime();
// readClock is currentTime for a sketch that may be waiting for a later one.
uint64_t readClock();
// clockUses counts those reads, and the delays.
extern uint64_t clockUses;
void passTime(uint64_t nanoseconds);
void notePolled(Polled what, uint8_t number);
// countPoll is for a look at an input that takes no time, and countIdleLoop for a loop() that did nothing.
void countPoll();
void countIdleLoop();
// endQuiet is for traffic or I/O, after which the sketch is no longer only waiting.
void endQuiet();
// patience is how many milliseconds the sketch may sleep until a key is pressed. It grows while the sketch only polls.
int patience();
void reportStall(Stall where);

// pins.cpp and interrupts.cpp

// An Input is a pin's level or an analog reading, with the number of times that the stimulus has changed it.
struct Input {
    uint16_t value;
    uint32_t changes;
    uint64_t validUntil;
};
const Input &pinInput(uint8_t pin);
bool isOutput(uint8_t pin);
// interruptPin gives a pin that has an interrupt attached, or -1.
int interruptPin();
// runInterrupts reports whether any was due.
bool runInterrupts();
// maskInterrupts holds back those that SPI.usingInterrupt named.
void maskInterrupts(bool masked);
void shareSPIWithInterrupt(uint8_t interrupt, bool shares);

// selectChip is for each change of the board's chip select.
void selectChip(bool selected);
// dropWireBuffer empties Wire's buffer, and tells nmsim of the bytes that were in it.
void dropWireBuffer();
// flushCard writes out every open file, and reports whether all went well.
bool flushCard();
// inputMayCome reports whether there is typed input that the sketch has not been offered, or may yet be.
bool inputMayCome();
bool inputIsLeft();

}  // namespace nmsim

#pragma GCC visibility pop
