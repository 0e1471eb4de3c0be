/* What POSIX promises of pthread_barrier_*. Each check exits with 0 if it holds, on any C library. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEAM = 4, ROUNDS = 2000, PAGE = 4096 };

static pthread_barrier_t barrier, *pages[ROUNDS];
static atomic_long leaders, arrivals, turns;

static void on_threads(int threads, void *(*work)(void *)) {
    pthread_t team[2 * TEAM];
    for (long i = 0; i < threads; i++) assert(!pthread_create(&team[i], NULL, work, (void *)i));
    for (long i = 0; i < threads; i++) assert(!pthread_join(team[i], NULL));
}

static void wait_at(pthread_barrier_t *at) {
    errno = EDOM;
    int result = pthread_barrier_wait(at);
    assert(errno == EDOM && (result == 0 || result == PTHREAD_BARRIER_SERIAL_THREAD));
    leaders += result != 0;
}

static void *new_page(int sharing) {
    return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
}

static void *lock_step(void *unused) {
    for (long round = 1; round <= ROUNDS; round++) {
        arrivals++;
        wait_at(&barrier);
        assert(arrivals >= round * TEAM);
    }
    return unused;
}

static void rounds(void) {
    leaders = arrivals = 0;
    on_threads(TEAM, lock_step);
    assert(leaders == ROUNDS);
}

static void *unmap_in_turn(void *index) {
    for (long round = 0; round < ROUNDS; round++) {
        wait_at(pages[round]);
        if (round % TEAM == (long)index)
            assert(!pthread_barrier_destroy(pages[round]) && !munmap(pages[round], PAGE));
    }
    return NULL;
}

static void unmap(void) {
    /* A late use of freed memory then goes wrong too. */
    mallopt(M_PERTURB, 0x5a);
    for (int i = 0; i < ROUNDS; i++)
        assert(!pthread_barrier_init(pages[i] = new_page(MAP_PRIVATE), NULL, TEAM));
    on_threads(TEAM, unmap_in_turn);
    assert(leaders == ROUNDS);
}

static void await_child(pid_t child) {
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void shared(void) {
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    /* Its memory held a private barrier before. */
    pthread_barrier_t *between = new_page(MAP_SHARED);
    assert(!pthread_barrier_init(between, NULL, 1) && !pthread_barrier_destroy(between));
    assert(!pthread_barrier_init(between, &attributes, 2));
    pid_t child = fork();
    for (int i = 0; i < ROUNDS; i++) wait_at(between);
    if (!child) _exit(0);
    await_child(child);
    assert(!pthread_barrier_destroy(between));
}

static void zero(void) {
    pthread_barrier_t other;
    errno = EDOM;
    assert(pthread_barrier_init(&other, NULL, 0) == EINVAL && errno == EDOM);
}

static void ignore(int signal) { (void)signal; }

static void *wait_once(void *unused) {
    wait_at(&barrier);
    arrivals++;
    return unused;
}

static void signals(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
    pthread_t waiters[TEAM - 1];
    for (int i = 0; i < TEAM - 1; i++) assert(!pthread_create(&waiters[i], NULL, wait_once, NULL));
    for (int i = 0; i < 300; i++) {
        pthread_kill(waiters[i % (TEAM - 1)], SIGUSR1);
        usleep(100);
    }
    assert(arrivals == 0);
    wait_once(NULL);
    for (int i = 0; i < TEAM - 1; i++) pthread_join(waiters[i], NULL);
    assert(arrivals == TEAM && leaders == 1);
}

static void forks(void) {
    rounds();
    pid_t child = fork();
    rounds();
    if (!child) _exit(0);
    await_child(child);
}

static void million(void) {
    size_t before = 0;
    for (int i = 0; i < 1000000; i++) {
        pthread_barrier_t brief;
        assert(!pthread_barrier_init(&brief, NULL, 1));
        /* Some last long enough to start learning. */
        for (int round = 0; round < (i % 100 ? 1 : 20); round++) wait_at(&brief);
        assert(!pthread_barrier_destroy(&brief));
        if (i == 1000) before = mallinfo2().uordblks;
    }
    assert(mallinfo2().uordblks < before + 100000);
}

/* Each is used and never destroyed, first all at one address and then each at its own. */
static void abandon(void) {
    enum { MANY = 100000 };
    pthread_barrier_t *many = calloc(MANY, sizeof *many);
    for (int stride = 0; stride < 2; stride++) {
        size_t before = mallinfo2().uordblks;
        for (int i = 0; i < MANY; i++) {
            assert(!pthread_barrier_init(&many[i * stride], NULL, 1));
            wait_at(&many[i * stride]);
        }
        assert(mallinfo2().uordblks < before + (stride ? 10000000 : 100000));
    }
    assert(!pthread_barrier_destroy(&barrier) && !pthread_barrier_init(&barrier, NULL, TEAM));
    rounds();
}

/* POSIX leaves this undefined, but languages that move their values do it. */
static void moved(void) {
    pthread_barrier_t first;
    assert(!pthread_barrier_init(&barrier, NULL, 1) && !pthread_barrier_init(&first, NULL, TEAM));
    wait_at(&barrier);
    barrier = first;
    rounds();
}

static void *cancelled_first(void *unused) {
    pthread_cancel(pthread_self());
    return lock_step(unused);
}

static void cancel(void) {
    on_threads(TEAM, cancelled_first);
    assert(leaders == ROUNDS);
}

static void *wait_until_cancelled(void *unused) {
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    arrivals = gettid();
    pthread_barrier_wait(&barrier);
    return unused;
}

static int is_asleep(long thread) {
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", thread);
    FILE *stat = fopen(path, "r");
    assert(stat && fscanf(stat, "%*d %*s %c", &state) == 1 && !fclose(stat));
    return state == 'S';
}

/* POSIX does not promise this, but glibc can unwind a thread out of its wait. */
static void unwind(void) {
    pthread_t waiter;
    void *result;
    assert(!pthread_create(&waiter, NULL, wait_until_cancelled, NULL));
    while (!arrivals || !is_asleep(arrivals)) sched_yield();
    assert(!pthread_cancel(waiter) && !pthread_join(waiter, &result) && result == PTHREAD_CANCELED);
}

static void *take_turns(void *unused) {
    while (turns++ < ROUNDS * TEAM) wait_at(&barrier);
    return unused;
}

static void surplus(void) {
    on_threads(2 * TEAM - 1, take_turns);
    assert(leaders == ROUNDS);
}

int main(int argc, char **argv) {
    struct { const char *name; void (*run)(void); } checks[] = {
        {"rounds", rounds}, {"unmap", unmap},     {"shared", shared}, {"zero", zero},       {"signals", signals},
        {"fork", forks},    {"million", million}, {"cancel", cancel}, {"surplus", surplus}, {"abandon", abandon},
        {"moved", moved}, {"unwind", unwind},
    };
    assert(!pthread_barrier_init(&barrier, NULL, TEAM));
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        if (argc == 1) puts(checks[i].name);
        else if (!strcmp(argv[1], checks[i].name)) return checks[i].run(), 0;
    }
    return argc != 1;
}
