// Runs a grid on the calling thread, a block at a time. A block's threads are fibers, which take
// turns from one barrier to the next.
#pragma once

namespace keenpoint::emulated {

struct Triple {
  unsigned x;
  unsigned y;
  unsigned z;
};

constexpr unsigned kMaxThreads = 1024;

// What the running thread sees.
struct Running {
  Triple thread;
  Triple block;
  Triple grid;
  const void* argument;
};
extern Running running;

// `count` is the threads of a block.
void run_grid(void (*kernel)(), Triple grid, unsigned count, const void* argument);

void barrier();

// These are barriers too.
bool any(bool value);
unsigned long value_of_thread(unsigned thread, unsigned long own);

}  // namespace keenpoint::emulated
