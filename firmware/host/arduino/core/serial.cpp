// Input comes a line at a time, and only once the sketch is waiting for it, as
// from a person at the serial monitor. Otherwise a sketch that empties the buffer
// before its prompt would swallow the answer.
#include <poll.h>
#include <unistd.h>

#include "host.h"

HardwareSerial Serial;

namespace nmsim {
namespace {

const long pollsWhenEmpty = 3, pollsWhenShort = 1000, pollsAfterTheEnd = 100000;

uint8_t input[4096];
size_t inputAt, inputSize;
bool inputEnded, inputAsked, everAsked, inputTaken, everTaken;
long fruitlessPolls, pollsThisLoop;

void feedLine(bool patient) {
    checkOutput(fflush(stdout) == 0);
    flushLink();
    fruitlessPolls = 0;
    // A terminal may have nothing yet, and the sketch goes on meanwhile. A file or a pipe is waited for, so that a run repeats.
    pollfd terminal = {STDIN_FILENO, POLLIN, 0};
    if (isatty(STDIN_FILENO) && poll(&terminal, 1, patient ? 1000 : 5) < 1) {
        progressed = 1;
        return;
    }
    memmove(input, input + inputAt, inputSize -= inputAt);
    for (inputAt = 0; inputSize < sizeof input && !inputEnded;) {
        const int c = getchar();
        if (c == EOF) inputEnded = true;
        else if (progressed = 1, (input[inputSize++] = c) == '\n') break;
    }
}

size_t pollInput() {
    checkpoint();
    inputAsked = everAsked = true;
    if (inputEnded && ++pollsThisLoop > pollsAfterTheEnd) endInputWait(everTaken);
    if (!inputEnded && ++fruitlessPolls >= (inputAt == inputSize ? pollsWhenEmpty : pollsWhenShort)) feedLine(false);
    return inputSize - inputAt;
}

}  // namespace

bool inputMayCome() {
    const bool mayCome = inputTaken || (inputAsked && !inputEnded);
    inputTaken = false, pollsThisLoop = 0;
    return mayCome;
}

void forgetAskingForInput() { inputAsked = false; }

bool inputIsLeft() {
    pollfd waiting = {STDIN_FILENO, POLLIN, 0};
    return everAsked && !inputEnded && !isatty(STDIN_FILENO) && poll(&waiting, 1, 0) == 1 && getchar() != EOF;
}

}  // namespace nmsim

int HardwareSerial::available() { return nmsim::pollInput(); }

int HardwareSerial::peek() { return nmsim::pollInput() ? nmsim::input[nmsim::inputAt] : -1; }

int HardwareSerial::read() {
    const int c = peek();
    if (c >= 0) nmsim::inputAt++, nmsim::fruitlessPolls = 0, nmsim::inputTaken = nmsim::everTaken = true, nmsim::progressed = 1;
    return c;
}

void HardwareSerial::awaitInput() {
    if (nmsim::inputAt == nmsim::inputSize) nmsim::feedLine(true);
}

void HardwareSerial::flush() { nmsim::checkOutput(fflush(stdout) == 0); }

size_t HardwareSerial::write(uint8_t c) {
    nmsim::checkpoint();
    nmsim::progressed = 1;
    nmsim::checkOutput(putchar(c) != EOF);
    return 1;
}
