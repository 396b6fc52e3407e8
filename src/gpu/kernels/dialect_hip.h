// The dialect's primitives in HIP.
#pragma once

#include <hip/hip_runtime.h>

#include "gpu/kernels/dialect_grid.h"

#include "gpu/kernels/dialect_packed.h"
#include "gpu/kernels/dialect_root.h"
#include "gpu/kernels/dialect_waves.h"

// HIP's second launch bound counts waves, not blocks, so kResidentBlocks does not carry over.
#define KP_ENTRY(name, Args, Shared, Parameter) \
  extern "C" __global__ void __launch_bounds__(Args::kThreads) name(Parameter)
// Taken by its name, a large argument would be copied to each thread's scratch memory.
#define KP_ARGUMENT(Parameter) (*(const Parameter*)__builtin_amdgcn_kernarg_segment_ptr())
#define KP_PROLOGUE

namespace keenpoint::gpu {

template <typename Args>
using Jobs = JobsWithin<Args, kHipJobBytes>;

struct HipLanes : GridThread {
  // ROCm 7 has dropped the first macro, and ROCm 5 lacks the second.
#if defined(__AMDGCN_WAVEFRONT_SIZE)
  static constexpr int kWave = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__GFX9__)
  static constexpr int kWave = 64;
#else
  static constexpr int kWave = 32;
#endif

  KP_INLINE u8* resolve(u64 address) const {
    // Through the global address space, which spares the accesses a test of their own.
    return (u8*)reinterpret_cast<__attribute__((address_space(1))) u8*>(address);
  }

  template <typename T>
  KP_INLINE T shuffle(T value, int lane) const {
    return __shfl(value, lane, kWave);
  }
  template <typename T>
  KP_INLINE T shuffle_up(T value, int distance) const {
    return __shfl_up(value, distance, kWave);
  }
  KP_INLINE u64 shuffle_xor(u64 value, int distance) const {
    return __shfl_xor(value, distance, kWave);
  }
};

using Block = WaveBlock<HipLanes>;

}  // namespace keenpoint::gpu
