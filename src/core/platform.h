// A kind of device: how to count its devices, allocate on them and run on them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "core/backend.h"
#include "keenpoint/device.h"

namespace keenpoint {

struct BackendOptions {
  int threads = 0;
  std::optional<void*> stream{};  // The caller's, if it lends one.
};

class Platform {
 public:
  Platform() = default;
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  virtual ~Platform() = default;

  // The devices that `devices()` lists.
  [[nodiscard]] virtual int device_count() const = 0;
  [[nodiscard]] virtual bool has_device(int index) const {
    return index >= 0 && index < device_count();
  }
  // Hardware that is there but cannot be used, each with the reason, after a semicolon.
  [[nodiscard]] virtual std::string passed_over() const { return {}; }
  [[nodiscard]] virtual std::string describe(int index) const = 0;
  [[nodiscard]] virtual std::shared_ptr<void> allocate(int index, std::size_t bytes) = 0;
  // The bytes in the buffer that an address has as its base, if the device can tell.
  [[nodiscard]] virtual std::optional<std::size_t> buffer_size(const void* /*base*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual std::unique_ptr<Backend> make_backend(int index,
                                                              const BackendOptions& options) = 0;
};

// Each starts its driver on first use, and throws DeviceError with the reason if it cannot.
Platform& cpu_platform();
Platform& cuda_platform();
Platform& hip_platform();
Platform& opencl_platform();

// The device that stands for the context of a caller's cl_command_queue.
Device opencl_device_of(void* queue);

// The platform of a device that exists. For any other it throws DeviceError.
Platform& platform_of(Device device);

}  // namespace keenpoint
