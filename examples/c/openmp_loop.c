// A short parallel loop on 4 threads, many times over, for `croupier bench -- COMMAND` to race.
// Build it with `clang -O2 -fopenmp` for LLVM's runtime, which yields as it waits.
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 40000 };
static unsigned cells[CELLS];

int main(int argc, char **argv) {
    int loops = argc > 1 ? atoi(argv[1]) : 1000;
    for (int loop = 0; loop < loops; loop++) {
#pragma omp parallel for num_threads(4)
        for (int i = 0; i < CELLS; i++) cells[i] = cells[i] * 1664525u + (unsigned)i;
    }
    printf("%u\n", cells[CELLS - 1]);
}
