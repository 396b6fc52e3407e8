// What the kernels of SuperPoint's layers share. They compute the first layer from a tile of grey
// into their tile of inputs, so that it never reaches device memory.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/kernels/network.h"

namespace keenpoint::gpu {

// The sum includes the bias.
KP_INLINE float activate(float sum, const Activation& activation) {
  return __builtin_fmaf(__builtin_fmaxf(sum, activation.least), activation.scale, activation.shift);
}

// The grey pixels within 2 of a tile.
template <int Width, int Height>
struct GreyTile {
  static constexpr int kPitch = Width + 4;
  static constexpr int kSize = kPitch * (Height + 4);

  float values[kSize];

  // A barrier must follow.
  template <int Threads>
  KP_INLINE void load(int thread, const Plane<const u8>& image, const LumaPlan& plan, int left,
                      int top) {
    const auto fill = [&](const LumaPlan& luma) {
      constexpr int kSteps = divide_up<int>(kSize, Threads);
      float loaded[kSteps];
      KP_UNROLL
      for (int step = 0; step < kSteps; ++step) {
        const u32 i = step * Threads + thread;
        const int x = left - 2 + static_cast<int>(i % kPitch);
        const int y = top - 2 + static_cast<int>(i / kPitch);
        loaded[step] = i < kSize && image.contains(x, y) ? rules::luma(image.row(y), x, luma) : 0;
      }
      KP_UNROLL
      for (int step = 0; step < kSteps; ++step) {
        if (step * Threads + thread < kSize) values[step * Threads + thread] = loaded[step];
      }
    };
    // Without branches between them, the usual kind's loads are under way together.
    if (plan.pixel_bytes == 1) {
      fill({PixelType::u8, 1, 1, 0, ColorOrder::rgb, plan.scale});
    } else {
      fill(plan);
    }
  }
};

}  // namespace keenpoint::gpu
