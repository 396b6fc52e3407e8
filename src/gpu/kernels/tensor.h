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

// Copies a group, or zeros, to shared memory. A barrier follows `await_copies`.
KP_INLINE void start_copy(Halves& to, const Halves* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(&to)),
               "l"(from), "r"(exists ? 16 : 0)
               : "memory");
#else
  to = exists ? *from : Halves{};
#endif
}

// Ends a set of copies.
KP_INLINE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but the last `Pending` sets.
template <int Pending = 0>
KP_INLINE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

#define KP_FOUR_SUMS(sums) "+f"((sums)[0]), "+f"((sums)[1]), "+f"((sums)[2]), "+f"((sums)[3])

// A warp's product of 16x8 and 8x8 values.
KP_INLINE void multiply_add_8(float* sums, u32 upper, u32 lower, u32 right) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, "
      "%2, %3};"
      : KP_FOUR_SUMS(sums)
      : "r"(upper), "r"(lower), "r"(right));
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

  Halves groups[kGroupsPerChunk][kGroupPitch];
  GreyTile<kWidth, Height> grey;

  // Complete after `await_copies` and a barrier.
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
      for (int group = 0; group < kGroupsPerChunk; ++group, from += plane)
        start_copy(groups[group][i], from, exists);
    }
    commit_copies();
  }

  // These two stand in for loading. A barrier follows each.
  KP_INLINE void load_grey(const Block& block, const LayerArg& layer, TilePlace place) {
    grey.template load<kTeam>(block.thread % kTeam, image_of(block, layer, place), layer.luma,
                              place.left, place.top);
  }

  // A warp takes 16 pixels at a time. A thread brings two neighbours of two of them, and gets two
  // channels of each group.
  KP_INLINE void compute_first_layer(const Block& block, const LayerArg& layer, TilePlace place) {
    using Grey = GreyTile<kWidth, Height>;
    const auto& first = *reinterpret_cast<const TensorFirstLayer*>(open(block, layer.first));
    const int pair = block.thread % 4;
    const int row = block.thread % 32 / 4;
    u32 weights[kGroupsPerChunk];
    TensorFirstLayer::Channel channels[kGroupsPerChunk][2];
    KP_UNROLL
    for (int group = 0; group < kGroupsPerChunk; ++group) {
      weights[group] = reinterpret_cast<const u32*>(first.neighbours[group * kGroup + row])[pair];
      channels[group][0] = first.channels[group * kGroup + 2 * pair];
      channels[group][1] = first.channels[group * kGroup + 2 * pair + 1];
    }
    const auto offset_of = [](int neighbour) {
      const int tap = neighbour < kTaps / 2 ? neighbour : neighbour + 1;
      return (tap / 3 - 1) * Grey::kPitch + tap % 3 - 1;
    };
    const int offsets[] = {offset_of(2 * pair), offset_of(2 * pair + 1)};

    KP_NO_UNROLL
    for (int start = block.thread % kTeam / 32 * 16; start < kPixels; start += kTeam / 2) {
      u32 pixels[2];
      float centres[2];
      u32 differences[2];
      u32 masks[2];
      KP_UNROLL
      for (int i = 0; i < 2; ++i) {
        pixels[i] = start + 8 * i + row;
        const u32 x = rules::Min<u32>(pixels[i], kPixels - 1) % kPitch;
        const u32 y = rules::Min<u32>(pixels[i], kPixels - 1) / kPitch;
        const float* const centre = &grey.values[(y + 1) * Grey::kPitch + x + 1];
        centres[i] = *centre;
        differences[i] =
            pack_halves(centre[offsets[0]] - centres[i], centre[offsets[1]] - centres[i]);
        masks[i] = place.left - 1 + x < static_cast<u32>(layer.width) &&
                           place.top - 1 + y < static_cast<u32>(layer.height)
                       ? ~0U
                       : 0;
      }
      KP_UNROLL
      for (int group = 0; group < kGroupsPerChunk; ++group) {
        const auto* const own = channels[group];
        float sums[4];
        KP_UNROLL
        for (int i = 0; i < 4; ++i)
          sums[i] = fmaf(centres[i / 2], own[i % 2].centre, own[i % 2].bias);
        multiply_add_8(sums, differences[0], differences[1], weights[group]);
        const auto output = [&](int i) {
          return activate(sums[i], {0, 0, own[i % 2].scale, own[i % 2].shift});
        };
        KP_UNROLL
        for (int i = 0; i < 2; ++i) {
          if (kPixels % 16 == 0 || pixels[i] < kPixels) {
            reinterpret_cast<u32*>(&groups[group][pixels[i]])[pair] =
                pack_halves(output(2 * i), output(2 * i + 1)) & masks[i];
          }
        }
      }
    }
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
    const s64 cell = first + column + pixel;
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
