// Call stacks for findings. Each goes to nmsim ahead of the request that it belongs to, as offsets into the program.
#include <dlfcn.h>
#include <unwind.h>

#include "host.h"

extern char **environ;

namespace nmsim {

bool spiStackIsSent;

namespace {

const size_t deepestStack = 32;
// The core and the C library lie further from the program than this, and are left out.
const uintptr_t largestProgram = 1 << 28;
const uintptr_t largestStack = 1 << 30;

// programBase stays 0 if no stacks are wanted.
uintptr_t programBase, stackTop;

// Each cache line that goes to nmsim costs as much as a whole frame. So a stack is sent once, with a slot to keep it in, and then only the slot.
struct Stack {
    uint32_t slot, sites[deepestStack];
};
const size_t slotCount = 4096;
uint64_t slotHashes[slotCount];
size_t slotsUsed;

void sendSites(Stack &stack, const uint32_t *end, uint64_t hash) {
    uint16_t slot = (hash >> 32) % slotCount;
    while (slotHashes[slot] != hash && slotHashes[slot] != 0) slot = (slot + 1) % slotCount;
    spiStackIsSent = false;
    if (slotHashes[slot] == hash) return tell(Event::stack, &slot, sizeof slot);
    if (++slotsUsed > slotCount / 2) slotsUsed = 1, memset(slotHashes, 0, sizeof slotHashes);
    slotHashes[slot] = hash, stack.slot = slot;
    tell(Event::newStack, &stack, (1 + end - stack.sites) * sizeof *end);
}

const uint64_t hashFactor = 0x9E3779B97F4A7C15;

struct Unwinding {
    Stack stack;
    uint32_t *end = stack.sites;
    uint64_t hash = hashFactor;
};

_Unwind_Reason_Code addSite(_Unwind_Context *context, void *state) {
    Unwinding &u = *static_cast<Unwinding *>(state);
    int isExact;
    const uintptr_t address = _Unwind_GetIPInfo(context, &isExact), site = address - !isExact - programBase;
    const bool recurses = u.end > u.stack.sites && site == u.end[-1];
    if (site < largestProgram && !recurses) *u.end++ = site, u.hash = (u.hash ^ site) * hashFactor;
    return u.end < u.stack.sites + deepestStack ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

void startStacks() {
    Dl_info program;
    stackTop = reinterpret_cast<uintptr_t>(environ);
    if (setting("NMSIM_LINES") && dladdr(reinterpret_cast<void *>(setup), &program)) programBase = reinterpret_cast<uintptr_t>(program.dli_fbase);
}

void sendStackAt(uintptr_t instruction, const void *framePointer) {
    if (!programBase) return;
    Stack stack;
    uint32_t *end = stack.sites;
    uint64_t hash = hashFactor;
    uintptr_t site = instruction - programBase, lowest = stackTop - largestStack;
    for (uintptr_t frame = reinterpret_cast<uintptr_t>(framePointer); end < stack.sites + deepestStack;) {
        if (site < largestProgram) *end++ = site, hash = (hash ^ site) * hashFactor;
        // The C library keeps no frame pointer, so beyond it there may be any value.
        if (frame <= lowest || frame >= stackTop || frame % sizeof frame) break;
        lowest = frame;
        site = reinterpret_cast<const uintptr_t *>(lowest)[1] - 1 - programBase, frame = reinterpret_cast<const uintptr_t *>(lowest)[0];
    }
    sendSites(stack, end, hash);
}

void sendStackFromSignal() {
    if (!programBase) return;
    Unwinding u;
    _Unwind_Backtrace(addSite, &u);
    sendSites(u.stack, u.end, u.hash);
}

}  // namespace nmsim
