#include "keenpoint/context.h"

#include <deque>
#include <utility>

#include "core/check.h"
#include "core/platform.h"
#include "keenpoint/limits.h"

namespace keenpoint {

Context::Context(const ContextOptions& options) {
  Check("Context").range("threads", options.threads, 0, kMaxThreads);
  backend_ =
      platform_of(options.device).make_backend(options.device.index, {.threads = options.threads});
}

Context::Context(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

Context Context::on_cuda_stream(void* stream, int device_index) {
  Platform& platform = platform_of(Device::cuda(device_index));
  return Context(platform.make_backend(device_index, {.stream = stream}));
}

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

Context& default_context(Device device) {
  thread_local std::deque<Context> contexts;
  for (Context& context : contexts) {
    if (context.device() == device) return context;
  }
  return contexts.emplace_back(device);
}

}  // namespace keenpoint
