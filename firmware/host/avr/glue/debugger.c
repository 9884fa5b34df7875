// These functions replace the C library's for simavr's debugger, which is their only caller.
// Only Linux lets a program do that to a shared library, so nmsim offers --gdb only there.
#ifdef __linux__
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "glue.h"

// simavr would listen on every interface. It gets nmsim's socket, which is bound to loopback.
int bind(int fd, const struct sockaddr *address, socklen_t size) { return dup2(DEBUGGER_FD, fd) < 0 ? -1 : 0; }

// simavr asks before every instruction, and keeps a core busy while the CPU is stopped.
int select(int count, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout) {
    static unsigned calls;
    const int stopped = avr->state == cpu_Stopped;
    if (!stopped && ++calls % 4096) return 0;
    const int ready = pselect(count, readable, writable, failed, &(struct timespec){.tv_nsec = stopped ? 50000000 : 0}, 0);
    if (stopped) await(PAUSED, 0, 0);
    return ready < 0 ? 0 : ready;
}
#endif
