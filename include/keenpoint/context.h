// The threads or the stream, and the scratch memory, that calls run on.
#pragma once

#include <memory>

#include "keenpoint/device.h"

namespace keenpoint {

class Backend;

struct ContextOptions {
  Device device{};
  /// The most CPU threads that a call may use; 0 means one for each core.
  int threads = 0;
};

/// Runs calls on one device, in the order in which they are made.
///
/// A context serves one thread at a time, and contexts share no mutable state. Its scratch memory
/// only grows, so a call that repeats an earlier one's shapes and options allocates nothing.
///
/// A GPU context takes views on its own device or in host memory. A call that touches host memory
/// has finished when it returns. Any other call only queues its work, and a CUDA or HIP graph can
/// capture it; the graph is valid for as long as the context lives.
class Context {
 public:
  /// Throws DeviceError if the device is missing. A CUDA or HIP context makes a stream of its own,
  /// which is ordered with the legacy default stream.
  explicit Context(const ContextOptions& options = {});
  explicit Context(Device device) : Context(ContextOptions{.device = device}) {}
  /// For the library's own use.
  explicit Context(std::unique_ptr<Backend> backend);

  /// Queues work on the caller's `cudaStream_t`, which must exist whenever the context is used.
  static Context on_cuda_stream(void* stream, int device_index = 0);
  /// The same for a `hipStream_t`.
  static Context on_hip_stream(void* stream, int device_index = 0);

  /// Queues work on the caller's in-order `cl_command_queue`, and keeps a reference to it.
  ///
  /// OpenCL memory belongs to a `cl_context`, so the queue's becomes a device of its own, which
  /// `devices()` does not list and which lasts as long as the process. Give `device()` to the views
  /// of your `cl_mem` buffers, and to the arrays that you allocate for this context.
  static Context on_opencl_queue(void* queue);

  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  [[nodiscard]] Device device() const;

  /// Returns when all queued work has finished.
  void wait();

  /// Whether a graph has captured a call, and so may still need the scratch memory.
  [[nodiscard]] bool has_been_captured() const;

  /// For the library's own use.
  [[nodiscard]] Backend& backend() const;

 private:
  std::unique_ptr<Backend> backend_;
};

/// This thread's context for `device`, which calls without a context use.
Context& default_context(Device device = {});

}  // namespace keenpoint
