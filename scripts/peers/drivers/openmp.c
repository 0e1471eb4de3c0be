/* An OpenMP runtime's barrier, parallel region and loops. The same object file is linked once with libgomp and once with libomp. */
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

/* Calls job with each index below items, under the static schedule or the dynamic one. */
void peer_for(size_t threads, bool is_dynamic, size_t items, void (*job)(const void *, size_t), const void *context) {
    if (is_dynamic) {
        /* The default of one item at a time is far slower for quick ones, so a careful user gives a size. */
        size_t chunk = 1 + items / (32 * threads);
#pragma omp parallel for num_threads(threads) schedule(dynamic, chunk)
        for (size_t index = 0; index < items; index++) job(context, index);
    } else {
#pragma omp parallel for num_threads(threads) schedule(static)
        for (size_t index = 0; index < items; index++) job(context, index);
    }
}

/* The idle pool would otherwise spin on into another backend's trial. */
void peer_end_pool(void) {
    omp_pause_resource_all(omp_pause_hard);
}

void peer_wait(void) {
#pragma omp barrier
}
