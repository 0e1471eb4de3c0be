/* An adaptive thread barrier: it spins, yields or sleeps, as suits the program and the machine.
 *
 * Build with `pkg-config --cflags --libs croupier`. A barrier is for the threads of one process.
 * Signals interrupt no wait, no function is a cancellation point, and only a failed
 * croupier_barrier_new changes errno. If memory runs out, the process aborts. */
#ifndef CROUPIER_H
#define CROUPIER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct croupier_barrier croupier_barrier;

/* What a wait returns. All threads of a round get the same answer, but for the one leader. */
enum {
    CROUPIER_LEADER = 1,
    CROUPIER_FOLLOWER = 0,
    CROUPIER_POISONED = -1, /* by croupier_barrier_poison */
    CROUPIER_TIMED_OUT = -2 /* poisoned by a timeout, of any thread */
};

/* A barrier that releases its callers `threads` at a time. For 0 it returns NULL, with EINVAL. */
croupier_barrier *croupier_barrier_new(unsigned threads);

/* Blocks until all have arrived. What each did before is then visible to all. */
int croupier_barrier_wait(croupier_barrier *barrier);

/* The same, but poisons the barrier if the round is not complete within `nanoseconds`. */
int croupier_barrier_wait_timeout(croupier_barrier *barrier, uint64_t nanoseconds);

/* Fails every wait whose round is not yet complete, and every later one. It cannot be undone. */
void croupier_barrier_poison(croupier_barrier *barrier);

int croupier_barrier_is_poisoned(const croupier_barrier *barrier);

/* Frees it, or does nothing for NULL. A thread may call this as soon as its own wait in the last
 * round has succeeded, even if the others have not yet returned. After a failed wait some threads
 * may not have arrived, so join them first. */
void croupier_barrier_free(croupier_barrier *barrier);

#ifdef __cplusplus
}
#endif

#endif
