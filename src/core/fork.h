// Threads and GPU drivers do not survive a fork.
#pragma once

#include <atomic>

namespace keenpoint {

// Tells whether something was started by an ancestor of this process.
class ForkWatch {
 public:
  constexpr ForkWatch() = default;

  // Call this before each use of the thing. It returns false in a process that was forked after the
  // first call.
  bool claim();

 private:
  std::atomic<int> generation_ = -1;
};

}  // namespace keenpoint
