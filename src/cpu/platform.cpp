#include "core/platform.h"

#include <hwy/detect_targets.h>
#include <hwy/targets.h>
#include <oneapi/tbb/info.h>

#include <new>

#include "core/check.h"
#include "cpu/backend.h"

namespace keenpoint {
namespace {

constexpr std::align_val_t kAlignment{64};

class CpuPlatform final : public Platform {
 public:
  [[nodiscard]] int device_count() const override { return 1; }

  [[nodiscard]] std::string describe(int /*index*/) const override {
    return concat(tbb::info::default_concurrency(), " threads, ",
                  hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  }

  std::shared_ptr<void> allocate(int /*index*/, std::size_t bytes) override {
    return {::operator new(bytes, kAlignment),
            [](void* memory) { ::operator delete(memory, kAlignment); }};
  }

  std::unique_ptr<Backend> make_backend(int /*index*/, const BackendOptions& options) override {
    return cpu::make_backend(options.threads);
  }
};

}  // namespace

Platform& cpu_platform() {
  static CpuPlatform platform;
  return platform;
}

}  // namespace keenpoint
