// An AVR does not trap on division by zero, and sketches that scale a sensor's range rely on that. An
// x86 does, so a handler gives the division the AVR's result. An ARM has no trap, and gives 0.
#if defined(__x86_64__) && (defined(__linux__) || defined(__APPLE__))
#include <signal.h>
#include <sys/ucontext.h>

#include "host.h"

namespace nmsim {
namespace division {
namespace {

struct sigaction earlierHandler;

// divide carries out a DIV or IDIV whose divisor is 0, and reports whether that is the instruction.
bool divide(uint64_t &counter, uint64_t &rax, uint64_t &rdx) {
    const uint8_t *code = reinterpret_cast<const uint8_t *>(counter);
    const bool sixteenBits = code[0] == 0x66;
    int length = sixteenBits;
    const int rex = (code[length] & 0xF0) == 0x40 ? code[length++] : 0;
    const int opcode = code[length++], modRM = code[length++], mode = modRM >> 6, operation = modRM >> 3 & 7;
    if ((opcode != 0xF6 && opcode != 0xF7) || operation < 6) return false;
    if (mode != 3) {
        const int base = (modRM & 7) == 4 ? code[length++] & 7 : modRM & 7;
        length += mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    }
    const int bits = opcode == 0xF6 ? 8 : rex & 8 ? 64 : sixteenBits ? 16 : 32;
    const uint64_t ones = ~0ULL >> (64 - bits), sign = 1ULL << (bits - 1), dividend = rax & ones;
    const bool negative = operation == 7 && (dividend & sign);
    if (negative && dividend == sign) return false;  // The divisor may be -1, and the trap an overflow.
    // The quotient's magnitude is all ones, and the remainder is the dividend.
    const uint64_t quotient = negative ? 1 : ones;
    if (bits == 8) rax = dividend << 8 | quotient;
    else rax = quotient, rdx = dividend;
    counter += length;
    return true;
}

void onTrap(int number, siginfo_t *, void *context) {
    static bool remarked;
    mcontext_t &machine = static_cast<ucontext_t *>(context)->uc_mcontext;
#ifdef __APPLE__
    const bool divided = divide(machine->__ss.__rip, machine->__ss.__rax, machine->__ss.__rdx);
#else
    uint64_t *state = reinterpret_cast<uint64_t *>(machine.gregs);
    const bool divided = divide(state[REG_RIP], state[REG_RAX], state[REG_RDX]);
#endif
    if (!divided) sigaction(number, &earlierHandler, nullptr), raise(number);
    else if (!remarked) remarked = true, remark("the sketch divided by zero, and goes on as an AVR does");
}

__attribute__((constructor(200))) void catchTraps() {
    struct sigaction action = {};
    action.sa_sigaction = onTrap, action.sa_flags = SA_SIGINFO;
    sigaction(SIGFPE, &action, &earlierHandler);
}

}  // namespace
}  // namespace division
}  // namespace nmsim
#endif
