/* handlers WORD... catches SIGUSR1 and SIGRTMIN, and is sound unless a word makes its handler stick.
 *   nodefer, altstack   the handler's flags
 *   deadlock, spin      it never returns
 *   once                only its first call sticks
 *   slow                it sleeps for a while
 *   threads             other threads can take the signal too
 *   starting            until the first signal, every thread blocks all of them, as one that has not yet run does
 *   busy                the main thread never sleeps
 *   retire              the main thread blocks the signal for good, after taking one
 *   descend             after each signal, the main thread waits deeper in its stack than before */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int calls;
static int deadlock, spin, once, slow, starting;

static void handle(int signal) {
    (void)signal;
    if (calls++ > 0 && once) return;
    if (deadlock) pthread_mutex_lock(&lock);
    while (spin) (void)atomic_load(&calls);
    for (struct timespec left = {.tv_nsec = 20000000}; slow && nanosleep(&left, &left) != 0;) {}
}

/* The C library's own call would leave out the signals that it keeps for itself. */
static void set_mask(unsigned long long mask) { syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask); }

static void *idle(void *unused) {
    if (starting) {
        set_mask(-1);
        for (sigset_t pending; !calls && !(sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1));) usleep(100);
        set_mask(0);
    }
    for (;;) pause();
    return unused;
}

static void descend(int level) {
    volatile char room[1024 + 2048 * (level % 4)];
    room[0] = (char)pause();
    descend(level + 1);
    room[0]++;
}

static int has(char **words, const char *word) {
    while (*++words)
        if (strcmp(*words, word) == 0) return 1;
    return 0;
}

int main(int argc, char **argv) {
    static char other_stack[4 << 20];
    struct sigaction action = {.sa_handler = handle};
    pthread_t thread;
    (void)argc;
    deadlock = has(argv, "deadlock"), spin = has(argv, "spin"), once = has(argv, "once"), slow = has(argv, "slow");
    action.sa_flags = SA_NODEFER * has(argv, "nodefer") | SA_ONSTACK * has(argv, "altstack");
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGRTMIN, &action, NULL);
    pthread_mutex_lock(&lock);
    if ((starting = has(argv, "starting"))) set_mask(-1);
    for (int n = 0; has(argv, "threads") && n < 3; n++) pthread_create(&thread, NULL, idle, NULL);
    puts("ready");
    fflush(stdout);
    while (has(argv, "busy")) (void)atomic_load(&calls);
    if (has(argv, "descend")) descend(0);
    if (has(argv, "retire")) {
        pause();
        sigaddset(&action.sa_mask, SIGUSR1);
        pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    }
    idle(NULL);
}
