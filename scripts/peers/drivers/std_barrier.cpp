// libstdc++'s std::barrier behind a C interface.
#include <barrier>
#include <cstddef>

using Barrier = std::barrier<>;

extern "C" {
Barrier *peer_create(std::size_t threads) { return new Barrier(static_cast<std::ptrdiff_t>(threads)); }
void peer_wait(Barrier *barrier) { barrier->arrive_and_wait(); }
void peer_destroy(Barrier *barrier) { delete barrier; }
}
