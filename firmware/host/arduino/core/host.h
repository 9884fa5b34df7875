// What the parts of the core share. Sketches do not include it.
#pragma once

#include "Arduino.h"

namespace nmsim {

// setting reads a number that nmsim put in the environment.
long setting(const char *name);
// remark tells the user something on standard error.
void remark(const char *text);
// checkpoint ends the sketch, with all its traffic sent, if it was asked to end.
void checkpoint();
[[noreturn]] void stop(int status, const char *why);
// failWrite ends the run as an error, with errno's reason.
[[noreturn]] void failWrite(const char *what);
// checkOutput is failWrite for standard output, unless a signal broke the write and is about to end the sketch.
void checkOutput(bool succeeded);
// endInputWait ends a sketch that is waiting for input after the input has ended.
[[noreturn]] void endInputWait(bool tookInput);

// What the core tells nmsim besides the board's traffic. events_unix.go gives each one's bytes.
enum Event { strayBytes = 's', wireLoss = 'w', inputWait = 'i', writeFailure = 'f', ended = 'e' };
// tell does not count as progress, so a sketch that polls the wrong pin for ever still hangs.
void tell(Event event, const void *body, size_t size);

// Set by traffic, I/O and each finished loop, to show the watchdog that the sketch has not hung.
extern volatile int progressed;

// The link to the board. post sends a request of nmsim serve's and wants no
// reply; ask wants one, which the matching call of answer gives with its status.
void post(char kind, const void *body, size_t size);
void ask(char kind, const void *body, size_t size);
int answer(void *body, size_t room);
void flushLink();
void closeLink();
void putNumber(uint8_t *into, uint64_t number, int bytes);
uint64_t getNumber(const uint8_t *from, int bytes);

void selectChip(bool selected);
bool insideFrame();
// otherSelectPin gives the pin that most likely selects another device now, or -1.
int otherSelectPin();
// endStrayBytes tells nmsim of the bytes that were just sent with the board's chip select high.
void endStrayBytes();
// dropWireBuffer empties Wire's buffer, and tells nmsim of the bytes that were in it.
void dropWireBuffer();
// flushCard writes out every open file, and reports whether all went well.
bool flushCard();
// syncSPI sends the bytes that were gathered, so that the time includes them.
void syncSPI();

// inputMayCome reports whether the last loop took input, or the sketch asks for input that has not ended.
bool inputMayCome();
void forgetAskingForInput();
bool inputIsLeft();

}  // namespace nmsim
