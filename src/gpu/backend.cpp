#include "gpu/backend.h"

#include <utility>

#include "keenpoint/error.h"

namespace keenpoint::gpu {

GpuBackend::GpuBackend(Device device, std::unique_ptr<Runtime> runtime)
    : Backend(device), runtime_(std::move(runtime)), gpu_(*runtime_, workspace()) {}

GpuBackend::~GpuBackend() {
  try {
    runtime_->close();
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed, or been shut down, runs nothing on the workspace any more.
  }
}

void GpuBackend::begin_call() {
  runtime_->begin_call();
  host_workspace_.rewind();
  if (runtime_->is_capturing()) workspace().keep_outgrown();
}

void GpuBackend::no_points(int batch, const PointSink& sink) {
  if (sink.arrays() && !sink.arrays()->counts.data.device.is_cpu()) {
    runtime_->clear(sink.arrays()->counts.data, batch * sizeof(PointCount) / sizeof(u32));
  } else {
    sink.accept_none(batch);
  }
}

std::unique_ptr<Backend> make_backend(Device device, std::unique_ptr<Runtime> runtime) {
  return std::make_unique<GpuBackend>(device, std::move(runtime));
}

}  // namespace keenpoint::gpu
