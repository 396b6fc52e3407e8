// Splits rows into strips that are narrow enough for their rolling rows to stay in L1.
#pragma once

#include "cpu/plane.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

// For u8 pixels and given gradients, and for wide pixels. Chosen with the benchmark's cpu/harris_*
// and cpu/good_features rows.
constexpr int kStripWidth = 640;
constexpr int kWideStripWidth = 320;

inline void for_each_strip(Worker& worker, int width, int widest, Task<Range> visit) {
  constexpr int kAlignment = 64;
  const int step = round_up(divide_up(width, divide_up(width, widest)), kAlignment);
  for (int left = 0; left < width; left += step) {
    const ScratchScope scope(worker);
    visit(Range{left, std::min(left + step, width)});
  }
}

}  // namespace keenpoint::cpu
