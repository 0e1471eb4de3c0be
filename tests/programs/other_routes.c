/* One barrier, reached both by its usual name and by a route that no preload can stand in:
 *   other_routes deepbind|dlmopen|dlsym|dlvsym
 * It exits with 0 if the barrier behaves as one. Built with -DPLUGIN, it is the ./plugin.so that it opens. */
#define _GNU_SOURCE
#include <pthread.h>

struct route {
    int (*init)(pthread_barrier_t *, const pthread_barrierattr_t *, unsigned);
    int (*wait)(pthread_barrier_t *);
    int (*destroy)(pthread_barrier_t *);
};

const struct route usual = {pthread_barrier_init, pthread_barrier_wait, pthread_barrier_destroy};

#ifndef PLUGIN
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEAM = 4, ROUNDS = 200 };

static struct route other;
static pthread_barrier_t barrier;
static atomic_long arrivals, leaders;
/* Of the `team`, so many `strays` take the other route, from the round `stray_from` on. */
static long team, strays, stray_from;

static void *lock_step(void *index) {
    for (long round = 0; round < ROUNDS; round++) {
        const struct route *route = (long)index < strays && round >= stray_from ? &other : &usual;
        /* The rest go first, so that they have to be fetched. */
        while (route == &other && round == stray_from && arrivals < (round + 1) * team - strays) usleep(1000);
        arrivals++;
        errno = EDOM;
        leaders += route->wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
        assert(errno == EDOM && arrivals >= (round + 1) * team);
    }
    return NULL;
}

static void play(const struct route *maker, long threads, long straying, long from) {
    pthread_t ids[TEAM];
    team = threads, strays = straying, stray_from = from, arrivals = leaders = 0;
    assert(!maker->init(&barrier, NULL, team));
    for (long i = 1; i < team; i++) assert(!pthread_create(&ids[i], NULL, lock_step, (void *)i));
    lock_step(0);
    for (long i = 1; i < team; i++) assert(!pthread_join(ids[i], NULL));
    assert(leaders == ROUNDS);
}

static void ignore(int signal) { (void)signal; }

static void *interrupted(void *index) {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    return lock_step(index);
}

/* The one waiter that has to be fetched never sleeps for long. */
static void play_under_signals(void) {
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarms, NULL);
    signal(SIGALRM, ignore);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    pthread_t id;
    team = 2, strays = 1;
    assert(!usual.init(&barrier, NULL, team) && !pthread_create(&id, NULL, interrupted, (void *)1));
    lock_step(0);
    assert(!pthread_join(id, NULL) && leaders == ROUNDS);
}

static void check(int which) {
    switch (which) {
    case 0: play(&usual, TEAM, TEAM, 0); break;
    case 1: play(&usual, TEAM, TEAM / 2, 0); break;
    case 2: play(&usual, TEAM, 1, ROUNDS / 2); break;
    case 3: play(&other, TEAM, TEAM / 2, 0); break;
    case 4: play_under_signals(); break;
    default:
        /* The memory is used again, for another count. */
        play(&usual, TEAM, 0, 0);
        assert(!other.destroy(&barrier));
        play(&other, 2, 0, 0);
        assert(!usual.destroy(&barrier));
        play(&usual, 3, 0, 0);
    }
    assert(!(which % 2 ? usual : other).destroy(&barrier));
}

static void *in_libc(const char *how, const char *name) {
    void *libc = dlopen("libc.so.6", RTLD_NOW), *found = NULL;
    if (!strcmp(how, "dlsym")) return dlsym(libc, name);
    const char *versions[] = {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.34"};
    for (int i = 0; i < 3 && !found; i++) found = dlvsym(libc, name, versions[i]);
    return found;
}

static struct route find(const char *how) {
    if (!strcmp(how, "deepbind")) return *(struct route *)dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND), "usual");
    if (!strcmp(how, "dlmopen")) return *(struct route *)dlsym(dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW), "usual");
    return (struct route){in_libc(how, "pthread_barrier_init"), in_libc(how, "pthread_barrier_wait"),
                          in_libc(how, "pthread_barrier_destroy")};
}

int main(int argc, char **argv) {
    assert(argc == 2);
    other = find(argv[1]);
    /* Each check has a process of its own, which has never taken the other route. */
    for (int which = 0; which < 6; which++)
        if (!fork()) {
            /* A hang must not outlive the test. */
            timer_t watchdog;
            timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &watchdog);
            timer_settime(watchdog, 0, &(struct itimerspec){.it_value = {60, 0}}, NULL);
            check(which);
            _exit(0);
        }
    for (int status; wait(&status) > 0;) assert(status == 0);
}
#endif
