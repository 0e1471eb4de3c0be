// Loads the libraries that it is given, yields, and prints how often that yield called glibc's allocator.
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>

void *__libc_malloc(size_t), *__libc_realloc(void *, size_t);
static volatile int calls;

void *malloc(size_t bytes) { return calls++, __libc_malloc(bytes); }
void *realloc(void *old, size_t bytes) { return calls++, __libc_realloc(old, bytes); }

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (!dlopen(argv[i], RTLD_NOW)) return 1;
    int before = calls;
    sched_yield();
    printf("%d\n", calls - before);
}
