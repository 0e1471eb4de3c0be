/* Three threads in lock step, of which the youngest always comes last. It prints whose barrier it has.
 * With an argument the team has one thread, or a barrier of its own, or one shared between processes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 10 };

static pthread_barrier_t barrier;
static atomic_long arrivals;
static long threads = 3;
static int is_own;

static void *work(void *index) {
    for (long round = 1; round <= ROUNDS; round++) {
        if ((long)index == threads - 1) {
            while (arrivals < round * threads - 1) usleep(100);
            usleep(1000);
        }
        arrivals++;
        if (!is_own) pthread_barrier_wait(&barrier);
        while (arrivals < round * threads) sched_yield();
    }
    return NULL;
}

int main(int argc, char **argv) {
    const char *kind = argc > 1 ? argv[1] : "";
    is_own = !strcmp(kind, "own");
    if (!strcmp(kind, "alone")) threads = 1;
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    if (!strcmp(kind, "shared")) pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&barrier, &attributes, threads);

    pthread_t team[3];
    for (long i = 1; i < threads; i++) pthread_create(&team[i], NULL, work, (void *)i);
    work(0);
    for (long i = 1; i < threads; i++) pthread_join(team[i], NULL);

    Dl_info provider = {.dli_fname = ""};
    if (!strcmp(kind, "whose")) dladdr(dlsym(RTLD_DEFAULT, "pthread_barrier_wait"), &provider);
    printf("done%s\n", provider.dli_fname);
}
