// A block's collective operations, for hardware that runs threads in waves whose lanes can read
// each other's values. It is right for any width from 32 to the block's size.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/base.h"

namespace keenpoint::gpu {

// `Lanes` gives `thread`, `barrier`, the width `kWave`, the three shuffles within a wave, and
// `scratch`, which is shared memory that is free between barriers.
template <typename Lanes>
struct WaveBlock : Lanes {
  using Lanes::barrier, Lanes::kWave, Lanes::thread;

  // Sums u32 or u64 values in thread order.
  template <int Threads, typename T>
  [[nodiscard]] KP_INLINE Scanned<T> scan(T value) const {
    constexpr int kWaves = Threads / kWave;
    static_assert(Threads % kWave == 0 && kWaves <= kWave);
    auto* const wave_totals = this->template scratch<T, kWaves>();
    const int lane = thread % kWave;
    const int wave = thread / kWave;
    const T within_wave = scan_lanes<kWave, T>(value);
    if (lane == kWave - 1) wave_totals[wave] = within_wave;
    barrier();
    const T wave_total = wave_totals[lane % kWaves];
    barrier();
    const T across_waves = scan_lanes<kWaves, T>(wave_total);
    return {this->template shuffle<T>(across_waves - wave_total, wave) + within_wave - value,
            this->template shuffle<T>(across_waves, kWaves - 1)};
  }

  // The value of thread `thread ^ distance`, for a distance under 32.
  [[nodiscard]] KP_INLINE u64 exchange(u64 value, int distance) const {
    return this->shuffle_xor(value, distance);
  }

 private:
  template <int Count, typename T>
  [[nodiscard]] KP_INLINE T scan_lanes(T value) const {
    KP_UNROLL
    for (int distance = 1; distance < Count; distance *= 2) {
      const T earlier = this->template shuffle_up<T>(value, distance);
      if (thread % kWave >= distance) value += earlier;
    }
    return value;
  }
};

}  // namespace keenpoint::gpu
