// Stands in for oneTBB under the thread sanitizer, which cannot see how that library orders its
// tasks and would report each one. Here nothing orders the parts of a loop but its start and end,
// so the sanitizer finds a race between two parts however they happen to be timed.
#ifndef KEENPOINT_PLAIN_TBB_H
#define KEENPOINT_PLAIN_TBB_H

#include <algorithm>
#include <future>
#include <vector>

namespace tbb {

namespace info {
inline int default_concurrency() { return 4; }
}  // namespace info

namespace this_task_arena {
inline thread_local int threads = 1;
inline thread_local int index = 0;
inline int current_thread_index() { return index; }
}  // namespace this_task_arena

struct task_arena {
  explicit task_arena(int count) : threads(count) {}

  template <typename Run>
  void execute(const Run& run) const {
    this_task_arena::threads = threads;
    run();
  }

  int threads;
};

struct task_group_context {
  enum Kind { isolated };
  explicit task_group_context(Kind /*kind*/) {}
};

struct simple_partitioner {};

template <typename T>
struct blocked_range {
  blocked_range(T from, T to) : first(from), last(to) {}
  [[nodiscard]] T begin() const { return first; }

  T first;
  T last;
};

template <typename Body>
void parallel_for(blocked_range<int> range, const Body& body, simple_partitioner /*partitioner*/,
                  task_group_context& /*group*/) {
  const int threads = std::min(this_task_arena::threads, range.last - range.first);
  std::vector<std::future<void>> shares;
  shares.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    shares.push_back(std::async(std::launch::async, [&, thread] {
      this_task_arena::index = thread;
      for (int i = range.first + thread; i < range.last; i += threads) body({i, i + 1});
    }));
  }
  for (std::future<void>& share : shares) share.get();
}

}  // namespace tbb

#endif
