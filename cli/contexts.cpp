#include "contexts.h"

#include <algorithm>

#include "keenpoint/error.h"

namespace keenpoint::cli {
namespace {

// Each has a stream, so one image can go up and another come down while a third is worked on.
constexpr int kGpuContexts = 3;

// devices() would also start every OpenCL driver.
bool has_cuda() {
  try {
    describe(Device::cuda());
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

}  // namespace

Contexts::Contexts(const std::string& device, bool is_heavy, int workers, int threads) {
  // A light operation takes the CPU a fraction of what decoding does, and a GPU is slow to start.
  const Device chosen = device != "auto"         ? Device::parse(device)
                        : is_heavy && has_cuda() ? Device::cuda()
                                                 : Device::cpu();
  description_ = chosen.name() + (device == "auto" ? " (chosen by --device auto)" : "");
  const int count = chosen.is_cpu() ? workers : std::min(workers, kGpuContexts);
  for (int i = 0; i < count; ++i) {
    free_.push(&all_.emplace_back(ContextOptions{chosen, std::max(threads / workers, 1)}));
  }
}

}  // namespace keenpoint::cli
