// What the two kinds of tensor-core kernel share. A team of four warps multiplies 64 outputs, 16 to
// a warp, by a tile that is 8 pixels wide. A row of the tile is then one 8x8 operand, a tap is a
// shift of its address, and a thread's sums are two neighbouring pixels of every row, which it can
// pool alone.
#pragma once

#include "gpu/kernels/layer.h"

namespace keenpoint::gpu {

constexpr int kTeam = TensorArgs::kThreads;
constexpr int kWidth = TensorArgs::kWidth;

// One pixel's group.
using Halves = uint4;

KP_INLINE u32 pack_halves(float low, float high) {
  u32 bits;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(low), "f"(high));
#else
  asm("{.reg .f16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2; mov.b32 %0, {low, "
      "high};}"
      : "=r"(bits)
      : "f"(low), "f"(high));
#endif
  return bits;
}

KP_INLINE u32 shared_address(const void* place) {
  return static_cast<u32>(__cvta_generic_to_shared(place));
}

// Where a tile lies.
struct TilePlace {
  int left;
  int top;
  s64 image;
};

// One chunk of the inputs within 1 of a tile.
template <int Height>
struct InputTile {
  static constexpr int kPitch = kWidth + 2;
  static constexpr int kPixels = kPitch * (Height + 2);
  // Two more put neighbouring groups in other banks.
  static constexpr int kGroupPitch = kPixels + 2;
  static constexpr int kSharers = kTeam / kGroupsPerChunk;

  Halves groups[kGroupsPerChunk][kGroupPitch];
  GreyTile<kWidth, Height> grey;

  // Complete after `wait` and a barrier.
  KP_INLINE void start_loading(const Block& block, const LayerArg& layer, TilePlace place,
                               int chunk) {
    const s64 plane = s64{layer.width} * layer.height;
    const auto* const in = reinterpret_cast<const Halves*>(block.resolve(layer.in.address) +
                                                           place.image * layer.in.image_stride) +
                           chunk * kGroupsPerChunk * plane;
    KP_UNROLL
    for (int first = 0; first < kPixels; first += kTeam) {
      const u32 i = first + block.thread % kTeam;
      if (i >= kPixels) break;
      const u32 x = place.left - 1 + i % kPitch;
      const u32 y = place.top - 1 + i / kPitch;
      const bool exists = x < static_cast<u32>(layer.width) && y < static_cast<u32>(layer.height);
      const Halves* from = in + (exists ? s64{y} * layer.width + x : 0);
      KP_UNROLL
      for (int group = 0; group < kGroupsPerChunk; ++group, from += plane) {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                         shared_address(&groups[group][i])),
                     "l"(from), "r"(exists ? 16 : 0)
                     : "memory");
#else
        groups[group][i] = exists ? *from : Halves{};
#endif
      }
    }
  }

  static KP_INLINE void wait() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }

  // These two stand in for loading. A barrier follows each.
  KP_INLINE void load_grey(const Block& block, const LayerArg& layer, TilePlace place) {
    grey.template load<kTeam>(block.thread % kTeam, image_of(block, layer, place), layer.luma,
                              place.left, place.top);
  }

  KP_INLINE void compute_first_layer(const Block& block, const LayerArg& layer, TilePlace place) {
    const int group = block.thread % kTeam / kSharers;
    grey.template first_layer<kSharers>(
        block.thread % kSharers, open(block, layer.first)[group], image_of(block, layer, place),
        place.left, place.top, [&](int x, int y, bool exists, const float* values) {
          const auto pair = [&](int i) {
            return exists ? pack_halves(values[i], values[i + 1]) : 0;
          };
          groups[group][y * kPitch + x] = {pair(0), pair(2), pair(4), pair(6)};
        });
  }

 private:
  static KP_INLINE Plane<const u8> image_of(const Block& block, const LayerArg& layer,
                                            TilePlace place) {
    return {block.resolve(layer.image.address) + place.image * layer.image.image_stride,
            layer.image.row_stride, layer.width, layer.height};
  }
};

// A thread's share of a tile's outputs.
template <int Height>
struct Sums {
  // In each row: the even channel's left and right pixel, then the odd channel's.
  float at[Height][4];
  int channel;  // The even one.
  int column;   // The left one.
  Activation activations[2];

  KP_INLINE Sums(const Block& block, const LayerArg& layer)
      : channel(block.y * kChunk + block.thread % kTeam / 4 * 2), column(block.thread % 4 * 2) {
    activations[0] = open(block, layer.activations)[channel];
    activations[1] = open(block, layer.activations)[channel + 1];
  }

  KP_INLINE void start() {
    KP_UNROLL
    for (int i = 0; i < 4 * Height; ++i) at[i / 4][i % 4] = activations[i % 4 / 2].bias;
  }

  [[nodiscard]] KP_INLINE float output(int row, int pixel, int odd) const {
    return activate(at[row][2 * odd + pixel], activations[odd]);
  }

  // The rows lie `pitch` pixels apart in planes of `cells`, and the first `columns` of each exist.
  KP_INLINE void write(u8* out, s64 cells, s64 first, int pitch, int columns) const {
    // Two threads swap a pixel, so that each has four channels of one and a warp fills its sectors.
    const int pixel = channel / 2 % 2;
    s64 cell = first + column + pixel;
    const bool has_column = column + pixel < columns;
    auto* to =
        reinterpret_cast<uint2*>(out) + 2 * (channel / kGroup * cells + cell) + channel / 4 % 2;
    const int rows =
        has_column ? static_cast<int>(rules::Min<s64>(cells - cell, Height * pitch)) : 0;
    KP_UNROLL
    for (int row = 0; row < Height; ++row, to += 2 * pitch) {
      const u32 left = pack_halves(output(row, 0, 0), output(row, 0, 1));
      const u32 right = pack_halves(output(row, 1, 0), output(row, 1, 1));
      const u32 other = __shfl_xor_sync(~0U, pixel == 0 ? right : left, 4);
      if (row * pitch < rows) *to = pixel == 0 ? uint2{left, other} : uint2{other, right};
    }
  }

  KP_INLINE void write_tile(const Block& block, const LayerArg& layer, TilePlace place) const {
    u8* const out = block.resolve(layer.out.address) + place.image * layer.out.image_stride;
    if (layer.pools == 0) {
      write(out, s64{layer.width} * layer.height, s64{place.top} * layer.width + place.left,
            layer.width, layer.width - place.left);
      return;
    }
    const int width = layer.width / 2;
    const int height = layer.height / 2;
    const int x = (place.left + column) / 2;
    const int rows = x < width ? height - place.top / 2 : 0;
    auto* to = reinterpret_cast<u32*>(out) +
               4 * ((s64{channel / kGroup} * height + place.top / 2) * width + x) + channel / 2 % 4;
    KP_UNROLL
    for (int row = 0; row < Height; row += 2, to += 4 * width) {
      const auto pooled = [&](int odd) {
        return fmaxf(fmaxf(output(row, 0, odd), output(row, 1, odd)),
                     fmaxf(output(row + 1, 0, odd), output(row + 1, 1, odd)));
      };
      if (row / 2 < rows) *to = pack_halves(pooled(0), pooled(1));
    }
  }
};

}  // namespace keenpoint::gpu
