// What the benchmarks of a CUDA GPU start with.
#pragma once

#include <algorithm>
#include <iostream>

#include "keenpoint/device.h"

namespace keenpoint::bench {

// Says so, too.
inline bool lacks_gpu() {
  if (std::ranges::contains(devices(), Device::cuda())) return false;
  std::cout << "There is no CUDA GPU to time.\n";
  return true;
}

}  // namespace keenpoint::bench
