#include "keenpoint/context.h"

#include <deque>
#include <utility>

#include "core/check.h"
#include "core/platform.h"
#include "keenpoint/limits.h"

namespace keenpoint {
namespace {

Context on_stream(Device device, void* stream) {
  return Context(platform_of(device).make_backend(device.index, {.stream = stream}));
}

}  // namespace

Context::Context(const ContextOptions& options) {
  Check("Context").range("threads", options.threads, 0, kMaxThreads);
  backend_ =
      platform_of(options.device).make_backend(options.device.index, {.threads = options.threads});
}

Context::Context(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

Context Context::on_cuda_stream(void* stream, int device_index) {
  return on_stream(Device::cuda(device_index), stream);
}

Context Context::on_hip_stream(void* stream, int device_index) {
  return on_stream(Device::hip(device_index), stream);
}

Context Context::on_opencl_queue(void* queue) { return on_stream(opencl_device_of(queue), queue); }

Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

Device Context::device() const { return backend().device(); }

void Context::wait() { backend().wait(); }

bool Context::has_been_captured() const { return backend().workspace().keeps_outgrown(); }

Backend& Context::backend() const {
  if (!backend_) Check("Context").refuse("context", "moved from", "a live context");
  return *backend_;
}

void run_batch(Context& context, std::size_t count, const BatchTask& task) {
  const Check check("run_batch");
  check.range("count", static_cast<double>(count), 0, INT32_MAX);
  if (!task) check.refuse("task", "empty", "a function");
  context.backend().run_batch(context, count, task);
}

Context& default_context(Device device) {
  thread_local std::deque<Context> contexts;
  for (Context& context : contexts) {
    if (context.device() == device) return context;
  }
  return contexts.emplace_back(device);
}

}  // namespace keenpoint
