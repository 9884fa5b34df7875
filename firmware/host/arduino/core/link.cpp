// The link to nmsim. Requests gather in shared memory until the sketch needs a reply, and then the two take turns.
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

namespace nmsim {

Mailbox *mailbox;
volatile int linkIsBusy;

namespace {

const uint8_t noReply = 0x80;
const size_t requestHeaderSize = 3;

bool inLockstep;
size_t repliesTaken;
// This is the last request, if it is one that postAnotherSPIByte may lengthen.
uint8_t *openSPIRequest;

void exchange() {
    const int callersErrno = errno;
    const uint32_t spins = mailbox->spins;
    linkIsBusy = 1;
    if (repliesTaken == mailbox->repliesSize) repliesTaken = mailbox->repliesSize = 0;
    give_turn(&mailbox->turns);
    if (!spin_for_turn(&mailbox->turns, spins)) sleep_for_turn(&mailbox->turns);
    openSPIRequest = nullptr;
    forgetTime();
    linkIsBusy = 0;
    errno = callersErrno;
    if (mailbox->breaks) mailbox->breaks = 0, raise(SIGTRAP);
    if (mailbox->over) leave();
}

uint8_t *enqueue(uint8_t kind, const void *body, size_t size) {
    if (mailbox->requestsSize + requestHeaderSize + size > sizeof mailbox->requests) exchange();
    linkIsBusy = 1;
    uint8_t *request = mailbox->requests + mailbox->requestsSize;
    request[0] = kind, request[1] = size >> 8, request[2] = size;
    if (size) memcpy(request + requestHeaderSize, body, size);
    mailbox->requestsSize += requestHeaderSize + size;
    openSPIRequest = nullptr;
    linkIsBusy = 0;
    return request;
}

void send(char kind, uint8_t flag, const void *body, size_t size) {
    sendNews();
    enqueue(kind | flag, body, size);
    if (kind == 'B' || kind == 'I' || kind == 'G' || kind == 'W' || kind == 'T') forgetTime();
    if (kind == 'I' || kind == 'G' || kind == 'W') progressed = 1, endQuiet();
}

}  // namespace

void openLink() {
    void *memory = mmap(nullptr, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, MEMORY_FD, 0);
    if (memory == MAP_FAILED) perror("nmsim: the sketch cannot reach the board"), _exit(1);
    mailbox = static_cast<Mailbox *>(memory);
    inLockstep = setting("NMSIM_LOCKSTEP");
    learnTime();
}

void putNumber(uint8_t *into, uint64_t number, int bytes) {
    for (; bytes-- > 0; number >>= 8) into[bytes] = number;
}

uint64_t getNumber(const uint8_t *from, int bytes) {
    uint64_t number = 0;
    while (bytes-- > 0) number = number << 8 | *from++;
    return number;
}

void post(char kind, const void *body, size_t size) { send(kind, noReply, body, size); }

void ask(char kind, const void *body, size_t size) { send(kind, 0, body, size); }

void tell(Event event, const void *body, size_t size) {
    if (event != Event::news) sendNews();
    enqueue(static_cast<uint8_t>(event) | (event == Event::input ? 0 : noReply), body, size);
}

void postSPI(const uint8_t *bytes, size_t size) {
    sendNews();
    uint8_t *request = enqueue('B' | noReply, bytes, size);
    if (size < UINT8_MAX) openSPIRequest = request;
    forgetTime();
}

bool postAnotherSPIByte(uint8_t next) {
    if (!openSPIRequest || hasNews || openSPIRequest[2] == UINT8_MAX || mailbox->requestsSize == sizeof mailbox->requests) return false;
    linkIsBusy = 1;
    mailbox->requests[mailbox->requestsSize++] = next, openSPIRequest[2]++;
    linkIsBusy = 0;
    return true;
}

int answer(void *body, size_t room) {
    if (repliesTaken == mailbox->repliesSize) flushLink();
    const uint8_t *reply = mailbox->replies + repliesTaken;
    const size_t size = reply[1] << 8 | reply[2];
    if (room) memcpy(body, reply + requestHeaderSize, min(size, room));
    repliesTaken += requestHeaderSize + size;
    return reply[0];
}

void keepInStep() {
    if (inLockstep) flushLink();
}

void flushLink() {
    sendNews();
    exchange();
    learnTime();
}

}  // namespace nmsim
