/* Heat flowing along a rod: an ordinary pthread program, to race with `croupier bench -- ./stencil`.
 *
 * Usage: stencil [THREADS [CELLS_PER_THREAD [STEPS]]] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* 1,000 cells are about 1 µs of work a step. */
static long threads = 2, cells = 1000, steps = 20000;
static double *rod[2];
static pthread_barrier_t step_done;

static void *solve(void *index) {
    long first = 1 + (long)index * cells;
    for (long step = 0; step < steps; step++) {
        const double *old = rod[step % 2];
        double *new = rod[1 - step % 2];
        for (long i = first; i < first + cells; i++)
            new[i] = (old[i - 1] + old[i] + old[i + 1]) * (1.0 / 3);
        pthread_barrier_wait(&step_done);
    }
    return NULL;
}

int main(int argc, char **argv) {
    long *settings[] = {&threads, &cells, &steps};
    for (int i = 1; i < argc; i++) {
        if (i > 3 || (*settings[i - 1] = atol(argv[i])) < 1) {
            fprintf(stderr, "usage: %s [THREADS [CELLS_PER_THREAD [STEPS]]]\n", argv[0]);
            return 2;
        }
    }
    long length = threads * cells + 2;
    pthread_t *workers = calloc(threads, sizeof *workers);
    for (int i = 0; i < 2; i++) {
        if (!workers || !(rod[i] = calloc(length, sizeof(double)))) return 1;
        for (long cell = 0; cell < length; cell++) rod[i][cell] = 1 + cell % 1000;
    }

    pthread_barrier_init(&step_done, NULL, threads);
    for (long i = 1; i < threads; i++)
        if (pthread_create(&workers[i], NULL, solve, (void *)i)) return 1;
    solve(0);
    for (long i = 1; i < threads; i++) pthread_join(workers[i], NULL);
    pthread_barrier_destroy(&step_done);

    double squares = 0;
    for (long cell = 0; cell < length; cell++) squares += rod[steps % 2][cell] * rod[steps % 2][cell];
    printf("%.17g\n", squares);
}
