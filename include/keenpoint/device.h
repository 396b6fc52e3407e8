// Where data lives and where work runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keenpoint {

struct Device {
  enum class Kind { cpu, cuda, hip, opencl };

  Kind kind = Kind::cpu;
  int index = 0;

  static constexpr Device cpu() { return {}; }
  static constexpr Device cuda(int index = 0) { return {Kind::cuda, index}; }
  static constexpr Device hip(int index = 0) { return {Kind::hip, index}; }
  /// GPUs come before other OpenCL devices, and those with memory of their own come first.
  static constexpr Device opencl(int index = 0) { return {Kind::opencl, index}; }

  /// Reads "cpu", or "cuda", "hip" or "opencl" with an optional index, as in "cuda:1". The device
  /// need not exist.
  ///
  /// Also reads "opencl:" and a part of a description in any case, as in "opencl:mali", and gives
  /// the first such device. It throws DeviceError if there is none.
  static Device parse(std::string_view name);

  /// "cpu", "cuda:0" and so on.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] constexpr bool is_cpu() const { return kind == Kind::cpu; }

  friend constexpr bool operator==(Device, Device) = default;
};

/// Every device that this build can use on this machine, the CPU first.
std::vector<Device> devices();

/// The hardware behind a device, such as "NVIDIA H100 80GB HBM3".
std::string describe(Device device);

}  // namespace keenpoint
