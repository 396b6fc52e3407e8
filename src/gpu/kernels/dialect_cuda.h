// The dialect's primitives in CUDA.
#pragma once

#include "gpu/kernels/dialect_grid.h"

#include "gpu/kernels/dialect_waves.h"

#define KP_ENTRY(name, Args, Shared, Parameter)                                         \
  extern "C" __global__ void __launch_bounds__(Args::kThreads, kResidentBlocks<Shared>) \
      name(const __grid_constant__ Parameter argument)
#define KP_ARGUMENT(Parameter) argument
#define KP_PROLOGUE await_earlier_kernels()

namespace keenpoint::gpu {

template <typename Args>
using Jobs = JobsWithin<Args, kCudaJobBytes>;

// From sm_90 on a kernel can be started while the one before it finishes. Every kernel calls this
// before it touches memory that another may write.
KP_INLINE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;\ngriddepcontrol.wait;" ::: "memory");
#endif
}

struct CudaLanes : GridThread {
  static constexpr int kWave = 32;
  static constexpr unsigned kAllLanes = ~0U;

  KP_INLINE u8* resolve(u64 address) const {
    // Not __cvta_global_to_generic, on which nvcc 13.0 can loop for ever.
    u8* const pointer = reinterpret_cast<u8*>(address);
    __builtin_assume(__isGlobal(pointer) != 0);
    return pointer;
  }

  template <typename T>
  KP_INLINE T shuffle(T value, int lane) const {
    return __shfl_sync(kAllLanes, value, lane);
  }
  // A lane with none that far before it gets its own value.
  template <typename T>
  KP_INLINE T shuffle_up(T value, int distance) const {
    return __shfl_up_sync(kAllLanes, value, distance);
  }
  KP_INLINE u64 shuffle_xor(u64 value, int distance) const {
    return __shfl_xor_sync(kAllLanes, value, distance);
  }
};

using Block = WaveBlock<CudaLanes>;

// Two u16 lanes.
struct Pair16 {
  u32 bits;
};
// NOLINTBEGIN(readability-identifier-naming): lane operations keep Highway's names.
KP_INLINE Pair16 Min(Pair16 a, Pair16 b) { return {__vminu2(a.bits, b.bits)}; }
KP_INLINE Pair16 Max(Pair16 a, Pair16 b) { return {__vmaxu2(a.bits, b.bits)}; }
// NOLINTEND(readability-identifier-naming)

// |a - b| in each of four bytes.
KP_INLINE u32 byte_differences(u32 a, u32 b) { return __vabsdiffu4(a, b); }

// 255 in each byte where a > b.
KP_INLINE u32 bytes_greater(u32 a, u32 b) { return __vcmpgtu4(a, b); }

// Each hexadecimal digit of `picks` names one of the eight bytes of `low` and `high`.
KP_INLINE u32 pick_bytes(u32 low, u32 high, u32 picks) { return __byte_perm(low, high, picks); }

// 32768 plus a byte of the word. It costs less than a conversion, and a derivative cancels it.
KP_INLINE float offset_float(u32 word, int byte) {
  return __uint_as_float(__byte_perm(word, 0x47000000, 0x7404 | byte << 4));
}

// One Newton step from the hardware's estimate rounds correctly. The compiler's own root takes the
// same step, but branches away for zeros and tiny values, which keeps roots from overlapping.
KP_INLINE float exact_root(float value) {
  const bool is_tiny = value < 0x1p-64F;
  const float scaled = is_tiny ? value * 0x1p96F : value;
  float inverse = 0;  // NOLINT(misc-const-correctness): the assembly writes it.
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(scaled));
  const float near = scaled * inverse;
  const float root = __fmaf_rn(__fmaf_rn(-near, near, scaled), inverse * 0.5F, near);
  if (value == 0 || value == __builtin_inff()) return value;
  return is_tiny ? root * 0x1p-48F : root;
}

}  // namespace keenpoint::gpu

// The rules take their roots through the builtin.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define __builtin_sqrtf(value) ::keenpoint::gpu::exact_root(value)
