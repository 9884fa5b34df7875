// Decodes the load or store that faulted. Unoptimised, GCC and Clang use only these forms for a volatile integer.
// Sketches do not include it.
#pragma once

#include <stdint.h>
#include <string.h>
#include <sys/ucontext.h>

namespace nmsim {

// A Move is an instruction that copies between memory and a register, or stores a constant.
struct Move {
    bool stores = false, isBadCall = false;
    int bytes = 0;  // in memory
    uintptr_t address;
    // These say where the sketch is. After a call of a bad address, the instruction is that call.
    uintptr_t instruction = 0, framePointer = 0;

    explicit Move(uintptr_t faultAddress) : address(faultAddress) {}

    // decode reports whether the instruction at a signal's context is such a one.
    bool decode(void *signalContext);
    uint64_t stored() const { return target ? *target : constant; }
    void finish() const { *counter += length; }

    void load(uint64_t value) const {
        const int unused = 64 - 8 * bytes;
        value = signExtends ? static_cast<int64_t>(value << unused) >> unused : value << unused >> unused;
        // Writing 32 bits clears the rest of a register, and writing fewer keeps it.
        const uint64_t written = ~0ULL >> (64 - 8 * targetBytes);
        if (target) *target = (value & written) | (targetBytes < 4 ? *target & ~written : 0);
    }

private:
    uint64_t *counter = nullptr, *target = nullptr, constant = 0;
    int length = 0, targetBytes = 0;
    bool signExtends = false;
};

#if defined(__x86_64__) && (defined(__linux__) || defined(__APPLE__))

inline bool Move::decode(void *signalContext) {
    // The registers' places in the saved state, in the order in which instructions number them.
#ifdef __APPLE__
    uint64_t *state = reinterpret_cast<uint64_t *>(&static_cast<ucontext_t *>(signalContext)->uc_mcontext->__ss);
    const int places[] = {0, 2, 3, 1, 7, 6, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15};
    counter = state + 16;
#else
    uint64_t *state = reinterpret_cast<uint64_t *>(static_cast<ucontext_t *>(signalContext)->uc_mcontext.gregs);
    const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                          REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    counter = state + REG_RIP;
#endif
    instruction = *counter, framePointer = state[places[5]];
    if (*counter == address) return instruction = *reinterpret_cast<uint64_t *>(state[places[4]]) - 1, isBadCall = true, false;
    const uint8_t *code = reinterpret_cast<const uint8_t *>(*counter);
    const bool sixteenBits = code[0] == 0x66;
    length = sixteenBits;
    const int rex = (code[length] & 0xF0) == 0x40 ? code[length++] : 0;
    int opcode = code[length++];
    if (opcode == 0x0F) opcode = 0x0F00 | code[length++];
    bytes = targetBytes = rex & 8 ? 8 : sixteenBits ? 2 : 4;
    switch (opcode) {
    case 0x88: case 0x89: case 0x8A: case 0x8B:  // MOV with a register
    case 0xA0: case 0xA1: case 0xA2: case 0xA3:  // MOV with RAX and a 64-bit address
    case 0xC6: case 0xC7:                        // MOV of a constant
        stores = opcode < 0xA0 ? !(opcode & 2) : opcode & 2;
        if (!(opcode & 1)) bytes = targetBytes = 1;
        break;
    case 0x0FB6: case 0x0FB7: case 0x0FBE: case 0x0FBF:  // MOVZX and MOVSX
        bytes = 1 + (opcode & 1), signExtends = opcode & 8;
        break;
    case 0x63:  // MOVSXD
        bytes = 4, signExtends = true;
        break;
    default:
        return false;
    }
    if (opcode >> 4 == 0xA) {
        target = state + places[0], length += 8;
        return true;
    }
    const int modRM = code[length++], mode = modRM >> 6, number = (modRM >> 3 & 7) | (rex & 4) << 1;
    const int base = (modRM & 7) == 4 ? code[length++] & 7 : modRM & 7;
    // A fault beyond the address space comes with no address. Unoptimised code indexes with at most a base and a scaled index.
    if (!address && mode == 0 && base != 5) {
        const int scaledIndex = (modRM & 7) == 4 ? code[length - 1] : 4 << 3, index = (scaledIndex >> 3 & 7) | (rex & 2) << 2;
        address = state[places[base | (rex & 1) << 3]] + (index == 4 ? 0 : state[places[index]] << (scaledIndex >> 6));
    }
    length += mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    if (opcode >> 4 == 0xC) {
        const int constantBytes = bytes < 4 ? bytes : 4;
        memcpy(&constant, code + length, constantBytes);
        length += constantBytes;
        return true;
    }
    target = state + places[number];
    const bool highByte = targetBytes == 1 && !rex && number >= 4;
    return !highByte;
}

#elif defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__))

inline bool Move::decode(void *signalContext) {
    // Both systems keep X0 to X30, SP and PC in a row.
#ifdef __APPLE__
    uint64_t *state = reinterpret_cast<uint64_t *>(&static_cast<ucontext_t *>(signalContext)->uc_mcontext->__ss);
#else
    uint64_t *state = reinterpret_cast<uint64_t *>(static_cast<ucontext_t *>(signalContext)->uc_mcontext.regs);
#endif
    counter = state + 32, length = 4;
    instruction = *counter, framePointer = state[29];
    if (*counter == address) return instruction = state[30] - 1, isBadCall = true, false;
    const uint32_t code = *reinterpret_cast<const uint32_t *>(*counter);
    const int operation = code >> 22 & 3, number = code & 31, zeroRegister = 31;
    bytes = 1 << (code >> 30), stores = operation == 0, signExtends = operation >= 2;
    targetBytes = bytes == 8 || operation == 2 ? 8 : 4;
    target = number == zeroRegister ? nullptr : state + number;
    // These are LDR and STR of an integer with a scaled, an unscaled and a register offset.
    return (code & 0x3F000000) == 0x39000000 || (code & 0x3F200C00) == 0x38000000 || (code & 0x3F200C00) == 0x38200800;
}

#else

inline bool Move::decode(void *) { return false; }

#endif

}  // namespace nmsim
