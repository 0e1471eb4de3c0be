/* Threads pass plain data to each other across barriers, which a sanitizer must find correct. With the
 * argument `race` or `overflow` it has that fault. With -DCROUPIER the barrier is croupier.h's. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef CROUPIER
#include <croupier.h>
typedef croupier_barrier *barrier;
#define MAKE(b) (b = croupier_barrier_new(TEAM))
#define WAIT(b) croupier_barrier_wait(b)
#define END(b) croupier_barrier_free(b)
#else
typedef pthread_barrier_t barrier;
#define MAKE(b) pthread_barrier_init(&b, NULL, TEAM)
#define WAIT(b) pthread_barrier_wait(&b)
#define END(b) pthread_barrier_destroy(&b)
#endif

enum { TEAM = 3, BARRIERS = 30 };

static barrier barriers[BARRIERS];
static volatile long *cells, contested;
static const char *fault;

static void *work(void *index) {
    long own = (long)index, step = 0;
    /* Each lasts a round longer, so that one of them ends just as it begins to learn. */
    for (int i = 0; i < BARRIERS; i++) {
        for (int round = 0; round <= i; round++, step++) {
            cells[step % 2 * TEAM + own] = step;
            WAIT(barriers[i]);
            if (cells[step % 2 * TEAM + (own + 1) % TEAM] != step) abort();
        }
#ifdef CROUPIER
        if (i % TEAM == own) END(barriers[i]);
#endif
    }
    if (!strcmp(fault, "race")) contested = own;
    return NULL;
}

#ifdef CROUPIER
static void *give_up(void *poisoned) {
    contested = 1;
    croupier_barrier_poison(poisoned);
    return NULL;
}

static void learn_of_poison(int by_waiting) {
    pthread_t other;
    barrier poisoned = croupier_barrier_new(2);
    pthread_create(&other, NULL, give_up, poisoned);
    while (by_waiting ? WAIT(poisoned) >= 0 : !croupier_barrier_is_poisoned(poisoned)) continue;
    contested = 0;
    pthread_join(other, NULL);
    END(poisoned);
}
#endif

#ifdef OWN_OPTIONS
const char *__asan_default_options(void) { return "exitcode=42"; }
#endif

int main(int argc, char **argv) {
    fault = argc > 1 ? argv[1] : "";
    cells = malloc((2 * TEAM - !strcmp(fault, "overflow")) * sizeof *cells);
    pthread_t team[TEAM];
    for (int i = 0; i < BARRIERS; i++) MAKE(barriers[i]);
    for (long i = 0; i < TEAM; i++) pthread_create(&team[i], NULL, work, (void *)i);
    for (long i = 0; i < TEAM; i++) pthread_join(team[i], NULL);
    free((void *)cells);
#ifdef CROUPIER
    learn_of_poison(0);
    learn_of_poison(1);
#else
    /* The rest are abandoned, which is no leak. */
    END(barriers[0]);
    memset(barriers, 0, sizeof barriers);
#endif
}
