// The primitives that CUDA and HIP spell alike.
#pragma once

#define KP_INLINE __device__ __forceinline__
#define KP_LAMBDA
#define KP_UNROLL _Pragma("unroll")
#define KP_NO_UNROLL _Pragma("unroll 1")
#define KP_TABLE static __device__ const
#define KP_UNROLL_BARRIERS KP_UNROLL

// The vendor's dialect defines Jobs, KP_PROLOGUE and KP_ENTRY(name, Args, Shared, Parameter), in
// whose body KP_ARGUMENT(Parameter) is the argument, in place.
#define KP_LONE_KERNEL(name, Args, Shared, ...)      \
  KP_ENTRY(name, Args, Shared, Args) {               \
    __shared__ Shared shared;                        \
    KP_PROLOGUE;                                     \
    __VA_ARGS__(Block(), KP_ARGUMENT(Args), shared); \
  }

#define KP_KERNEL(name, Args, Shared, ...)          \
  KP_LONE_KERNEL(name, Args, Shared, __VA_ARGS__)   \
  KP_ENTRY(name##_jobs, Args, Shared, Jobs<Args>) { \
    __shared__ Shared shared;                       \
    const auto& jobs = KP_ARGUMENT(Jobs<Args>);     \
    Block block;                                    \
    const u32 job = block.enter_job(jobs.table);    \
    KP_PROLOGUE;                                    \
    __VA_ARGS__(block, jobs.args[job], shared);     \
  }

#include "gpu/kernels/jobs.h"
#include "rules/base.h"

namespace keenpoint::gpu {

using F64 = double;
using Estimate = double;

struct GridThread {
  int thread = threadIdx.x;
  int x = blockIdx.x;
  int y = blockIdx.y;
  int image = blockIdx.z;
  int count_x = gridDim.x;
  int count_y = gridDim.y;

  // Takes the block's place in the grid of its own job, and returns which that is.
  KP_INLINE u32 enter_job(const JobTable& table) {
    u32 job = 0;
    KP_UNROLL
    for (u32 step = kMaxJobs / 2; step > 0; step /= 2) {
      if (blockIdx.x >= table.first_blocks[job + step]) job += step;
    }
    const u32 index = blockIdx.x - table.first_blocks[job];
    count_x = static_cast<int>(table.counts_x[job]);
    count_y = table.counts_y[job];
    y = static_cast<int>(index / table.counts_x[job]);
    x = static_cast<int>(index) - y * count_x;
    return job;
  }

  KP_INLINE void barrier() const { __syncthreads(); }
  KP_INLINE void rejoin() const {}
  // Orders this thread's global accesses, as other blocks see them.
  KP_INLINE void fence() const { __threadfence(); }
  KP_INLINE bool any(bool value) const { return __syncthreads_or(value ? 1 : 0) != 0; }

  template <typename T, int Count>
  KP_INLINE T* scratch() const {
    __shared__ T values[Count];
    return values;
  }
};

KP_INLINE u32 read_now(const u32& word) { return word; }
KP_INLINE u64 read_now(const u64& word) { return word; }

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

}  // namespace keenpoint::gpu
