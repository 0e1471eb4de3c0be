/* An OpenMP runtime's barrier and parallel region. The same object file is linked once with libgomp and once with libomp. */
#include <omp.h>
#include <stdbool.h>
#include <stddef.h>

/* Calls worker on each thread of a team, unless the runtime gives fewer threads than were asked for. */
bool peer_parallel(size_t threads, void (*worker)(const void *, size_t), const void *context) {
    bool whole = true;
#pragma omp parallel num_threads(threads)
    {
        if ((size_t)omp_get_num_threads() == threads)
            worker(context, (size_t)omp_get_thread_num());
        else if (omp_get_thread_num() == 0)
            whole = false;
    }
    return whole;
}

/* The idle pool would otherwise spin on into another backend's trial. */
void peer_end_pool(void) {
    omp_pause_resource_all(omp_pause_hard);
}

void peer_wait(void) {
#pragma omp barrier
}
