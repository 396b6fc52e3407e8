#include "core/platform.h"

#include <hwy/detect_targets.h>
#include <hwy/targets.h>
#include <oneapi/tbb/info.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/check.h"
#include "cpu/backend.h"

namespace keenpoint {
namespace {

constexpr std::size_t kAlignment = 64;

class CpuPlatform final : public Platform {
 public:
  [[nodiscard]] int device_count() const override { return 1; }

  [[nodiscard]] std::string describe(int /*index*/) const override {
    return concat(tbb::info::default_concurrency(), " threads, ",
                  hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  }

  std::shared_ptr<void> allocate(int /*index*/, std::size_t bytes) override {
    // Not the aligned new: in glibc it cannot reuse the gap that a block of the same size has left,
    // so a loop over frames would hold hundreds of megabytes of gaps.
    std::size_t room = std::min<std::size_t>(bytes, PTRDIFF_MAX) + kAlignment;
    void* place = ::operator new(room);
    std::shared_ptr<void> block(place, [](void* memory) { ::operator delete(memory); });
    return {std::move(block), std::align(kAlignment, bytes, place, room)};
  }

  std::unique_ptr<Backend> make_backend(int /*index*/, const BackendOptions& options) override {
    return cpu::make_backend(options.threads);
  }
};

}  // namespace

Platform& cpu_platform() {
  // Never destroyed, since other threads may still be in calls at exit.
  static auto* const platform = new CpuPlatform;
  return *platform;
}

}  // namespace keenpoint
