// planted CAUSE has one cause of slowness planted in it. Work is counted in CPU time, so that any machine will do.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pthread_barrier_t barriers[2];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_taken = PTHREAD_COND_INITIALIZER;
static atomic_int done;
static long threads, turn;

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void work(double ms) {
    static _Thread_local volatile unsigned long state;
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        for (int i = 0; i < 5000; i++) state = state * 6364136223846793005ul + 1;
}

static void (*job)(long);

static void *start(void *index) {
    char name[16];
    snprintf(name, sizeof name, "worker-%d", (int)(long)index % 1000);
    pthread_setname_np(pthread_self(), name);
    job((long)index);
    return NULL;
}

static void team(long count, void (*each)(long)) {
    pthread_t ids[count];
    threads = count, job = each;
    for (int i = 0; i < 2; i++) pthread_barrier_init(&barriers[i], NULL, count);
    for (long i = 0; i < count; i++) pthread_create(&ids[i], NULL, start, (void *)i);
    for (long i = 0; i < count; i++) pthread_join(ids[i], NULL);
}

static long cores(void) {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
}

static void even(long index) { work(100); }
static void brief(long index) { work(0.3); }
static void shared(long index) { work(120.0 / threads); }

static void in_steps(long index) {
    for (int step = 0; step < 10; step++) {
        work(5);
        for (int i = 0; i < 2; i++) pthread_barrier_wait(&barriers[i]);
    }
}

static void one_slow(long index) {
    for (int step = 0; step < 10; step++) {
        work(index == 1 ? 30 : 1);
        pthread_barrier_wait(&barriers[0]);
    }
}

static void in_turn(long index) {
    pthread_mutex_lock(&lock);
    for (int step = 0; step < 3; step++, turn++, pthread_cond_broadcast(&turn_taken)) {
        while (turn % threads != index) pthread_cond_wait(&turn_taken, &lock);
        work(30);
    }
    pthread_mutex_unlock(&lock);
}

static void spins(long index) {
    if (index == 0) work(400), done = 1;
    while (!done) continue;
}

static void yields(long index) {
    // Asleep, so that the yields cannot all go to this thread.
    if (index == 0) usleep(500000), done = 1;
    while (!done) sched_yield();
}

static void reads_slowly(void) {
    int ends[2];
    char byte;
    if (pipe(ends)) exit(1);
    if (!fork()) usleep(300000), _exit(0);
    close(ends[1]);
    if (read(ends[0], &byte, 1)) exit(1);
    wait(NULL);
}

int main(int argc, char **argv) {
    const char *cause = argv[1], *pool = getenv("OMP_NUM_THREADS");
    if (!strcmp(cause, "one")) work(150);
    else if (!strcmp(cause, "moment")) work(10);
    else if (!strcmp(cause, "even")) team(2, even);
    else if (!strcmp(cause, "crowded")) team(4 * cores(), in_steps);
    else if (!strcmp(cause, "serial")) work(300), team(2, even);
    else if (!strcmp(cause, "straggler")) team(3, one_slow);
    else if (!strcmp(cause, "turns")) team(4, in_turn);
    else if (!strcmp(cause, "spins")) team(2, spins);
    else if (!strcmp(cause, "yields")) team(2, yields);
    else if (!strcmp(cause, "io")) reads_slowly();
    else if (!strcmp(cause, "brief")) for (int i = 0; i < 1000; i++) team(1, brief);
    else if (!strcmp(cause, "pool")) team(pool ? atol(pool) : 6, shared);
    else return 2;
    // As the last digits of a floating-point sum would, this follows the number of threads.
    printf("sum %ld\n", argc > 2 ? threads : 42);
}
