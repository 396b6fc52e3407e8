// Lanes are channels. A tile's patch is transformed down and then across; each of its 64 points is
// one matrix product over all tiles of the block; and the way back ends with the activation and the
// pooling. A tile's result does not depend on the block that it is in.

#include "cpu/superpoint/convolution.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/superpoint/convolution.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

using D = Tag<float>;
using V = hn::Vec<D>;
constexpr int kMostLanes = kVectorBytes / sizeof(float);

KP_INLINE V add_times(V sum, float factor, V value) {
  return hn::MulAdd(hn::Set(D(), factor), value, sum);
}

template <typename Read, typename Write>
KP_INLINE void to_points(const Read& read, const Write& write) {
  const V v1 = read(1);
  const V v2 = read(2);
  const V v3 = read(3);
  const V v4 = read(4);
  const V v5 = read(5);
  const V v6 = read(6);
  const auto write_pair = [&](int index, V even, V odd) KP_LAMBDA {
    write(index, hn::Add(even, odd));
    write(index + 1, hn::Sub(even, odd));
  };
  const auto write_doubled = [&](int index, V even, V half_odd) KP_LAMBDA {
    write(index, add_times(even, 2, half_odd));
    write(index + 1, hn::NegMulAdd(hn::Set(D(), 2), half_odd, even));
  };
  write(0, add_times(hn::Sub(read(0), v6), 5.25F, hn::Sub(v4, v2)));
  write(7, add_times(hn::Sub(read(7), v1), 5.25F, hn::Sub(v3, v5)));
  write_pair(1, add_times(hn::Add(v2, v6), -4.25F, v4), add_times(hn::Add(v1, v5), -4.25F, v3));
  write_doubled(3, add_times(add_times(v6, 0.25F, v2), -1.25F, v4),
                add_times(add_times(v5, 0.25F, v1), -1.25F, v3));
  write_doubled(5, add_times(v6, 4, add_times(v2, -1.25F, v4)),
                add_times(add_times(v1, 0.25F, v5), -1.25F, v3));
}

// Gives the outputs in pairs.
template <typename Read, typename Write>
KP_INLINE void from_points(const Read& read, const Write& write) {
  const V even1 = hn::Add(read(1), read(2));
  const V odd1 = hn::Sub(read(1), read(2));
  const V even2 = hn::Add(read(3), read(4));
  const V odd2 = hn::Sub(read(3), read(4));
  const V even3 = hn::Add(read(5), read(6));
  const V odd3 = hn::Sub(read(5), read(6));
  const auto even = [&](float power) KP_LAMBDA {
    return add_times(add_times(even1, power, even2), 1 / power, even3);
  };
  const auto odd = [&](float power) KP_LAMBDA {
    return add_times(add_times(odd1, power, odd2), 1 / power, odd3);
  };
  write(0, hn::Add(hn::Add(read(0), even1), hn::Add(even2, even3)), odd(2));
  write(1, even(4), odd(8));
  write(2, even(16), hn::Add(odd(32), read(7)));
}

// Returns the function from a sum with its bias to an output.
KP_INLINE auto activation_of(const Layer& layer, int channel) {
  return [scale = &layer.scale[channel], shift = &layer.shift[channel]](V sum) KP_LAMBDA {
    return hn::MulAdd(hn::Max(sum, hn::Zero(D())), hn::LoadU(D(), scale), hn::LoadU(D(), shift));
  };
}

template <int Channels>
void put_channels(const TileBlock& block, int tile, const Patch& rows) {
  const D d;
  const std::ptrdiff_t point_pitch = block.point_pitch;
  float* const points = block.values + point_pitch + tile * block.row_pitch;
  const Patch patch = rows;
  HWY_ALIGN_MAX float half_done[kPatchPoints][kMostLanes];
  for (int channel = 0; channel < Channels; channel += lanes_of(d)) {
    for (int y = 0; y < kPatchSide; ++y) {
      const float* const row = patch[y] + channel;
      to_points([&](int x) KP_LAMBDA { return hn::Load(d, row + x * Channels); },
                [&](int x, V value)
                    KP_LAMBDA { hn::Store(value, d, half_done[x * kPatchSide + y]); });
    }
    for (int x = 0; x < kPatchSide; ++x) {
      float* const column = points + x * point_pitch + channel;
      to_points([&](int y) KP_LAMBDA { return hn::Load(d, half_done[x * kPatchSide + y]); },
                [&](int y, V value)
                    KP_LAMBDA { hn::Store(value, d, column + y * kPatchSide * point_pitch); });
    }
  }
}

