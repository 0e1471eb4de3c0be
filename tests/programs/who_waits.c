/* Prints whether glibc's barrier or a stand-in does the waiting. Only glibc's changes the barrier's bytes.
 * Many barriers have been abandoned or destroyed before, and one wait is long: none of that may matter. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MANY = 20000 };

static pthread_barrier_t barrier, earlier[MANY];

static void *come_late(void *unused) {
    usleep(250000);
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(void) {
    for (int i = 0; i < MANY; i++) {
        pthread_barrier_init(&barrier, NULL, 1);
        pthread_barrier_wait(&barrier);
        pthread_barrier_init(&earlier[i], NULL, 1);
        pthread_barrier_destroy(&earlier[i]);
    }
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_barrier_t before = barrier;
    pthread_t other;
    pthread_create(&other, NULL, come_late, NULL);
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
    puts(memcmp(&before, &barrier, sizeof barrier) ? "glibc" : "a stand-in");
}
