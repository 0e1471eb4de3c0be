/* A classic fault: on SIGINT one player leaves without agreeing with the other, who waits for ever. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdatomic.h>

static pthread_barrier_t barrier;
static atomic_bool stop;

static void *play(void *heeds_stop) {
    while (!(heeds_stop && stop)) pthread_barrier_wait(&barrier);
    return NULL;
}

int main(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGINT);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    fputs("ready\n", stderr);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t quick, slow;
    pthread_create(&quick, NULL, play, &stop);
    pthread_create(&slow, NULL, play, NULL);
    for (int signal; sigwait(&set, &signal) == 0 && signal != SIGINT;) {}
    stop = 1;
    pthread_join(quick, NULL);
    pthread_join(slow, NULL);
}
