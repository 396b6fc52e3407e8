#include "keenpoint/device.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>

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
    KnownKind{Device::Kind::hip, "hip", hip_platform},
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

[[noreturn]] void refuse_missing(std::string_view name, std::string_view reason) {
  std::string available;
  for (const Device other : devices()) {
    available += other.is_cpu() ? "cpu" : concat(", ", other.name(), " (", describe(other), ")");
  }
  throw DeviceError(concat("device ", name, " is missing (", reason, "); available: ", available));
}

// `name()` is called only to report a failure.
template <typename Name>
Platform& start(const KnownKind& kind, const Name& name) {
  try {
    return kind.platform();
  } catch (const DeviceError& error) {
    refuse_missing(name(), error.what());
  }
}

int find_described(const KnownKind& kind, std::string_view words) {
  const auto name = [&] { return concat(kind.name, ":", words); };
  const Platform& platform = start(kind, name);
  const auto lower = [](char letter) { return std::tolower(letter, std::locale::classic()); };
  for (int index = 0; index < platform.device_count(); ++index) {
    const std::string description = platform.describe(index);
    if (!std::ranges::search(description, words, {}, lower, lower).empty()) return index;
  }
  refuse_missing(name(), "no description has those words" + platform.passed_over());
}

}  // namespace

Device Device::parse(std::string_view name) {
  const std::size_t colon = name.find(':');
  const auto* kind = std::ranges::find(kKinds, name.substr(0, colon), &KnownKind::name);
  bool valid = kind != kKinds.end();
  int index = 0;
  if (valid && colon != std::string_view::npos) {
    const std::string_view rest = name.substr(colon + 1);
    if (kind->kind == Kind::opencl && rest.find_first_not_of("-0123456789") != rest.npos) {
      return opencl(find_described(*kind, rest));
    }
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(end - rest.size(), end, index);
    valid = parsed.ec == std::errc{} && parsed.ptr == end && index >= 0 && kind->kind != Kind::cpu;
  }
  if (!valid) {
    Check("Device").refuse("name", concat('"', name, '"'),
                           "cpu, cuda, cuda:N, hip, hip:N, opencl, opencl:N or opencl:WORDS");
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
  Platform& platform = start(known(device.kind), [&] { return device.name(); });
  if (!platform.has_device(device.index)) {
    refuse_missing(device.name(), concat("there are ", platform.device_count(), " of its kind",
                                         platform.passed_over()));
  }
  return platform;
}

}  // namespace keenpoint
