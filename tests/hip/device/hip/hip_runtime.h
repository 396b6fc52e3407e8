// As much of HIP's kernel language as the dialect uses, for a plain C++ compiler. Its waves are 64
// wide. A shuffle is a barrier, which serves since every thread of a block takes part in each.
#pragma once

#include "../../grid.h"

#define __AMDGCN_WAVEFRONT_SIZE 64
#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static
#define __launch_bounds__(threads)
#define address_space(number) aligned(1)

#define threadIdx ::keenpoint::emulated::running.thread
#define blockIdx ::keenpoint::emulated::running.block
#define gridDim ::keenpoint::emulated::running.grid
#define __builtin_amdgcn_kernarg_segment_ptr() ::keenpoint::emulated::running.argument

#define __syncthreads ::keenpoint::emulated::barrier
#define __threadfence()
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

inline int __syncthreads_or(int value) { return keenpoint::emulated::any(value != 0) ? 1 : 0; }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1UL * a * b >> 32; }

template <typename T>
T __shfl(T value, unsigned lane, unsigned width) {
  return keenpoint::emulated::value_of_thread(threadIdx.x / width * width + lane, value);
}
template <typename T>
T __shfl_up(T value, unsigned distance, unsigned width) {
  const unsigned lane = threadIdx.x % width;
  return __shfl(value, lane >= distance ? lane - distance : lane, width);
}
template <typename T>
T __shfl_xor(T value, unsigned distance, unsigned width) {
  return __shfl(value, threadIdx.x % width ^ distance, width);
}

// Only one thread runs at a time.
inline unsigned atomicExch(unsigned* word, unsigned value) {
  const unsigned old = *word;
  *word = value;
  return old;
}
inline unsigned atomicAdd(unsigned* word, unsigned value) {
  return atomicExch(word, *word + value);
}
inline unsigned atomicAnd(unsigned* word, unsigned value) {
  return atomicExch(word, *word & value);
}
inline unsigned atomicOr(unsigned* word, unsigned value) { return atomicExch(word, *word | value); }
inline unsigned atomicMin(unsigned* word, unsigned value) {
  return atomicExch(word, *word < value ? *word : value);
}
inline unsigned atomicMax(unsigned* word, unsigned value) {
  return atomicExch(word, *word > value ? *word : value);
}
inline unsigned atomicCAS(unsigned* word, unsigned expected, unsigned value) {
  return atomicExch(word, *word == expected ? value : *word);
}
