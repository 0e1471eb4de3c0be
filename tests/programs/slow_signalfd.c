/* Correct but slow: a second thread reads signals from a signalfd and spends 10 ms on each, while
 * the main thread has exited. SIGINT would overtake the queue, and it does not look back. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int fd;

static void *serve(void *unused) {
    struct signalfd_siginfo info;
    while (read(fd, &info, sizeof info) > 0 && info.ssi_signo != SIGINT) {
        usleep(10000);
        puts("arrival");
    }
    exit(0);
    return unused;
}

int main(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGRTMIN + 1);
    sigaddset(&set, SIGINT);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    fd = signalfd(-1, &set, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    fputs("ready\n", stderr);
    pthread_exit(NULL);
}
