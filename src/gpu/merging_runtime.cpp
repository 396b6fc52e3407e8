#include "gpu/merging_runtime.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "gpu/kernels/jobs.h"

namespace keenpoint::gpu {
namespace {

// After so many tasks, and again each time their number doubles, the GPU gets its first steps to do
// while the host goes on. Chosen with gpu/mixed_batch.
constexpr std::size_t kHeadStart = 8;
constexpr u64 kHeadStartBlocks = 256;

// So many blocks fill any GPU alone, and kMaxJobs of them still fit a grid.
constexpr u64 kMostMergedBlocks = 1 << 15;

u64 blocks_of(const Launch& launch) { return u64{launch.grid.x} * launch.grid.y; }

bool can_merge(const Launch& a, const Launch& b) {
  return a.kernel == b.kernel && a.grid.images == b.grid.images &&
         std::max(blocks_of(a), blocks_of(b)) <= kMostMergedBlocks;
}

}  // namespace

MergingRuntime::MergingRuntime(std::unique_ptr<Runtime> device) : device_(std::move(device)) {}

void MergingRuntime::side_by_side(std::size_t count, Task<std::size_t> task) {
  if (count == 1 || job_bytes() == 0) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  if (is_holding()) return run_within_task(count, task);
  try {
    for (std::size_t first = 0; first < count; first += kMaxJobs) {
      run_group(first, std::min<std::size_t>(count - first, kMaxJobs), task);
    }
  } catch (...) {
    forget_steps();
    throw;
  }
}

void MergingRuntime::run_group(std::size_t first, std::size_t count, Task<std::size_t> task) {
  crowd_ = static_cast<int>(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (i >= kHeadStart && std::has_single_bit(i)) launch_until(kHeadStartBlocks);
    queues_.push_back({steps_.size(), steps_.size()});
    task(first + i);
  }
  flush();
  forget_steps();
}

// The tasks' first steps come together in the queue at hand, then their second, and so on.
void MergingRuntime::run_within_task(std::size_t count, Task<std::size_t> task) {
  const std::size_t begin = steps_.size();
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = steps_.size();
    task(i);
    for (std::size_t step = first; step < steps_.size(); ++step) steps_[step].turn = step - first;
  }
  const std::span held = std::span(steps_).subspan(std::max(begin, queues_.back().next));
  std::ranges::sort(held, {},
                    [](const Step& step) { return std::pair(step.turn, step.first_byte); });
  for (std::size_t i = 0; i < held.size(); ++i) {
    held[i].is_joined =
        i > 0 && held[i].turn == held[i - 1].turn && can_merge(held[i].launch, held[i - 1].launch);
  }
}

void MergingRuntime::forget_steps() {
  crowd_ = 1;
  queues_.clear();
  steps_.clear();
  arguments_.clear();
}

void MergingRuntime::launch(const Launch& launch, std::span<const std::byte> arguments) {
  if (!is_holding()) return device_->launch(launch, arguments);
  steps_.push_back({launch, arguments_.size(), arguments.size()});
  arguments_.append_range(arguments);
  ++queues_.back().end;
}

void MergingRuntime::copy(Address from, MutableAddress to, std::size_t bytes) {
  flush();
  device_->copy(from, to, bytes);
}

void MergingRuntime::wait() {
  flush();
  device_->wait();
}

const void* MergingRuntime::collect(std::size_t bytes) {
  flush();
  return device_->collect(bytes);
}

void MergingRuntime::launch_until(u64 blocks) {
  const auto steps_left = [](const Queue& queue) { return queue.end - queue.next; };
  for (u64 launched = 0; is_holding() && launched < blocks;) {
    // The longest queue leads, so that the others wait for it where it has a step more.
    const Queue& leader = *std::ranges::max_element(queues_, {}, steps_left);
    if (steps_left(leader) == 0) return;
    const Launch& launch = steps_[leader.next].launch;
    alike_.clear();
    for (Queue& queue : queues_) {
      if (steps_left(queue) == 0) continue;
      if (&queue != &leader && !can_merge(steps_[queue.next].launch, launch)) continue;
      do {
        launched += blocks_of(steps_[queue.next].launch);
        alike_.push_back(&steps_[queue.next++]);
      } while (steps_left(queue) > 0 && steps_[queue.next].is_joined);
    }
    launch_merged(alike_);
  }
}

void MergingRuntime::launch_merged(std::span<const Step* const> steps) {
  const std::string_view kernel = steps.front()->launch.kernel;
  std::string& name = job_kernels_[kernel];
  if (name.empty()) name = std::string(kernel) + "_jobs";
  const std::size_t most =
      steps.size() > 1 && has_kernel(name) ? jobs_per_launch(job_bytes(), steps.front()->bytes) : 1;
  for (std::size_t launches = divide_up(steps.size(), most); launches > 0; --launches) {
    const std::size_t count = steps.size() / launches;
    if (const Step& step = *steps.front(); count == 1) {
      device_->launch(step.launch, std::span(arguments_).subspan(step.first_byte, step.bytes));
    } else {
      launch_jobs(name, steps.first(count));
    }
    steps = steps.subspan(count);
  }
}

void MergingRuntime::launch_jobs(std::string_view kernel, std::span<const Step* const> steps) {
  const std::size_t bytes = steps.front()->bytes;
  jobs_.resize(sizeof(JobTable) + bytes * jobs_per_launch(job_bytes(), bytes));
  JobTable table{};
  std::ranges::fill(table.first_blocks, ~0U);
  Launch launch = steps.front()->launch;
  launch.kernel = kernel;
  launch.grid = {0, 1, launch.grid.images};
  for (std::size_t job = 0; job < steps.size(); ++job) {
    const Grid grid = steps[job]->launch.grid;
    table.first_blocks[job] = launch.grid.x;
    table.counts_x[job] = grid.x;
    table.counts_y[job] = static_cast<u16>(grid.y);
    launch.grid.x += grid.x * grid.y;
    std::memcpy(&jobs_[sizeof table + job * bytes], &arguments_[steps[job]->first_byte], bytes);
  }
  std::memcpy(jobs_.data(), &table, sizeof table);
  device_->launch(launch, jobs_);
}

}  // namespace keenpoint::gpu
