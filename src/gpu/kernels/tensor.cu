// SuperPoint's layers on the tensor cores of any NVIDIA GPU. A product's inputs may be in any order
// that both sides share, so each thread brings one whole group of four, with a single load.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/tensor.h"

namespace keenpoint::gpu {

constexpr int kHeight = TensorArgs::kHeight;
constexpr int kGroupsPerProduct = 4;

// A thread's weights for its two channels, over one group.
struct Weights {
  Halves even;
  Halves odd;
};

// `index` counts the groups of the layer's chunks and taps, and `count` is their number.
KP_INLINE Weights load_weights(const Block& block, const LayerArg& layer, int index, int count) {
  const auto* const rows = reinterpret_cast<const Halves*>(open(block, layer.weights)) +
                           (block.y * count + index + block.thread % 4) * kChunk +
                           block.thread / 32 * 16 + block.thread % 32 / 4;
  return {rows[0], rows[8]};
}

KP_INLINE void multiply_add(float* sums, const Weights& weights, const Halves& inputs) {
#if __CUDA_ARCH__ >= 800
  const auto product = [&](u32 Halves::* first, u32 Halves::* second) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : KP_FOUR_SUMS(sums)
        : "r"(weights.even.*first), "r"(weights.odd.*first), "r"(weights.even.*second),
          "r"(weights.odd.*second), "r"(inputs.*first), "r"(inputs.*second));
  };
#else
  const auto product = [&](u32 Halves::* first, u32 Halves::* second) {
    multiply_add_8(sums, weights.even.*first, weights.odd.*first, inputs.*first);
    multiply_add_8(sums, weights.even.*second, weights.odd.*second, inputs.*second);
  };
#endif
  product(&Halves::x, &Halves::y);
  product(&Halves::z, &Halves::w);
}

// Each row of inputs is loaded once for the three taps above one another.
KP_INLINE void multiply_chunk(const Block& block, const LayerArg& layer,
                              const InputTile<kHeight>& tile, int chunk, Sums<kHeight>& sums) {
  KP_NO_UNROLL
  for (int step = 0; step < 3 * kGroupsPerChunk / kGroupsPerProduct; ++step) {
    const int dx = step % 3;
    const int group = step / 3 * kGroupsPerProduct;
    Weights weights[3];
    KP_UNROLL
    for (int dy = 0; dy < 3; ++dy) {
      weights[dy] =
          load_weights(block, layer, (chunk * kTaps + dy * 3 + dx) * kGroupsPerChunk + group,
                       layer.chunks * kTaps * kGroupsPerChunk);
    }
    const Halves* const column = &tile.groups[group + block.thread % 4][block.thread % 32 / 4 + dx];
    KP_UNROLL
    for (int y = 0; y < kHeight + 2; ++y) {
      const Halves inputs = column[y * InputTile<kHeight>::kPitch];
      KP_UNROLL
      for (int dy = 0; dy < 3; ++dy) {
        if (y - dy >= 0 && y - dy < kHeight) multiply_add(sums.at[y - dy], weights[dy], inputs);
      }
    }
  }
}

template <bool IsFirst>
KP_INLINE void convolve(const Block& block, const TensorArgs& args, InputTile<kHeight>& tile) {
  const LayerArg& layer = args.layer;
  const int across = divide_up(layer.width, kWidth);
  const TilePlace place{block.x % across * kWidth, block.x / across * kHeight, block.image};
  if constexpr (IsFirst) {
    tile.load_grey(block, layer, place);
    block.barrier();
    tile.compute_first_layer(block, layer, place);
  }
  Sums<kHeight> sums(block, layer);
  sums.start();
  for (int chunk = 0; chunk < layer.chunks; ++chunk) {
    if constexpr (!IsFirst) {
      block.barrier();
      tile.start_loading(block, layer, place, chunk);
      await_copies();
    }
    block.barrier();
    multiply_chunk(block, layer, tile, chunk, sums);
  }
  sums.write_tile(block, layer, place);
}

constexpr int kCells = TensorArgs::kPointwiseCells;
constexpr int kStageGroups = 2 * kGroupsPerChunk;
constexpr int kStageProducts = kStageGroups / kGroupsPerProduct;

// A 1x1 layer does little with each value, so two stages of its inputs are always on their way.
struct Stages {
  Halves groups[2][kStageGroups][kCells + 2];
};

KP_INLINE void write_planes(const Block& block, const LayerArg& layer,
                            const Sums<kCells / kWidth>& sums, int first) {
  const int count = layer.width - first - sums.column;
  KP_UNROLL
  for (int odd = 0; odd < 2; ++odd) {
    if (sums.channel + odd >= layer.outputs) return;
    float* const out = reinterpret_cast<float*>(open(block, layer.out)) +
                       s64{sums.channel + odd} * layer.width + first + sums.column;
    KP_UNROLL
    for (int i = 0; i < 2 * kCells / kWidth; ++i) {
      if (i / 2 * kWidth + i % 2 < count)
        out[i / 2 * kWidth + i % 2] = sums.output(i / 2, i % 2, odd);
    }
  }
}

KP_INLINE void convolve_pointwise(const Block& block, const TensorArgs& args, Stages& stages) {
  const LayerArg& layer = args.layer;
  const int first = block.x * kCells;
  const int groups = layer.chunks * kGroupsPerChunk;
  Weights weights[2][kStageProducts];
  const auto fetch = [&](int stage, int group) {
    if (group < groups) {
      const int cell = block.thread % kCells;
      const Halves* const from = reinterpret_cast<const Halves*>(open(block, layer.in)) +
                                 rules::Min(first + cell, layer.width - 1);
      KP_UNROLL
      for (int step = 0; step < kStageGroups; step += kTeam / kCells) {
        const int own = step + block.thread / kCells;
        start_copy(stages.groups[stage][own][cell], from + s64{group + own} * layer.width, true);
      }
      KP_UNROLL
      for (int i = 0; i < kStageProducts; ++i)
        weights[stage][i] = load_weights(block, layer, group + i * kGroupsPerProduct, groups);
    }
    commit_copies();
  };
  fetch(0, 0);
  fetch(1, kStageGroups);
  Sums<kCells / kWidth> sums(block, layer);
  sums.start();

  for (int pair = 0; pair < groups; pair += 2 * kStageGroups) {
    KP_UNROLL
    for (int stage = 0; stage < 2; ++stage) {
      const int group = pair + stage * kStageGroups;
      if (group >= groups) break;
      await_copies<1>();
      block.barrier();
      KP_UNROLL
      for (int i = 0; i < kStageProducts; ++i) {
        const Halves* const inputs =
            &stages.groups[stage][i * kGroupsPerProduct + block.thread % 4][block.thread % 32 / 4];
        KP_UNROLL
        for (int row = 0; row < kCells / kWidth; ++row)
          multiply_add(sums.at[row], weights[stage][i], inputs[row * kWidth]);
      }
      block.barrier();
      fetch(stage, group + 2 * kStageGroups);
    }
  }
  if (layer.is_planar != 0) return write_planes(block, layer, sums, first);
  sums.write(open(block, layer.out), layer.width, first, kWidth, kWidth);
}

KP_LONE_KERNEL(tensor_first, TensorArgs, InputTile<kHeight>, convolve<true>)
KP_LONE_KERNEL(tensor_3x3, TensorArgs, InputTile<kHeight>, convolve<false>)
KP_LONE_KERNEL(tensor_1x1, TensorArgs, Stages, convolve_pointwise)

}  // namespace keenpoint::gpu
