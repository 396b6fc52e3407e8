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
  // What must pass through memory: each input and each map once.
  std::size_t bytes = 0;
  // The first input, for a peer. It lasts as long as `result`.
  ImageView input{};
};

struct GpuOperation {
  std::string name;
  // The context and the images, which are on its device, outlive the result.
  std::function<Prepared(Context&, const ImageView&)> prepare;
  // Whether it is also timed on the inputs that nothing was tuned for.
  bool is_headline = false;
};

const std::vector<GpuOperation>& gpu_operations();

}  // namespace keenpoint::bench
