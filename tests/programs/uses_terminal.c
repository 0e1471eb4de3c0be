/* Correct, and needs a terminal: it takes a process group, turns echo off, draws more than a terminal
 * buffers, and puts the settings back when it stops. */
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

int main(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGINT);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (setpgid(0, 0)) return 4;
    FILE *tty = fopen("/dev/tty", "w");
    struct termios saved;
    if (!tty || tcgetattr(fileno(tty), &saved)) return 1;
    struct termios quiet = saved;
    quiet.c_lflag &= ~ECHO;
    if (tcsetattr(fileno(tty), TCSADRAIN, &quiet)) return 2;
    fprintf(tty, "%200000s\n", "drawn");
    fputs("ready\n", stderr);
    for (int signal; sigwait(&set, &signal) == 0 && signal != SIGINT;) {}
    return tcsetattr(fileno(tty), TCSADRAIN, &saved) ? 3 : 0;
}
