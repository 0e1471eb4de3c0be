/* A classic fault: the mask is set after a thread has started, so that thread takes SIGUSR1's default
 * action, which ends the process. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void *idle(void *unused) {
    for (;;) pause();
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGINT);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    fputs("ready\n", stderr);
    /* Only inside sigwait can this thread take a signal, so a storm is sure to find the other. */
    for (int signal; sigwait(&set, &signal) == 0 && signal != SIGINT;) usleep(100000);
}