void put_tile(const TileBlock& block, int tile, const Patch& patch) {
  if (block.layer.spec.inputs == kFeatures) {
    put_channels<kFeatures>(block, tile, patch);
  } else {
    put_channels<kLayers[0].outputs>(block, tile, patch);
  }
}

template <bool Pools>
void get_channels(const TileBlock& block, int tile, const Places& places) {
  const D d;
  const Layer& layer = *block.layer.plain;
  const std::ptrdiff_t point_pitch = block.point_pitch;
  const float* const points = block.values + tile * block.row_pitch;
  HWY_ALIGN_MAX float half_done[kTileSide * kPatchSide][kMostLanes];
  HWY_ALIGN_MAX float upper[kTileSide / 2][kMostLanes];
  for (int channel = 0; channel < layer.spec.outputs; channel += lanes_of(d)) {
    for (int x = 0; x < kPatchSide; ++x) {
      const float* const column = points + x * point_pitch + channel;
      from_points([&](int y)
                      KP_LAMBDA { return hn::Load(d, column + y * kPatchSide * point_pitch); },
                  [&](int pair, V first, V second) KP_LAMBDA {
                    hn::Store(first, d, half_done[2 * pair * kPatchSide + x]);
                    hn::Store(second, d, half_done[(2 * pair + 1) * kPatchSide + x]);
                  });
    }
    const V bias = hn::LoadU(d, &layer.bias[channel]);
    const auto activate = activation_of(layer, channel);
    KP_UNROLL
    for (int y = 0; y < kTileSide; ++y) {
      // The point at 1 goes into every output once.
      const auto read = [&](int x) KP_LAMBDA {
        const V value = hn::Load(d, half_done[y * kPatchSide + x]);
        return x == 1 ? hn::Add(value, bias) : value;
      };
      from_points(read, [&](int pair, V first, V second) KP_LAMBDA {
        if constexpr (Pools) {
          const V greater = hn::Max(activate(first), activate(second));
          if (y % 2 == 0) return hn::Store(greater, d, upper[pair]);
          hn::Store(hn::Max(greater, hn::Load(d, upper[pair])), d,
                    places[y / 2 * (kTileSide / 2) + pair] + channel);
        } else {
          hn::Store(activate(first), d, places[y * kTileSide + 2 * pair] + channel);
          hn::Store(activate(second), d, places[y * kTileSide + 2 * pair + 1] + channel);
        }
      });
    }
  }
}

void get_tile(const TileBlock& block, int tile, const Places& places) {
  (block.layer.spec.pools ? get_channels<true> : get_channels<false>)(block, tile, places);
}

// The vectors of outputs that a group of rows keeps in registers, of which x86 before AVX-512
// has 16.
constexpr int kVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;

// SVE has no arrays of vectors.
#define KP_EACH_ROW(apply) apply(0) apply(1) apply(2) apply(3) apply(4) apply(5)
#define KP_SUMS(row) a##row, b##row, c##row, e##row

// `ahead` is memory that a later call will need: a little of it is fetched with each input.
KP_INLINE void multiply_group(const float* in, std::ptrdiff_t in_pitch, const float* matrix,
                              int inputs, int first_output, float* out, std::ptrdiff_t out_pitch,
                              const float* ahead, int ahead_step) {
  const D d;
  const auto weights_of = [&](int vector) KP_LAMBDA {
    const unsigned output = first_output + vector % kVectors * lanes_of(d);
    return matrix + output / kPanel * kPanel * inputs + output % kPanel;
  };
  const float* const weights[] = {weights_of(0), weights_of(1), weights_of(2), weights_of(3)};
#define KP_CLEAR(row) V a##row = hn::Zero(d), b##row = a##row, c##row = a##row, e##row = a##row;
  KP_EACH_ROW(KP_CLEAR)
  // Unrolled, it makes GCC spill a sum.
  KP_NO_UNROLL
  for (std::ptrdiff_t input = 0; input < inputs; ++input, ahead += ahead_step) {
    __builtin_prefetch(ahead, 0, 2);
    if constexpr (kVectors > 2) __builtin_prefetch(ahead + kPanel, 0, 2);
    const auto weight = [&](int vector)
                            KP_LAMBDA { return hn::Load(d, weights[vector] + input * kPanel); };
    const auto add = [&](int row, V& a, V& b, V& c, V& e) KP_LAMBDA {
      const V value = hn::Set(d, in[row * in_pitch + input]);
      a = hn::MulAdd(value, weight(0), a);
      b = hn::MulAdd(value, weight(1), b);
      if constexpr (kVectors > 2) {
        c = hn::MulAdd(value, weight(2), c);
        e = hn::MulAdd(value, weight(3), e);
      }
    };
#define KP_ADD(row) add(row, KP_SUMS(row));
    KP_EACH_ROW(KP_ADD)
  }
  const auto store = [&](int row, V a, V b, V c, V e) KP_LAMBDA {
    float* const to = out + row * out_pitch + first_output;
    hn::Store(a, d, to);
    hn::Store(b, d, to + lanes_of(d));
    if constexpr (kVectors > 2) {
      hn::Store(c, d, to + 2 * lanes_of(d));
      hn::Store(e, d, to + 3 * lanes_of(d));
    }
  };
#define KP_STORE(row) store(row, KP_SUMS(row));
  KP_EACH_ROW(KP_STORE)
}

