#include "cpu/team.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <climits>
#include <tuple>

#include "core/float_mode.h"
#include "core/fork.h"
#include "core/layout.h"

namespace keenpoint::cpu {
namespace {

// Chosen with keenpoint_bench_threads, on 16 threads and on 2.
constexpr double kLeastParallelNanoseconds = 25e3;
constexpr double kLeastBandNanoseconds = 8e3;
constexpr int kImagesPerThread = 4;  // From here on, whole images split evenly enough.

// A child has none of oneTBB's threads, and one of them may have held a lock when it was forked. So
// once those have started, a child leaves oneTBB alone and works on the calling thread.
constinit ForkWatch tbb_threads;

double nanoseconds_for(Shape shape, Cost cost) {
  return static_cast<double>(pixel_count(shape)) * cost.nanoseconds_per_pixel;
}

}  // namespace

struct ThreadPool::Arena {
  explicit Arena(int threads) : arena(threads), workers(threads) {}

  tbb::task_arena arena;
  std::vector<Worker> workers;
};

ThreadPool::ThreadPool(int threads, bool eager)
    : threads_(threads > 0 ? threads : tbb::info::default_concurrency()), eager_(eager) {}

ThreadPool::~ThreadPool() {
  if (arena_ && !tbb_threads.claim()) std::ignore = arena_.release();
}

int ThreadPool::band_count(Shape shape, Cost cost) const {
  if (threads_ == 1) return 1;
  if (eager_) return std::min(threads_, shape.height);
  const double nanoseconds = nanoseconds_for(shape, cost);
  if (nanoseconds < kLeastParallelNanoseconds) return 1;
  const int worthwhile = static_cast<int>(
      std::min<double>(nanoseconds / kLeastBandNanoseconds, threads_ * cost.bands_per_thread));
  const int count = std::clamp(shape.height / cost.least_band_rows, 1, worthwhile);
  return count > threads_ ? count - count % threads_ : count;
}

void ThreadPool::for_each_image(Shape shape, Cost cost, Task<int, const Team&> task) {
  const int bands = band_count(shape, cost);
  const bool is_worth_threads =
      threads_ > 1 &&
      (eager_ || nanoseconds_for(shape, cost) * shape.batch >= kLeastParallelNanoseconds);
  const bool images_split_evenly = shape.batch >= threads_ * kImagesPerThread;
  if (is_worth_threads && (images_split_evenly || (bands < threads_ && shape.batch > bands))) {
    run(shape.batch,
        [&](int image, Worker& worker) { task(image, Team(nullptr, worker, shape, cost)); });
    return;
  }
  for (int image = 0; image < shape.batch; ++image) {
    const ScratchScope scope(lead_);
    task(image, Team(this, lead_, shape, cost));
  }
}

bool ThreadPool::spreads(std::size_t jobs) const {
  return threads_ > 1 && jobs >= (eager_ ? 2 : 2 * static_cast<std::size_t>(threads_));
}

void ThreadPool::run(int count, Task<int, Worker&> task) {
  if (!tbb_threads.claim()) {
    for (int i = 0; i < count; ++i) {
      const ScratchScope scope(lead_);
      task(i, lead_);
    }
    return;
  }
  if (!arena_)
    arena_ = std::make_unique<Arena>(std::min(threads_, tbb::info::default_concurrency()));
  const auto run_one = [&](const tbb::blocked_range<int>& one) {
    const DefaultFloatMode float_mode;
    Worker& worker = arena_->workers[tbb::this_task_arena::current_thread_index()];
    const ScratchScope scope(worker);
    task(one.begin(), worker);
  };
  arena_->arena.execute([&] {
    // Isolated, so that a cancelled task group of the caller's cannot leave bands undone.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::parallel_for(tbb::blocked_range<int>(0, count), run_one, tbb::simple_partitioner(), group);
  });
}

Team::Team(ThreadPool* pool, Worker& lead, Shape shape, Cost cost)
    : pool_(pool),
      lead_(lead),
      cost_(cost),
      height_(shape.height),
      band_count_(pool != nullptr ? pool->band_count(shape, cost) : 1) {}

Team Team::for_list(std::size_t size, double nanoseconds_each) const {
  const auto rows = static_cast<int>(std::clamp<std::size_t>(size, 1, INT_MAX));
  return for_job({1, rows}, {nanoseconds_each, 1});
}

void Team::for_each_share(std::size_t size, ShareTask task) const {
  for_each_part(band_count_, [&](int band, Worker& worker) {
    task(size * band / band_count_, size * (band + 1) / band_count_, worker);
  });
}

void Team::for_each_part(int count, Task<int, Worker&> task) const {
  if (band_count_ > 1 && count > 1) return pool_->run(count, task);
  for (int i = 0; i < count; ++i) {
    const ScratchScope scope(lead_);
    task(i, lead_);
  }
}

void Team::for_each_band(Task<const Band&> task) const {
  for_each_part(band_count_,
                [&](int band, Worker& worker) { task({band, rows_of(band), worker}); });
}

}  // namespace keenpoint::cpu
