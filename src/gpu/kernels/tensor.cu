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
#define KP_SUMS "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
#if __CUDA_ARCH__ >= 800
#define KP_MULTIPLY(i, j)                                                                      \
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, " \
      "{%8, %9}, {%0, %1, %2, %3};"                                                            \
      : KP_SUMS                                                                                \
      : "r"(weights.even.i), "r"(weights.odd.i), "r"(weights.even.j), "r"(weights.odd.j),      \
        "r"(inputs.i), "r"(inputs.j))
#else
#define KP_MULTIPLY_ONE(i)                                                                       \
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, " \
      "%1, %2, %3};"                                                                             \
      : KP_SUMS                                                                                  \
      : "r"(weights.even.i), "r"(weights.odd.i), "r"(inputs.i))
#define KP_MULTIPLY(i, j) \
  KP_MULTIPLY_ONE(i);     \
  KP_MULTIPLY_ONE(j)
#endif
  KP_MULTIPLY(x, y);
  KP_MULTIPLY(z, w);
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
      tile.wait();
    }
    block.barrier();
    multiply_chunk(block, layer, tile, chunk, sums);
  }
  sums.write_tile(block, layer, place);
}

// Inputs come straight from device memory, and the first-level cache shares them among the warps.
KP_INLINE void convolve_pointwise(const Block& block, const TensorArgs& args,
                                  NoShared& /*shared*/) {
  constexpr int kRows = TensorArgs::kPointwiseCells / kWidth;
  const LayerArg& layer = args.layer;
  if (block.y * kChunk + block.thread / 32 * 16 >= layer.outputs) return;
  const int first = block.x * TensorArgs::kPointwiseCells;
  const s64 cells = layer.width;
  Sums<kRows> sums(block, layer);
  sums.start();

  const auto* plane =
      reinterpret_cast<const Halves*>(open(block, layer.in)) + block.thread % 4 * cells;
  const int groups = layer.chunks * kGroupsPerChunk;
#pragma unroll 2
  for (int group = 0; group < groups;
       group += kGroupsPerProduct, plane += kGroupsPerProduct * cells) {
    const Weights weights = load_weights(block, layer, group, groups);
    KP_UNROLL
    for (int row = 0; row < kRows; ++row) {
      multiply_add(
          sums.at[row], weights,
          plane[rules::Min(first + row * kWidth + block.thread % 32 / 4, layer.width - 1)]);
    }
  }

  if (layer.cell_step == 0) return sums.write(open(block, layer.out), cells, first, kWidth, kWidth);
  auto* const out = reinterpret_cast<float*>(open(block, layer.out));
  KP_UNROLL
  for (int i = 0; i < 4 * kRows; ++i) {
    const s64 cell = first + i / 4 * kWidth + sums.column + i % 2;
    const s64 channel = sums.channel + i / 2 % 2;
    if (cell < cells && channel < layer.outputs) {
      out[cell * layer.cell_step + channel * layer.channel_step] =
          sums.output(i / 4, i % 2, i / 2 % 2);
    }
  }
}

KP_KERNEL(tensor_first, TensorArgs, InputTile<kHeight>, convolve<true>)
KP_KERNEL(tensor_3x3, TensorArgs, InputTile<kHeight>, convolve<false>)
KP_KERNEL(tensor_1x1, TensorArgs, NoShared, convolve_pointwise)

}  // namespace keenpoint::gpu
