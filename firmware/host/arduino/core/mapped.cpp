// A Curie's registers are memory. Nothing is mapped at their addresses here, so each access faults, and the
// handler carries out the instruction against the chip. That needs no page there, which macOS would not give.
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"
#include "instruction.h"

namespace nmsim {
namespace mapped {
namespace {

const uintptr_t neurons = 0xB0600000, neuronsSize = 0x1000;
const uintptr_t peripherals = 0xB0000000, peripheralsSize = 0x1000000;

#ifdef __ARDUINO_ARC__
const bool onCurie = true;
#else
const bool onCurie = false;
#endif

struct sigaction earlierSegv, earlierBus;
bool hasSanitizer;

[[noreturn]] void refuse(uintptr_t address, const char *why) {
    char text[300];
    snprintf(text, sizeof text, "the sketch accessed memory at 0x%08lX, %s", static_cast<unsigned long>(address), why);
    stop(2, text);
}

void perform(uintptr_t address, const Move &move) {
    uint8_t request[6], word[2] = {};
    for (int i = 0; i < 4; i++) request[i] = address >> (24 - 8 * i);
    if (move.stores) {
        const uint16_t value = move.bytes == 1 ? move.stored() & 0xFF : move.stored();
        request[4] = value >> 8, request[5] = value;
        post('W', request, 6);
        keepInStep();
    } else {
        ask('G', request, 4);
        answer(word, sizeof word);
        move.load(word[0] << 8 | word[1]);
    }
    move.finish();
}

// On a Curie an unsigned index that went below 0 reaches the elements before a pointer, and here it reaches 2^32 elements further on.
// Intel's DrawingInTheAir reads so. A write, or a read under the sanitizer, is left to crash.
bool readWrapped(uintptr_t faultAddress, void *context) {
    Move move(faultAddress);
    if (!onCurie || hasSanitizer || !move.decode(context) || move.stores) return false;
    const uint64_t excess = static_cast<uint64_t>(move.bytes) << 32, meant = move.address - excess;
    const bool isMapped = move.address > excess && msync(reinterpret_cast<void *>(meant - meant % getpagesize()), 1, MS_ASYNC) == 0;
    if (!isMapped) return false;
    static bool remarked;
    if (!remarked) remark("the sketch read an array at an unsigned index below 0, and gets the memory before it, as on the board");
    remarked = true;
    uint64_t value = 0;
    memcpy(&value, reinterpret_cast<const void *>(meant), move.bytes);
    move.load(value);
    move.finish();
    return true;
}

void onFault(int number, siginfo_t *fault, void *context) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(fault->si_addr);
    if (address - peripherals >= peripheralsSize) {
        if (readWrapped(address, context)) return;
        // This is a real crash, which the handler that was there before deals with.
        const struct sigaction &earlier = number == SIGSEGV ? earlierSegv : earlierBus;
        if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(number, fault, context);
        sigaction(number, &earlier, nullptr);
        raise(number);
        return;
    }
    if (address - neurons >= neuronsSize) refuse(address, "where a Curie has peripherals that are not simulated; its neurons are at 0xB0600000");
    if (!onCurie) refuse(address, "where a Curie has its neurons; use --board arduino101");
    Move move(address);
    if (!move.decode(context)) refuse(address, "but only plain loads and stores on x86-64 and arm64 can reach the neurons; is the pointer volatile?");
    sendStackAt(move.instruction, reinterpret_cast<const void *>(move.framePointer));
    perform(address, move);
}

// AddressSanitizer looks up each address in its shadow memory first, and on x86-64 it keeps these addresses' shadow unreadable.
void openShadow() {
    const auto getMapping = reinterpret_cast<void (*)(size_t *, size_t *)>(dlsym(RTLD_DEFAULT, "__asan_get_shadow_mapping"));
    hasSanitizer = getMapping;
    if (!hasSanitizer) return;
    size_t scale, offset;
    getMapping(&scale, &offset);
    void *shadow = reinterpret_cast<void *>((peripherals >> scale) + offset);
    mprotect(shadow, peripheralsSize >> scale, PROT_READ | PROT_WRITE);
}

// This runs after the core's own start, and before the sketch's constructors.
__attribute__((constructor(200))) void catchAccesses() {
    // On a 32-bit host, something else might otherwise be given these addresses.
    if (sizeof(void *) == 4) mmap(reinterpret_cast<void *>(neurons), neuronsSize, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    openShadow();
    struct sigaction action = {};
    action.sa_sigaction = onFault;
    // An interrupt handler of the sketch's may run during one access, and make another.
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlierSegv);
    sigaction(SIGBUS, &action, &earlierBus);
}

}  // namespace
}  // namespace mapped
}  // namespace nmsim
