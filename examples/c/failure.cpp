// A worker that throws poisons the barrier, so that the others stop instead of hanging.
//
// c++ failure.cpp -pthread $(pkg-config --cflags --libs croupier)
#include <croupier.h>

#include <chrono>
#include <future>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

// Returns the number of steps that the whole team finished.
static int work(croupier_barrier *barrier, int index) {
    const std::chrono::nanoseconds patience = std::chrono::minutes(1);
    int step = 0;
    try {
        for (;; step++) {
            if (index == 2 && step == 100) throw std::runtime_error("diverged");
            if (croupier_barrier_wait_timeout(barrier, patience.count()) < 0) break;
        }
    } catch (const std::exception &) {
        croupier_barrier_poison(barrier);
    }
    return step;
}

int main() {
    const int threads = 3;
    std::shared_ptr<croupier_barrier> barrier(croupier_barrier_new(threads), croupier_barrier_free);
    std::vector<std::future<int>> workers;
    for (int index = 0; index < threads; index++)
        workers.push_back(std::async(std::launch::async, work, barrier.get(), index));
    for (auto &worker : workers) std::cout << "stopped after " << worker.get() << " steps\n";
}
