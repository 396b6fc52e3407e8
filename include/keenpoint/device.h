// Where data lives and where work runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keenpoint {

struct Device {
  enum class Kind { cpu, cuda, opencl };

  Kind kind = Kind::cpu;
  int index = 0;

  static constexpr Device cpu() { return {}; }
  static constexpr Device cuda(int index = 0) { return {Kind::cuda, index}; }
  static constexpr Device opencl(int index = 0) { return {Kind::opencl, index}; }

  /// Reads "cpu", "cuda", "cuda:1", "opencl" or "opencl:1". The device need not exist.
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
