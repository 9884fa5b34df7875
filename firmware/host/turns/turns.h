/* A guest's side of taking turns with nmsim, in C and C++. Package turns is the other side, and explains it. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

enum { DOORBELL_FD = 3, MEMORY_FD };
enum { GUEST_SIDE, NMSIM_SIDE };

struct turns {
    uint32_t turn, asleep[2];
};

#define HAS_TURN(turns) (__atomic_load_n(&(turns)->turn, __ATOMIC_SEQ_CST) == GUEST_SIDE)

static inline uint64_t wall_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static inline void give_turn(struct turns *turns) {
    __atomic_store_n(&turns->turn, NMSIM_SIDE, __ATOMIC_SEQ_CST);
    if (!__atomic_exchange_n(&turns->asleep[NMSIM_SIDE], 0, __ATOMIC_SEQ_CST)) return;
    while (write(DOORBELL_FD, "", 1) < 0 && errno == EINTR) {}
}

/* Returns whether the turn came in that time. */
static inline int spin_for_turn(struct turns *turns, uint64_t nanoseconds) {
    const int looks_per_clock_read = 100;
    for (const uint64_t began = wall_nanoseconds(); wall_nanoseconds() - began < nanoseconds;) {
        for (int i = 0; i < looks_per_clock_read; i++) {
            if (HAS_TURN(turns)) return 1;
        }
    }
    return 0;
}

/* Ends the process if nmsim has gone. */
static inline void sleep_for_turn(struct turns *turns) {
    for (char rings[64]; !HAS_TURN(turns);) {
        __atomic_store_n(&turns->asleep[GUEST_SIDE], 1, __ATOMIC_SEQ_CST);
        if (HAS_TURN(turns)) return;
        const ssize_t count = read(DOORBELL_FD, rings, sizeof rings);
        if (count == 0 || (count < 0 && errno != EINTR)) _exit(1);
    }
}
