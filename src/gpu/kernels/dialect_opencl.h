// The dialect's primitives in C++ for OpenCL. It needs no sub-groups.
#pragma once

#define KP_INLINE inline __attribute__((always_inline))
#define KP_LAMBDA
#define KP_UNROLL _Pragma("unroll")
#define KP_NO_UNROLL _Pragma("unroll 1")
#define KP_TABLE __constant const
// Compilers for CPUs make a loop nest of each stretch between barriers, so those are kept few.
#define KP_UNROLL_BARRIERS KP_NO_UNROLL

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/dialect_f64.h"
#include "gpu/kernels/dialect_packed.h"
#include "gpu/kernels/dialect_root.h"
#include "gpu/kernels/dialect_waves.h"
#include "rules/base.h"

// OpenCL has no pointers inside arguments, so every kernel takes all the buffers of its call.
#define KP_EIGHT(prefix, name)                                                                    \
  prefix name##0, prefix name##1, prefix name##2, prefix name##3, prefix name##4, prefix name##5, \
      prefix name##6, prefix name##7
#define KP_BUFFERS(prefix) \
  KP_EIGHT(prefix, a), KP_EIGHT(prefix, b), KP_EIGHT(prefix, c), KP_EIGHT(prefix, d)

#define KP_KERNEL(name, Args, Shared, ...)                                        \
  __kernel __attribute__((reqd_work_group_size(Args::kThreads, 1, 1))) void name( \
      Args args, KP_BUFFERS(__global u8*)) {                                      \
    __local Shared shared;                                                        \
    __local u64 collective[Args::kThreads];                                       \
    const WorkItem item{{KP_BUFFERS()}, collective};                              \
    const Block block{{item}};                                                    \
    __VA_ARGS__(block, args, shared);                                             \
  }
#define KP_LONE_KERNEL KP_KERNEL

namespace keenpoint::gpu {

using F64 = StoredF64;
using Estimate = int;

struct WorkItem {
  __global u8* buffers[kBufferSlots];
  volatile __local u64* collective;  // For the reason given at read_now.
  int thread = static_cast<int>(get_local_id(0));
  int x = static_cast<int>(get_group_id(0));
  int y = static_cast<int>(get_group_id(1));
  int image = static_cast<int>(get_group_id(2));
  int count_x = static_cast<int>(get_num_groups(0));
  int count_y = static_cast<int>(get_num_groups(1));

  [[nodiscard]] KP_INLINE u8* resolve(u64 address) const {
    // Choosing among the buffers, not indexing them, keeps them out of each thread's memory.
    __global u8* base = buffers[0];
    KP_UNROLL
    for (int slot = 1; slot < kBufferSlots; ++slot) {
      if (address >> kSlotShift == slot + 1) base = buffers[slot];
    }
    return base + (address & ((u64{1} << kSlotShift) - 1));
  }

  KP_INLINE void barrier() const { ::barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
  // Ends the body of each loop that holds a barrier. Without it PoCL 7.1 can run a branch at the
  // end of the body for threads that did not take it.
  KP_INLINE void rejoin() const { barrier(); }
  KP_INLINE void fence() const {
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  }

  [[nodiscard]] KP_INLINE bool any(bool value) const {
    auto* const flag = reinterpret_cast<volatile __local u32*>(collective);
    if (thread == 0) *flag = 0;
    barrier();
    if (value) ::atomic_or(flag, 1U);
    barrier();
    const bool result = *flag != 0;
    barrier();
    return result;
  }

  // The value of another thread.
  [[nodiscard]] KP_INLINE u64 value_of(int other, u64 value) const {
    collective[thread] = value;
    barrier();
    value = collective[other];
    barrier();
    return value;
  }
};

#if defined(KP_WAVE)
// Waves of a given width, with which the tests run the logic of CUDA and HIP.
struct EmulatedLanes : WorkItem {
  static constexpr int kWave = KP_WAVE;

  template <typename T, int Count>
  [[nodiscard]] KP_INLINE volatile __local u64* scratch() const {
    return collective;
  }
  template <typename T>
  [[nodiscard]] KP_INLINE T shuffle(T value, int lane) const {
    return static_cast<T>(value_of(thread - thread % kWave + lane % kWave, value));
  }
  template <typename T>
  [[nodiscard]] KP_INLINE T shuffle_up(T value, int distance) const {
    return shuffle<T>(value, thread % kWave < distance ? thread : thread - distance);
  }
  [[nodiscard]] KP_INLINE u64 shuffle_xor(u64 value, int distance) const {
    return shuffle<u64>(value, thread ^ distance);
  }
};

using Block = WaveBlock<EmulatedLanes>;
#else
struct Block : WorkItem {
  // Some threads each sum a stretch, and then every thread adds up the stretches before its own.
  template <int Threads, typename T>
  [[nodiscard]] KP_INLINE Scanned<T> scan(T value) const {
    constexpr int kStretch = 32;
    static_assert(Threads % kStretch == 0);
    collective[thread] = value;
    barrier();
    if (thread < Threads / kStretch) {
      volatile __local u64* const own = collective + thread * kStretch;
      for (int i = 1; i < kStretch; ++i) own[i] = own[i] + own[i - 1];
    }
    barrier();
    Scanned<T> result{static_cast<T>(collective[thread] - value), 0};
    for (int last = kStretch - 1; last < Threads; last += kStretch) {
      const auto sum = static_cast<T>(collective[last]);
      result.before += last < thread ? sum : 0;
      result.total += sum;
    }
    barrier();
    return result;
  }

  [[nodiscard]] KP_INLINE u64 exchange(u64 value, int distance) const {
    return value_of(thread ^ distance, value);
  }
};
#endif

// For a word that is overwritten after a barrier while its old value is still in use. PoCL 7.1
// would repeat a plain load on the far side of the barrier.
KP_INLINE u32 read_now(const volatile u32& word) { return word; }
KP_INLINE u64 read_now(const volatile u64& word) { return word; }

KP_INLINE volatile atomic_uint* as_atomic(u32* word) {
  return reinterpret_cast<volatile atomic_uint*>(word);
}
KP_INLINE u32 atomic_add(u32* word, u32 value) {
  return atomic_fetch_add_explicit(as_atomic(word), value, memory_order_relaxed);
}
KP_INLINE u32 atomic_or(u32* word, u32 value) {
  return atomic_fetch_or_explicit(as_atomic(word), value, memory_order_relaxed);
}
KP_INLINE u32 atomic_min(u32* word, u32 value) {
  return atomic_fetch_min_explicit(as_atomic(word), value, memory_order_relaxed);
}
KP_INLINE u32 atomic_max(u32* word, u32 value) {
  return atomic_fetch_max_explicit(as_atomic(word), value, memory_order_relaxed);
}
KP_INLINE u32 atomic_exchange(u32* word, u32 value) {
  return atomic_exchange_explicit(as_atomic(word), value, memory_order_relaxed);
}
KP_INLINE u32 atomic_replace(u32* word, u32 expected, u32 value) {
  atomic_compare_exchange_strong_explicit(as_atomic(word), &expected, value, memory_order_relaxed,
                                          memory_order_relaxed);
  return expected;
}
KP_INLINE u32 atomic_read(u32* word) {
  return atomic_load_explicit(as_atomic(word), memory_order_relaxed);
}

KP_INLINE int count_bits(u32 bits) { return static_cast<int>(popcount(bits)); }
KP_INLINE int lowest_bit(u32 bits) { return static_cast<int>(ctz(bits)); }
KP_INLINE u32 multiply_high(u32 a, u32 b) { return mul_hi(a, b); }

}  // namespace keenpoint::gpu
