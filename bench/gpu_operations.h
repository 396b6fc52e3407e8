// The calls that are timed on the GPU. Each also runs on the CPU, which gives the right result.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "keenpoint/keenpoint.h"

namespace keenpoint::bench {

struct Prepared {
  // A list's call waits for its counts. A map's only queues its work.
  std::function<void()> queue;
  std::function<std::vector<std::byte>()> result;
};

struct GpuOperation {
  std::string name;
  // The context and the images, which are on its device, outlive the result.
  std::function<Prepared(Context&, const ImageView&)> prepare;
};

const std::vector<GpuOperation>& gpu_operations();

}  // namespace keenpoint::bench
