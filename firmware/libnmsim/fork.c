/* Go's runtime does not survive a fork. So a child sends each call over a socket to
 * its parent, where a thread of the library performs it: see fork.go. */
#include "_cgo_export.h"

int nmsim_forked, nmsim_used;

#ifdef _WIN32
int64_t nmsim_ask_parent(const nmsim_call *call) { return NMSIM_INTERNAL; }
#else
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHILD_END, PARENT_END };

static _Thread_local int next_socket[2];
static int to_parent = -1;
static const char *why_no_parent;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void) {
    const int saved = errno;
    next_socket[CHILD_END] = next_socket[PARENT_END] = -1;
    if (!nmsim_forked) nmsim_expect_child(&next_socket[CHILD_END], &next_socket[PARENT_END]);
    errno = saved;
}

static void in_parent(void) {
    if (next_socket[CHILD_END] >= 0) close(next_socket[CHILD_END]);
}

static void in_child(void) {
    if (next_socket[PARENT_END] >= 0) close(next_socket[PARENT_END]);
    why_no_parent = nmsim_forked ? "its parent was forked too" : "no socket to its parent could be made";
    to_parent = next_socket[CHILD_END];
    nmsim_forked = 1, nmsim_used = 0;
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }

static void give_up(const char *why) {
    fprintf(stderr, "nmsim: this forked process cannot use the library, since %s\n", why);
    fflush(NULL);
    _Exit(1);
}

static void move(int sending, void *bytes, size_t size) {
    for (char *next = bytes; size > 0;) {
        const ssize_t count = sending ? send(to_parent, next, size, MSG_NOSIGNAL) : recv(to_parent, next, size, 0);
        if (count > 0) next += count, size -= count;
        else if (count == 0 || errno != EINTR) give_up("its parent has ended, or the socket to it was closed");
    }
}

static char *receive_text(size_t size) {
    char *text = malloc(size + 1);
    if (!text) give_up("it is out of memory");
    move(0, text, size);
    return text;
}

int64_t nmsim_ask_parent(const nmsim_call *call) {
    nmsim_answer answer;
    if (to_parent < 0) give_up(why_no_parent);
    pthread_mutex_lock(&turn);
    nmsim_used = 1;
    move(1, (void *)call, sizeof *call);
    if (call->in && call->in_size <= MAX_BYTES) move(1, (void *)call->in, call->in_size);
    move(0, &answer, sizeof answer);
    move(0, call->out, answer.out_size);
    char *error = receive_text(answer.error_size), *printed = receive_text(answer.printed_size);
    pthread_mutex_unlock(&turn);

    if (answer.sets_error) nmsim_set_error(error, answer.error_size);
    fwrite(printed, 1, answer.printed_size, stderr);
    free(error), free(printed);
    return answer.result;
}
#endif
