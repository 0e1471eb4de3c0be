/* The least that a correct program can do: block first, then take every signal with sigwait. It is
 * also the yardstick for the table's rate of queued arrivals. With any argument, it prints each one. */
#include <signal.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv) {
    (void)argv;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGRTMIN);
    sigaddset(&set, SIGINT);
    sigprocmask(SIG_BLOCK, &set, NULL);
    fputs("ready\n", stderr);
    for (int signal; sigwait(&set, &signal) == 0 && signal != SIGINT;)
        if (argc > 1) puts("arrival");
    for (struct timespec now = {0}; sigtimedwait(&set, NULL, &now) > 0;)
        if (argc > 1) puts("arrival");
}
