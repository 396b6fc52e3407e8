// Spreads a call over threads: by whole images if there are enough, and otherwise by bands of rows.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/task.h"
#include "core/workspace.h"
#include "cpu/plane.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

// Pixels of one word of a bit plane that hysteresis has reached.
struct Seed {
  std::ptrdiff_t word;
  u64 bits;
};

// Spares a vector the zeroing of what it grows by.
template <typename T>
struct Uninitialised : std::allocator<T> {
  static void construct(T* /*place*/) {}
};
using Keys = std::vector<rules::Key, Uninitialised<rules::Key>>;

// On a cache line of its own, since neighbouring bands append at the same time.
struct alignas(64) KeyList {
  Keys keys;
};

// The memory of one thread, kept from call to call.
struct alignas(64) Worker {
  Workspace scratch;
  std::vector<Seed> seeds;
  std::vector<KeyList> band_keys;
  std::vector<KeyList> fresh_keys;
  std::optional<Context> serial;  // For the tasks of a batch that this thread runs.
};

// Gives back the scratch memory that was taken during its life.
class ScratchScope {
 public:
  explicit ScratchScope(Worker& worker) : scratch_(worker.scratch), mark_(scratch_.taken()) {}
  ScratchScope(const ScratchScope&) = delete;
  ScratchScope& operator=(const ScratchScope&) = delete;
  ~ScratchScope() { scratch_.rewind(mark_); }

 private:
  Workspace& scratch_;
  std::size_t mark_;
};

struct Band {
  int index;
  Range rows;
  Worker& worker;  // Its scratch memory is given back when the band ends.
};

// What an operation costs on one thread, which decides whether more threads pay.
struct Cost {
  double nanoseconds_per_pixel;
  int least_band_rows = 16;  // Bands repeat the rows that their stencil reaches.
  int bands_per_thread = 4;  // Evens out pictures that are busier in some rows.
};

class ThreadPool;

// The threads that work on one image.
class Team {
 public:
  // Without a pool it has one thread.
  Team(ThreadPool* pool, Worker& lead, Shape shape, Cost cost);

  // As many of the same threads as an image of another size is worth.
  [[nodiscard]] Team for_shape(Shape shape) const { return for_job(shape, cost_); }
  // The same for other work, on an image or on a list.
  [[nodiscard]] Team for_job(Shape shape, Cost cost) const { return {pool_, lead_, shape, cost}; }
  [[nodiscard]] Team for_list(std::size_t size, double nanoseconds_each) const;

  // Its memory lasts until the image is done.
  [[nodiscard]] Worker& lead() const { return lead_; }
  [[nodiscard]] int band_count() const { return band_count_; }
  [[nodiscard]] Range rows_of(int band) const { return Range{0, height_}.part(band, band_count_); }

  void for_each_band(Task<const Band&> task) const;
  // For work that does not divide by rows.
  void for_each_part(int count, Task<int, Worker&> task) const;
  // Calls `task(begin, end, worker)` for each band's share of a list.
  using ShareTask = Task<std::size_t, std::size_t, Worker&>;
  void for_each_share(std::size_t size, ShareTask task) const;
  // The same where the list, and not the image, decides how many threads pay.
  void for_each_share(std::size_t size, double nanoseconds_each, ShareTask task) const {
    for_list(size, nanoseconds_each).for_each_share(size, task);
  }

 private:
  ThreadPool* pool_;
  Worker& lead_;
  Cost cost_;
  int height_;
  int band_count_;
};

class ThreadPool {
 public:
  // `eager` splits even the smallest job, so that tests meet every seam on small images.
  ThreadPool(int threads, bool eager);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  void for_each_image(Shape shape, Cost cost, Task<int, const Team&> task);

  // Whether so many jobs of unknown size are best given a thread each, which `run` does.
  [[nodiscard]] bool spreads(std::size_t jobs) const;
  void run(int count, Task<int, Worker&> task);

 private:
  friend class Team;
  struct Arena;

  [[nodiscard]] int band_count(Shape shape, Cost cost) const;

  int threads_;
  bool eager_;
  Worker lead_;
  std::unique_ptr<Arena> arena_;  // Made by the first job that needs it.
};

}  // namespace keenpoint::cpu
