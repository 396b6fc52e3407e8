// The dialect's primitives in CUDA.
#pragma once

#define KP_INLINE __device__ __forceinline__
#define KP_LAMBDA
#define KP_UNROLL _Pragma("unroll")
#define KP_NO_UNROLL _Pragma("unroll 1")
#define KP_UNROLL_BARRIERS KP_UNROLL

#include "gpu/kernels/arguments.h"
#include "rules/base.h"

#define KP_KERNEL(name, Args, Shared, ...)                                              \
  extern "C" __global__ void __launch_bounds__(Args::kThreads, kResidentBlocks<Shared>) \
      name(const __grid_constant__ Args args) {                                         \
    __shared__ Shared shared;                                                           \
    await_earlier_kernels();                                                            \
    __VA_ARGS__(Block(), args, shared);                                                 \
  }

namespace keenpoint::gpu {

// From sm_90 on a kernel can be started while the one before it finishes. Every kernel calls this
// before it touches memory that another may write.
KP_INLINE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;\ngriddepcontrol.wait;" ::: "memory");
#endif
}

struct Block {
  int thread = threadIdx.x;
  int x = blockIdx.x;
  int y = blockIdx.y;
  int image = blockIdx.z;
  int count_x = gridDim.x;
  int count_y = gridDim.y;

  KP_INLINE u8* resolve(u64 address) const {
    // Not __cvta_global_to_generic, on which nvcc 13.0 can loop for ever.
    u8* const pointer = reinterpret_cast<u8*>(address);
    __builtin_assume(__isGlobal(pointer) != 0);
    return pointer;
  }

  KP_INLINE void barrier() const { __syncthreads(); }
  KP_INLINE void rejoin() const {}
  // Orders this thread's global accesses, as other blocks see them.
  KP_INLINE void fence() const { __threadfence(); }
  KP_INLINE bool any(bool value) const { return __syncthreads_or(value ? 1 : 0) != 0; }

  // Sums u32 or u64 values in thread order.
  template <int Threads, typename T>
  KP_INLINE Scanned<T> scan(T value) const {
    constexpr int kWarps = Threads / kWarp;
    __shared__ T warp_totals[kWarps];
    const int lane = thread % kWarp;
    const int warp = thread / kWarp;
    const T within_warp = scan_lanes<kWarp>(value);
    if (lane == kWarp - 1) warp_totals[warp] = within_warp;
    barrier();
    const T warp_total = warp_totals[lane % kWarps];
    barrier();
    const T across_warps = scan_lanes<kWarps>(warp_total);
    return {__shfl_sync(kAllLanes, across_warps - warp_total, warp) + within_warp - value,
            __shfl_sync(kAllLanes, across_warps, kWarps - 1)};
  }

  // The value of thread `thread ^ distance`.
  template <int Threads>
  KP_INLINE u64 exchange(u64 value, int distance) const {
    if (distance < kWarp) return __shfl_xor_sync(kAllLanes, value, distance);
    __shared__ u64 values[Threads];
    values[thread] = value;
    barrier();
    value = values[thread ^ distance];
    barrier();
    return value;
  }

 private:
  static constexpr int kWarp = 32;
  static constexpr unsigned kAllLanes = ~0U;

  template <int Lanes, typename T>
  KP_INLINE T scan_lanes(T value) const {
    KP_UNROLL
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const T earlier = __shfl_up_sync(kAllLanes, value, distance);
      if (thread % kWarp >= distance) value += earlier;
    }
    return value;
  }
};

KP_INLINE u32 read_now(const u32& word) { return word; }

KP_INLINE u32 atomic_add(u32* word, u32 value) { return atomicAdd(word, value); }
KP_INLINE u32 atomic_or(u32* word, u32 value) { return atomicOr(word, value); }
KP_INLINE u32 atomic_min(u32* word, u32 value) { return atomicMin(word, value); }
KP_INLINE u32 atomic_max(u32* word, u32 value) { return atomicMax(word, value); }
KP_INLINE u32 atomic_exchange(u32* word, u32 value) { return atomicExch(word, value); }
KP_INLINE u32 atomic_replace(u32* word, u32 expected, u32 value) {
  return atomicCAS(word, expected, value);
}
KP_INLINE u32 atomic_read(u32* word) { return *static_cast<volatile u32*>(word); }

KP_INLINE int count_bits(u32 bits) { return __popc(bits); }
KP_INLINE int lowest_bit(u32 bits) { return __ffs(bits) - 1; }
KP_INLINE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }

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

// 32768 plus a byte of the word. It costs less than a conversion, and a derivative cancels it.
KP_INLINE float offset_float(u32 word, int byte) {
  return __uint_as_float(__byte_perm(word, 0x47000000, 0x7404 | byte << 4));
}

}  // namespace keenpoint::gpu
