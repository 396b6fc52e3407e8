// All that the launch sequences need of a GPU: one in-order queue on one device.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "core/backend.h"
#include "keenpoint/array.h"
#include "rules/base.h"

namespace keenpoint::gpu {

struct Grid {
  u32 x;
  u32 y;
  u32 images;
};

struct Launch {
  std::string_view kernel;  // It lasts as long as the runtime.
  Grid grid;
  int threads;
  int extra_shared_bytes = 0;  // For a kernel that needs more than it can declare.
};

// The compiled form of one kernel file. A kernel's name is its file's, an underscore and more.
struct Module {
  std::string_view name;
  const unsigned char* begin;
  const unsigned char* end;
};

inline std::string_view module_name_of(std::string_view kernel) {
  return kernel.substr(0, kernel.find('_'));
}

constexpr std::size_t kMailboxBytes = 1 << 20;

class Runtime {
 public:
  Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  virtual ~Runtime() = default;

  // Everything but `wait` comes between these two.
  virtual void begin_call() = 0;
  virtual void end_call() noexcept = 0;

  // Whether work is being recorded to run later, and perhaps many times.
  [[nodiscard]] virtual bool is_capturing() const = 0;

  // Whether this device can run a kernel that only some can. Its name lasts, as in Launch.
  [[nodiscard]] virtual bool has_kernel(std::string_view kernel) = 0;
  // The room for the arguments of the entry points that take Jobs, or 0 if there are none.
  [[nodiscard]] virtual std::size_t job_bytes() const { return 0; }
  [[nodiscard]] virtual int multiprocessors() const = 0;

  // The form in which this call's kernels take an address.
  virtual u64 bind(Address address) = 0;
  // Makes room for more, in a call with many buffers. No earlier one may be used again.
  virtual void forget_bindings() {}

  // Either side may be host memory, which is free again on return unless the caller pinned it.
  virtual void copy(Address from, MutableAddress to, std::size_t bytes) = 0;
  // A kernel may be started while the one before it finishes, but then waits for that by itself.
  virtual void launch(const Launch& launch, std::span<const std::byte> arguments) = 0;
  virtual void wait() = 0;
  // Comes before the workspace is freed.
  virtual void close() { wait(); }

  // The quickest way for a few bytes to reach the host: kernels write them to the mailbox, and
  // `collect` waits for its first so many.
  virtual MutableAddress mailbox() = 0;
  virtual const void* collect(std::size_t bytes) = 0;
};

std::unique_ptr<Backend> make_backend(Device device, std::unique_ptr<Runtime> runtime);

}  // namespace keenpoint::gpu
