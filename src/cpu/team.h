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

// On a cache line of its own, since neighbouring bands append at the same time.
struct alignas(64) KeyList {
  std::vector<rules::Key> keys;
};

// The memory of one thread, kept from call to call.
struct alignas(64) Worker {
  Workspace scratch;
  std::vector<Seed> seeds;
  std::vector<KeyList> band_keys;
  std::vector<KeyList> fresh_keys;
  std::vector<rules::Key> pyramid_keys;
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
};

class ThreadPool;

// The threads that work on one image.
class Team {
 public:
  // Without a pool it has one thread.
  Team(ThreadPool* pool, Worker& lead, Shape shape, Cost cost);

  // As many of the same threads as an image of another size is worth.
  [[nodiscard]] Team for_shape(Shape shape) const { return {pool_, lead_, shape, cost_}; }

  // Its memory lasts until the image is done.
  [[nodiscard]] Worker& lead() const { return lead_; }
  [[nodiscard]] int band_count() const { return band_count_; }
  [[nodiscard]] Range rows_of(int band) const { return Range{0, height_}.part(band, band_count_); }

  void for_each_band(Task<const Band&> task) const;
  // For work that does not divide by rows.
  void for_each_part(int count, Task<int, Worker&> task) const;
  // Calls `task(begin, end, worker)` for each band's share of a list.
  void for_each_share(std::size_t size, Task<std::size_t, std::size_t, Worker&> task) const;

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