// The weights come from far caches, and are read once for all rows. So while the groups of rows
// work on some panels, they fetch the next between them.
void multiply(const PackedLayer& layer, int index, const float* in, std::ptrdiff_t in_pitch,
              int rows, float* out, std::ptrdiff_t out_pitch) {
  const int inputs = layer.spec.inputs;
  const int step = kVectors * lanes_of(D());
  const int groups = divide_up(rows, kRowGroup);
  const int ahead_step = divide_up(step, groups);
  const float* const matrix = layer.matrix(index);
  for (int output = 0; output < layer.spec.outputs; output += step) {
    const float* ahead = matrix + (output + step) * inputs;
    for (int row = 0; row < rows; row += kRowGroup, ahead += inputs * ahead_step) {
      multiply_group(in + row * in_pitch, in_pitch, matrix, inputs, output, out + row * out_pitch,
                     out_pitch, ahead, ahead_step);
    }
  }
}

void first_layer_patch(const PackedLayer& layer, const float* grey, float* out) {
  const D d;
  constexpr int kOutputs = kLayers[0].outputs;
  constexpr int kPitch = kPatchSide + 2;
  for (int channel = 0; channel < kOutputs; channel += lanes_of(d)) {
    const V bias = hn::LoadU(d, &layer.plain->bias[channel]);
    const auto activate = activation_of(*layer.plain, channel);
    const float* const weights = layer.matrix(0) + channel;
    for (int y = 0; y < kPatchSide; ++y) {
      KP_UNROLL
      for (int x = 0; x < kPatchSide; ++x) {
        V sum = bias;
        KP_UNROLL
        for (int tap = 0; tap < 9; ++tap) {
          sum = hn::MulAdd(hn::Set(d, grey[(y + tap / 3) * kPitch + x + tap % 3]),
                           hn::Load(d, weights + tap * kOutputs), sum);
        }
        hn::Store(activate(sum), d, out + (y * kPatchSide + x) * kOutputs + channel);
      }
    }
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(put_tile);
HWY_EXPORT(get_tile);
HWY_EXPORT(multiply);
HWY_EXPORT(first_layer_patch);

TileBlock::TileBlock(Workspace& scratch, const PackedLayer& packed_layer, int count)
    : layer(packed_layer),
      tiles(count),
      row_pitch(std::max(layer.spec.inputs, layer.spec.outputs)),
      // One more line keeps a tile's points out of each other's cache sets.
      point_pitch(round_up(tiles, kRowGroup) * row_pitch + kPanel),
      values(scratch.take<float>((kPatchPoints + 1) * point_pitch)) {
  for (int point = 1; point <= kPatchPoints; ++point) {
    float* const rows = values + point * point_pitch;
    std::fill(rows + tiles * row_pitch, rows + round_up(tiles, kRowGroup) * row_pitch, 0);
  }
}

void TileBlock::put(int tile, const Patch& patch) const {
  HWY_DYNAMIC_DISPATCH(put_tile)(*this, tile, patch);
}

void TileBlock::multiply() const {
  for (int point = 0; point < kPatchPoints; ++point) {
    float* const products = values + point * point_pitch;
    HWY_DYNAMIC_DISPATCH(multiply)(layer, point, products + point_pitch, row_pitch, tiles, products,
                                   row_pitch);
  }
}

void TileBlock::get(int tile, const Places& places) const {
  HWY_DYNAMIC_DISPATCH(get_tile)(*this, tile, places);
}

void first_layer(const PackedLayer& layer, const float* grey, float* out) {
  HWY_DYNAMIC_DISPATCH(first_layer_patch)(layer, grey, out);
}

void multiply_rows(const PackedLayer& layer, const float* in, int rows, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply)(layer, 0, in, layer.spec.inputs, rows, out, layer.padded_outputs);
}

}  // namespace keenpoint::cpu
#endif
