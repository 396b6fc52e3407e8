// How a kernel's arguments name memory, and the tile that most kernels work on. The host shares
// this header, and the one named after each kernel file.
#pragma once

#include "rules/base.h"

namespace keenpoint::gpu {

// An address is a pointer or, under OpenCL, a buffer's slot plus one above an offset. 0 is none.
constexpr int kBufferSlots = 32;
constexpr int kSlotShift = 56;

// An image for each image of the batch.
template <typename T>
struct PlaneArg {
  u64 address;
  s64 row_stride;
  s64 image_stride;
  int width;
  int height;
};

// An array for each image of the batch.
template <typename T>
struct ArrayArg {
  u64 address;
  s64 image_stride;

  // The same from a later value on. None stays none.
  [[nodiscard]] constexpr ArrayArg after(u64 values) const {
    return {address != 0 ? address + values * sizeof(T) : 0, image_stride};
  }
};

// What a scan gives a thread.
template <typename T>
struct Scanned {
  T before;
  T total;
};

// 32 threads of 4 pixels each span a tile, and a 1080p frame has about four tiles for each
// multiprocessor of an H100.
constexpr int kTileWidth = 128;
constexpr int kTileHeight = 32;

// Kernels that read their pixels in place give each block a strip of a tile, and each thread a
// column of that.
constexpr int kStripHeight = 8;
constexpr int kStripsPerTile = kTileHeight / kStripHeight;

}  // namespace keenpoint::gpu
