// How the sorting kernel divides a run of keys.
#pragma once

#include "rules/base.h"

namespace keenpoint::gpu {

// Of a run's buckets, and of a bucket's bins.
constexpr int kMostBins = 128;
// Keys for each, on average. Chosen with gpu/harris_list.
constexpr u32 kSmallestBucket = 48;
constexpr u32 kSmallestBin = 8;

// One place in each of `bins` equal stretches. Its offset varies, or the samples of a periodic
// image could all be alike.
KP_INLINE u32 sample_place(u32 sample, u32 bins, u32 length) {
  const u32 stretch = length / bins;
  return sample * stretch + static_cast<u32>(u64{sample * 0x9E3779B9U} * stretch >> 32);
}

}  // namespace keenpoint::gpu
