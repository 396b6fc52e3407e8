// What the kernels of SuperPoint's layers share: the activation, and the first layer, which they
// compute into their tile of inputs so that it never reaches device memory.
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

  // Calls `write(x, y, is_in_image, outputs)` with one group's outputs for the pixels within 1 of
  // the tile, counted from the first of them. `Sharers` threads share the group, each two rows at a
  // time.
  template <int Sharers, typename Write>
  KP_INLINE void first_layer(int sharer, const FirstGroup& parameters, const Plane<const u8>& image,
                             int left, int top, const Write& write) const {
    const FirstGroup group = parameters;
    KP_NO_UNROLL
    for (u32 i = sharer; i < (Width + 2) * (Height + 2) / 2; i += Sharers) {
      const int x = i % (Width + 2);
      const int upper = i / (Width + 2) * 2;
      float window[kTaps + 3];
      KP_UNROLL
      for (int tap = 0; tap < kTaps + 3; ++tap)
        window[tap] = values[(upper + tap / 3) * kPitch + x + tap % 3];
      KP_UNROLL
      for (int row = 0; row < 2; ++row) {
        float outputs[kGroup];
        KP_UNROLL
        for (int channel = 0; channel < kGroup; ++channel) {
          float sum = group.activations[channel].bias;
          KP_UNROLL
          for (int tap = 0; tap < kTaps; ++tap)
            sum = __builtin_fmaf(window[3 * row + tap], group.weights[tap][channel], sum);
          const Activation& activation = group.activations[channel];
          outputs[channel] = activate(sum, {0, 0, activation.scale, activation.shift});
        }
        write(x, upper + row, image.contains(left - 1 + x, top - 1 + upper + row), outputs);
      }
    }
  }
};

}  // namespace keenpoint::gpu
