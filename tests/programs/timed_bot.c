/* timed_bot HABIT [MS] always passes. Its first answer is prompt, and HABIT says how it spends the rest.
 * It runs on the first core that it may use, so that such bots get in each other's way on any machine. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define IS(name) (strcmp(argv[1], name) == 0)

static long ms;

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void *think(void *unused) {
    for (double end = cpu_ms() + ms; cpu_ms() < end;) {}
    return unused;
}

static void *spin(void *unused) {
    for (;;) cpu_ms();
    return unused;
}

int main(int argc, char **argv) {
    cpu_set_t cores;
    int core = 0;
    sched_getaffinity(0, sizeof cores, &cores);
    while (!CPU_ISSET(core, &cores)) core++;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);

    pthread_t thread;
    char *line = NULL;
    size_t size = 0;
    ms = argc > 2 ? atol(argv[2]) : 0;
    for (int n = 0; IS("hog") && n < 4; n++) pthread_create(&thread, NULL, spin, NULL);
    for (int lines = 0; getline(&line, &size, stdin) > 0; lines++) {
        if (lines > 0) {
            if (IS("think")) think(NULL);
            if (IS("thread")) pthread_create(&thread, NULL, think, NULL), pthread_join(thread, NULL);
            for (int n = 0; IS("helpers") && n < 10; n++) {
                if (fork() == 0) ms /= 10, think(NULL), _exit(0);
                wait(NULL);
            }
            if (IS("sleep")) usleep(1000 * ms);
            for (int n = 0; IS("crowd") && n < 8; n++) pthread_create(&thread, NULL, spin, NULL);
            while (IS("crowd")) pause();
            while (IS("yield")) sched_yield();
            while (IS("forks")) fork() == 0 ? _exit(0) : (void)wait(NULL);
        }
        puts("pass");
        fflush(stdout);
    }
    return 0;
}
