// On one core, beside a busy process of its own, it yields until a yield has slept. With an argument, two
// real-time threads then take turns by yielding, and it prints the most yields that a turn took.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static atomic_int turn, players, most;

static long sleeps(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void *play(void *unused) {
    int own = players++;
    while (turn < 100) {
        int yields = 0;
        for (; turn % 2 != own && turn < 100; yields++) sched_yield();
        if (turn > 2 && yields > most) most = yields;
        turn++;
    }
    return NULL;
}

int main(int argc, char **argv) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pid_t parent = getpid(), busy = fork();
    if (busy < 0) return 1;
    if (!busy) {
        while (getppid() == parent) continue;
        return 0;
    }
    for (long before = sleeps(); sleeps() < before + 10;) {
        errno = EDOM;
        for (int i = 0; i < 100; i++)
            if (sched_yield() || errno != EDOM) return 1;
    }
    if (argc > 1) {
        pthread_t other;
        if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){1})) return 1;
        // Until the guard asks for this thread's policy again.
        usleep(2000);
        pthread_create(&other, NULL, play, NULL);
        play(NULL);
        pthread_join(other, NULL);
        printf("%d\n", most);
    }
    return kill(busy, SIGKILL);
}
