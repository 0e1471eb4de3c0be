/* Not a target: `launcher STATE COMMAND...` runs a command in a state that it might inherit. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BROKEN = 99 };

static int is(const char *state, const char *name) { return strcmp(state, name) == 0; }

int main(int argc, char **argv) {
    if (argc < 3) return BROKEN;
    const char *state = argv[1];
    if (setsid() < 0) return BROKEN;
    if (is(state, "foreground") || is(state, "background")) {
        /* A session's leader takes the first terminal that it opens. */
        int master = posix_openpt(O_RDWR | O_NOCTTY);
        if (unlockpt(master) || open(ptsname(master), O_RDWR) < 0) return BROKEN;
    }
    if (is(state, "background")) {
        int status;
        if (fork() > 0) return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : BROKEN;
        if (setpgid(0, 0) || prctl(PR_SET_PDEATHSIG, SIGKILL)) return BROKEN;
    }
    if (is(state, "ignored"))
        for (int number = 1; number <= SIGRTMAX; number++) signal(number, SIG_IGN);
    if (is(state, "blocked")) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
    }
    if (is(state, "no-input")) close(STDIN_FILENO);
    execv(argv[2], argv + 2);
    return BROKEN;
}
