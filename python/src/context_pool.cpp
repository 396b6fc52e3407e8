#include "context_pool.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/check.h"

namespace keenpoint::python {
namespace {

// A program that makes a stream for each task must not keep scratch memory for each.
constexpr std::size_t kMaxLanes = 16;

std::atomic<int> default_threads = 0;

// A graph may be replayed after the thread that captured it has ended, so the scratch memory that
// it names is never freed.
void retire(Lane& lane) {
  if (lane.context.has_been_captured()) new Context(std::move(lane.context));
}

}  // namespace

Room::Share Room::take(std::size_t bytes, Device device) {
  constexpr std::size_t kAlignment = 256;
  bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (used_ + bytes > buffer_.size()) {
    buffer_ = Buffer(2 * used_ + bytes, device);
    used_ = 0;
  }
  const auto offset = static_cast<std::ptrdiff_t>(std::exchange(used_, used_ + bytes));
  return {buffer_, buffer_.address() + offset};
}

ContextPool::ContextPool(std::optional<Device> device, int threads)
    : device_(device), threads_(threads) {
  Check("Context").range("threads", threads, 0, kMaxThreads);
  if (device) describe(*device);  // Refuses one that is missing.
}

ContextPool::~ContextPool() {
  if (is_default_) std::ranges::for_each(lanes_, retire);
}

ContextPool& ContextPool::of_this_thread() {
  thread_local ContextPool pool({}, 0);
  pool.is_default_ = true;
  if (const int threads = default_threads; std::exchange(pool.threads_, threads) != threads) {
    pool.lanes_.remove_if([](const Lane& lane) { return lane.device.is_cpu(); });
  }
  return pool;
}

void ContextPool::set_default_threads(int threads) {
  Check("set_num_threads").range("threads", threads, 0, kMaxThreads);
  default_threads = threads;
}

Lane& ContextPool::lane(Device device, std::optional<void*> stream) {
  const bool is_hip = device.kind == Device::Kind::hip;
  if (device.kind != Device::Kind::cuda && !is_hip) stream.reset();
  const auto is_wanted = [&](const Lane& lane) {
    return lane.device == device && lane.stream == stream;
  };
  if (const auto found = std::ranges::find_if(lanes_, is_wanted); found != lanes_.end()) {
    lanes_.splice(lanes_.begin(), lanes_, found);
    return *found;
  }

  const auto is_free = [](const Lane& lane) { return !lane.context.has_been_captured(); };
  if (std::ranges::count_if(lanes_, is_free) >= static_cast<std::ptrdiff_t>(kMaxLanes)) {
    lanes_.erase(std::next(std::find_if(lanes_.rbegin(), lanes_.rend(), is_free)).base());
  }
  const auto on_stream = is_hip ? Context::on_hip_stream : Context::on_cuda_stream;
  lanes_.push_front(
      {device, stream, stream ? on_stream(*stream, device.index) : Context({device, threads_})});
  return lanes_.front();
}

}  // namespace keenpoint::python
