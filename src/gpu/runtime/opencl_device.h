// What the contexts on one OpenCL device share: a cl_context and the programs built in it.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "gpu/runtime/opencl_driver.h"
#include "gpu/runtime/spirv.h"

namespace keenpoint::gpu::opencl {

template <typename T>
T property(cl_device_id device, cl_device_info what) {
  return value_of<T>(cl().clGetDeviceInfo, device, what);
}

// The device's name and its platform's.
std::string description_of(cl_device_id device);

// What keeps a device from running the kernels, or from giving the exact answer. Empty if nothing.
std::string lack_of(cl_device_id device);

// It lasts as long as the process.
class SharedDevice {
 public:
  // Without a context it makes its own when one is first needed.
  explicit SharedDevice(cl_device_id id, cl_context context = nullptr);

  [[nodiscard]] cl_device_id id() const { return id_; }
  cl_context context();
  [[nodiscard]] bool is(cl_device_id id, cl_context context);

  // A kernel's program or else, as a clause, why this device cannot run it.
  struct Built {
    Program program;
    std::string refusal;
  };
  const Built& program_of(std::string_view kernel);

 private:
  [[nodiscard]] Built build(std::string_view kernel) const;
  [[nodiscard]] std::string cache_key(const SpirvKernel& code) const;
  [[nodiscard]] Program load(std::string_view binary) const;
  [[nodiscard]] std::string binary_of(cl_program program) const;
  [[nodiscard]] std::string excess_of(cl_program program, const SpirvKernel& code) const;

  cl_device_id id_;
  std::string options_;
  std::mutex mutex_;
  cl_context context_;
  std::map<std::string_view, Built> programs_;
};

Kernel make_kernel(cl_program program, std::string_view name);

}  // namespace keenpoint::gpu::opencl
