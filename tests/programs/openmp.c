/* A team of two OpenMP threads. It prints the wait policy that it was given. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
    members++;
    const char *policy = getenv("OMP_WAIT_POLICY");
    puts(policy ? policy : "default");
    return members != 2;
}
