#include "core/fork.h"

#include <pthread.h>

namespace keenpoint {
namespace {

// The number of forks between the process that loaded the library and this one.
std::atomic<int> generation = 0;

[[gnu::constructor]] void count_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

}  // namespace

bool ForkWatch::claim() {
  if (generation_ < 0) generation_ = generation.load();
  return generation_ == generation;
}

}  // namespace keenpoint
