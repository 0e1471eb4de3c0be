/* Four threads add up their shares, and the leader of each round adds up the shares.
 *
 * cc sum.c -pthread $(pkg-config --cflags --libs croupier) */
#include <croupier.h>
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 1000 };

static croupier_barrier *barrier;
static long shares[THREADS], total;

static void *work(void *share) {
    for (int round = 1; round <= ROUNDS; round++) {
        *(long *)share = round;
        if (croupier_barrier_wait(barrier) == CROUPIER_LEADER)
            for (int i = 0; i < THREADS; i++) total += shares[i];
        croupier_barrier_wait(barrier);
    }
    return NULL;
}

int main(void) {
    pthread_t workers[THREADS];
    barrier = croupier_barrier_new(THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&workers[i], NULL, work, &shares[i])) return 1;
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i], NULL);
    croupier_barrier_free(barrier);
    printf("%ld\n", total);
}
