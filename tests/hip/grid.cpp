#include "grid.h"

#include <array>
#include <boost/context/fiber.hpp>
#include <cstddef>
#include <mutex>
#include <utility>

namespace keenpoint::emulated {

Running running;

namespace {

using boost::context::fiber;

struct Thread {
  fiber other_side;  // The thread's own fiber while it rests, and the block's while it runs.
  bool is_done = true;
};

// Never destroyed, since its fibers never end.
auto& threads = *new std::array<Thread, kMaxThreads>;
void (*current_kernel)();

// A value is written before a barrier and read after it, while other threads write the next.
unsigned barriers;
std::array<std::array<unsigned long, kMaxThreads>, 2> shuffled;
std::array<bool, 3> votes;

void switch_sides() {
  Thread& thread = threads[running.thread.x];
  thread.other_side = std::move(thread.other_side).resume();
}

fiber serve(fiber&& block) {
  Thread& thread = threads[running.thread.x];
  thread.other_side = std::move(block);
  while (true) {
    current_kernel();
    thread.is_done = true;
    switch_sides();
  }
}

// The order of the threads alternates, so that a missing barrier is likely to show.
void run_block(unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    if (!threads[i].other_side) threads[i].other_side = fiber(serve);
    threads[i].is_done = false;
  }
  votes = {};
  for (unsigned left = count; left > 0; ++barriers) {
    votes[(barriers + 1) % 3] = false;
    for (unsigned i = 0; i < count; ++i) {
      running.thread.x = barriers % 2 == 0 ? i : count - 1 - i;
      if (threads[running.thread.x].is_done) continue;
      switch_sides();
      left -= threads[running.thread.x].is_done ? 1 : 0;
    }
  }
  barriers %= 6;
}

}  // namespace

void run_grid(void (*kernel)(), Triple grid, unsigned count, const void* argument) {
  static std::mutex mutex;
  static bool is_backwards = false;
  const std::scoped_lock lock(mutex);
  is_backwards = !is_backwards;
  current_kernel = kernel;
  const std::size_t blocks = std::size_t{grid.x} * grid.y * grid.z;
  for (std::size_t i = 0; i < blocks; ++i) {
    const std::size_t block = is_backwards ? blocks - 1 - i : i;
    const auto x = static_cast<unsigned>(block % grid.x);
    const auto row = static_cast<unsigned>(block / grid.x);
    running = {{}, {x, row % grid.y, row / grid.y}, grid, argument};
    run_block(count);
  }
}

void barrier() { switch_sides(); }

bool any(bool value) {
  bool& vote = votes[barriers % 3];
  vote = vote || value;
  barrier();
  return vote;
}

unsigned long value_of_thread(unsigned thread, unsigned long own) {
  auto& values = shuffled[barriers % 2];
  values[running.thread.x] = own;
  barrier();
  return values[thread];
}

}  // namespace keenpoint::emulated
