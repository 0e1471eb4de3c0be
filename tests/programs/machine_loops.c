// The loops of `croupier machine` in plain C, to check its figures against. `machine_loops A B`
// prints a line for each on CPUs A and B: workload, backend, threads or cores, and the median ns a round.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { TRIALS = 11 };
enum way { SPIN, YIELD, FUTEX, CONDVAR, EVENTFD, PIPE, SIGNAL, WAYS };
enum operation { LOAD, STORE, FETCH_ADD, COMPARE_EXCHANGE, FENCE, OPERATIONS };

static const char *const WAY[] = {"spin", "yield", "futex", "condvar", "eventfd", "pipe", "signal"};
static const char *const OPERATION[] = {"load", "store", "fetch-add", "compare-exchange", "fence"};

// The trial in hand.
static int cpus[2], threads, chosen, distance;
static long rounds;
static double (*body)(int side), times[2];
static pthread_t team[2];
static pthread_barrier_t start;

static struct { _Alignas(256) atomic_uint turn; } lines[TRIALS], *line;
static struct { _Alignas(256) atomic_ulong words[32]; } counters;
static struct { _Alignas(256) atomic_int running, is_over; } flags;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int events[2], pipes[2][2];
static sigset_t signals;

static void require(int holds, const char *what) {
    if (!holds) perror(what), exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static void send(int to, unsigned turn) {
    uint64_t one = 1;
    if (chosen == EVENTFD || chosen == PIPE) {
        require(write(chosen == PIPE ? pipes[to][1] : events[to], &one, 8) == 8, "write");
        return;
    }
    if (chosen == CONDVAR) pthread_mutex_lock(&mutex);
    atomic_store_explicit(&line->turn, turn, memory_order_release);
    if (chosen == CONDVAR) pthread_mutex_unlock(&mutex), pthread_cond_signal(&changed);
    if (chosen == FUTEX) syscall(SYS_futex, &line->turn, FUTEX_WAKE_PRIVATE, 1);
    if (chosen == SIGNAL) pthread_kill(team[to], SIGUSR2);
}

static void receive(int side, unsigned turn) {
    uint64_t message;
    int number;
    if (chosen == EVENTFD || chosen == PIPE) {
        require(read(chosen == PIPE ? pipes[side][0] : events[side], &message, 8) == 8, "read");
        return;
    }
    if (chosen == SIGNAL) sigwait(&signals, &number);
    if (chosen == CONDVAR) pthread_mutex_lock(&mutex);
    while (atomic_load_explicit(&line->turn, memory_order_acquire) != turn) {
        if (chosen == SPIN) relax();
        else if (chosen == YIELD) sched_yield();
        else if (chosen == FUTEX) syscall(SYS_futex, &line->turn, FUTEX_WAIT_PRIVATE, turn - 1, NULL);
        else if (chosen == CONDVAR) pthread_cond_wait(&changed, &mutex);
    }
    if (chosen == CONDVAR) pthread_mutex_unlock(&mutex);
}

// Neither the first round nor the last is timed, since in those a thread starts or ends.
static double wake(int side) {
    double begun = 0, ended = 0;
    for (long round = 0; round <= rounds + 1; round++) {
        if (round == 1) begun = now();
        if (round == rounds + 1) ended = now();
        if (side == 0) send(1, 2 * round + 1), receive(0, 2 * round + 2);
        else receive(1, 2 * round + 1), send(0, 2 * round + 2);
    }
    return (ended - begun) / rounds;
}

// The first thread to finish stops the other, which would otherwise run on with no contention.
// It is unrolled, since a load or a store costs less than a turn of the loop.
#define REPEAT(step)                                                                                         \
    for (; done < rounds && !atomic_load_explicit(&flags.is_over, memory_order_relaxed); done += 1024)       \
        _Pragma("GCC unroll 16") for (int i = 0; i < 1024; i++) step

static double operate(int side) {
    atomic_ulong *word = &counters.words[side * distance / 8];
    unsigned long seen = 0;
    long done = 0;
    for (flags.running++; flags.running < threads;) relax();
    double begun = now();
    switch (chosen) {
    case LOAD: REPEAT((void)atomic_load_explicit((volatile atomic_ulong *)word, memory_order_relaxed)); break;
    case STORE: REPEAT(atomic_store_explicit(word, 0, memory_order_relaxed)); break;
    case FETCH_ADD: REPEAT(atomic_fetch_add_explicit(word, 1, memory_order_relaxed)); break;
    case COMPARE_EXCHANGE: REPEAT(seen += atomic_compare_exchange_strong(word, &seen, seen + 1)); break;
    case FENCE: REPEAT(atomic_thread_fence(memory_order_seq_cst)); break;
    }
    double time = now() - begun;
    flags.is_over = 1;
    *word = seen;
    return time / done;
}

static void *work(void *argument) {
    int side = (intptr_t)argument;
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpus[side], &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "sched_setaffinity");
    pthread_barrier_wait(&start);
    times[side] = body(side);
    return NULL;
}

// The time of a round, for an average thread.
static double trial(int index) {
    line = &lines[index];
    line->turn = flags.running = flags.is_over = 0;
    pthread_barrier_init(&start, NULL, threads + 1);
    for (intptr_t side = 0; side < threads; side++) require(!pthread_create(&team[side], NULL, work, (void *)side), "thread");
    pthread_barrier_wait(&start);
    for (int side = 0; side < threads; side++) pthread_join(team[side], NULL);
    pthread_barrier_destroy(&start);
    return body == operate && threads == 2 ? 2 / (1 / times[0] + 1 / times[1]) : times[0];
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const char *workload, const char *backend, int count) {
    // Doubles the rounds until a trial takes 10 ms.
    for (rounds = 2; trial(0) * rounds < 10e6;) rounds *= 2;
    double all[TRIALS];
    for (int index = 0; index < TRIALS; index++) all[index] = trial(index);
    qsort(all, TRIALS, sizeof *all, by_size);
    printf("%s %s %d %f\n", workload, backend, count, all[TRIALS / 2]);
}

int main(int count, char **arguments) {
    if (count != 3) return fputs("usage: machine_loops CPU CPU\n", stderr), 2;
    int first = atoi(arguments[1]), second = atoi(arguments[2]);
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    for (int side = 0; side < 2; side++) require(!pipe(pipes[side]) && (events[side] = eventfd(0, 0)) >= 0, "descriptors");

    body = wake, threads = 2, cpus[0] = first;
    for (int cores = 1; cores <= 2; cores++) {
        cpus[1] = cores == 1 ? first : second;
        for (chosen = 0; chosen < WAYS; chosen++) report("wake", WAY[chosen], cores);
    }
    body = operate;
    for (threads = 1; threads <= 2; threads++)
        for (chosen = 0; chosen < OPERATIONS; chosen++) report("atomic", OPERATION[chosen], threads);
    threads = 2, chosen = FETCH_ADD;
    const char *const distances[] = {"8", "64", "128"};
    for (int index = 0; index < 3; index++) distance = atoi(distances[index]), report("false-sharing", distances[index], 2);
}
