/* The corners of croupier.h. It prints whose pthread_barrier_wait it has. */
#define _GNU_SOURCE
#include <assert.h>
#include <croupier.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

enum { BARRIERS = 2000 };

static croupier_barrier *barriers[BARRIERS];

static void *free_in_turn(void *index) {
    for (long i = 0; i < BARRIERS; i++) {
        assert(croupier_barrier_wait_timeout(barriers[i], UINT64_MAX) >= 0);
        if (i % 2 == (long)index) croupier_barrier_free(barriers[i]);
    }
    return NULL;
}

int main(void) {
    mallopt(M_PERTURB, 0x5a);
    assert(!croupier_barrier_new(0) && errno == EINVAL);
    croupier_barrier_free(NULL);

    errno = EDOM;
    croupier_barrier *alone = croupier_barrier_new(1), *pair = croupier_barrier_new(2);
    assert(croupier_barrier_wait(alone) == CROUPIER_LEADER && !croupier_barrier_is_poisoned(alone));
    croupier_barrier_poison(alone);
    assert(croupier_barrier_wait(alone) == CROUPIER_POISONED && croupier_barrier_is_poisoned(alone));
    assert(croupier_barrier_wait_timeout(pair, 1000000) == CROUPIER_TIMED_OUT);
    assert(croupier_barrier_wait(pair) == CROUPIER_TIMED_OUT);
    croupier_barrier_free(alone);
    croupier_barrier_free(pair);
    assert(errno == EDOM);

    /* These are still libm's. */
    volatile double negative = -1, zero = 0;
    errno = 0;
    assert(isnan(sqrt(negative)) && errno == EDOM);
    errno = 0;
    assert(isnan(fmod(negative, zero)) && errno == EDOM);

    pthread_t other;
    for (int i = 0; i < BARRIERS; i++) barriers[i] = croupier_barrier_new(2);
    assert(!pthread_create(&other, NULL, free_in_turn, (void *)1));
    free_in_turn(0);
    pthread_join(other, NULL);

    Dl_info provider;
    assert(dladdr(dlsym(RTLD_DEFAULT, "pthread_barrier_wait"), &provider));
    puts(provider.dli_fname);
}
