#include "gpu/backend.h"

#include <utility>

#include "core/call.h"
#include "keenpoint/error.h"

namespace keenpoint::gpu {
namespace {

// Once the tasks of a batch have taken so much, the next ones use it again.
constexpr std::size_t kMostBatchScratch = 1 << 30;

}  // namespace

GpuBackend::GpuBackend(Device device, std::unique_ptr<Runtime> runtime)
    : Backend(device),
      runtime_(std::make_unique<MergingRuntime>(std::move(runtime))),
      deliveries_(*runtime_),
      gpu_(*runtime_, workspace(), deliveries_) {}

GpuBackend::~GpuBackend() {
  try {
    runtime_->close();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed, or been shut down, runs nothing on the workspace any more.
  }
}

void GpuBackend::begin_call() {
  // A call that stages anything on the host waits for it, so that memory is free again.
  host_workspace_.rewind();
  if (is_in_batch_) return;
  runtime_->begin_call();
  workspace().rewind();
  deliveries_.restart(false);
  if (runtime_->is_capturing()) workspace().keep_outgrown();
}

void GpuBackend::end_call() noexcept {
  if (!is_in_batch_) runtime_->end_call();
}

void GpuBackend::wait() {
  if (is_in_batch_) deliveries_.complete();
  runtime_->wait();
}

void GpuBackend::run_batch(Context& context, std::size_t count, const BatchTask& task) {
  if (is_in_batch_ || runtime_->job_bytes() == 0) {
    for (std::size_t i = 0; i < count; ++i) task(context, i);
    return;
  }
  const Call call(context, Check("run_batch"));
  is_in_batch_ = true;
  try {
    deliveries_.restart(true);
    workspace().pack();
    runtime_->side_by_side(count, [&](std::size_t i) {
      if (workspace().packed_bytes() > kMostBatchScratch) reuse_scratch();
      task(context, i);
    });
    deliveries_.complete();
  } catch (...) {
    is_in_batch_ = false;
    throw;
  }
  is_in_batch_ = false;
}

void GpuBackend::reuse_scratch() {
  runtime_->flush();
  deliveries_.release_scratch();
  workspace().rewind();
  workspace().pack();
}

void GpuBackend::no_points(int batch, const PointSink& sink) {
  if (sink.arrays() && !sink.arrays()->counts.data.device.is_cpu()) {
    gpu_.copy_words({}, sink.arrays()->counts.data, batch * sizeof(PointCount) / sizeof(u32));
  } else {
    sink.accept_none(batch);
  }
}

std::unique_ptr<Backend> make_backend(Device device, std::unique_ptr<Runtime> runtime) {
  return std::make_unique<GpuBackend>(device, std::move(runtime));
}

}  // namespace keenpoint::gpu
