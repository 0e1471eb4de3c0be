/* A classic fault: the handler wants a lock that the code it interrupted holds. SIGINT, left at its
 * default, still ends the process, so only the signals that stay pending give it away. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void reload(int signal) {
    (void)signal;
    pthread_mutex_lock(&lock);
}

int main(void) {
    struct sigaction action = {.sa_handler = reload};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGRTMIN, &action, NULL);
    pthread_mutex_lock(&lock);
    puts("ready");
    fflush(stdout);
    for (;;) pause();
}
