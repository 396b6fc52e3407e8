#include "keenpoint/device.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/check.h"
#include "core/platform.h"

namespace keenpoint {
namespace {

struct KnownKind {
  Device::Kind kind;
  std::string_view name;
  Platform& (*platform)();
};

constexpr std::array kKinds{
    KnownKind{Device::Kind::cpu, "cpu", cpu_platform},
    KnownKind{Device::Kind::cuda, "cuda", cuda_platform},
    KnownKind{Device::Kind::opencl, "opencl", opencl_platform},
};

const KnownKind& known(Device::Kind kind) {
  Check("Device").choice("kind", kind, kKinds.back().kind);
  return kKinds[static_cast<std::size_t>(kind)];
}

int count_devices(const KnownKind& kind) {
  try {
    return kind.platform().device_count();
  } catch (const DeviceError&) {
    return 0;
  }
}

[[noreturn]] void refuse_missing(Device device, std::string_view reason) {
  std::string available;
  for (const Device other : devices()) available += (available.empty() ? "" : ", ") + other.name();
  throw DeviceError(
      concat("device ", device.name(), " is missing (", reason, "); available: ", available));
}

}  // namespace

Device Device::parse(std::string_view name) {
  const std::size_t colon = name.find(':');
  const auto* kind = std::ranges::find(kKinds, name.substr(0, colon), &KnownKind::name);
  bool valid = kind != kKinds.end();
  int index = 0;
  if (valid && colon != std::string_view::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, index);
    valid = parsed.ec == std::errc{} && parsed.ptr == end && index >= 0 && kind->kind != Kind::cpu;
  }
  if (!valid) {
    Check("Device").refuse("name", concat('"', name, '"'), "cpu, cuda, cuda:N, opencl or opencl:N");
  }
  return {kind->kind, index};
}

std::string Device::name() const {
  return *this == cpu() ? "cpu" : concat(known(kind).name, ":", index);
}

std::vector<Device> devices() {
  std::vector<Device> found;
  for (const KnownKind& kind : kKinds) {
    const int count = count_devices(kind);
    for (int index = 0; index < count; ++index) found.push_back({kind.kind, index});
  }
  return found;
}

std::string describe(Device device) { return platform_of(device).describe(device.index); }

Platform& platform_of(Device device) {
  Platform* platform = nullptr;
  try {
    platform = &known(device.kind).platform();
  } catch (const DeviceError& error) {
    refuse_missing(device, error.what());
  }
  if (device.index < 0 || device.index >= platform->device_count()) {
    refuse_missing(device, concat("there are ", platform->device_count(), " of its kind"));
  }
  return *platform;
}

}  // namespace keenpoint
