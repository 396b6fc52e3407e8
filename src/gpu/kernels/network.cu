// SuperPoint's layers for any GPU, in f32. A block takes 16x8 pixels and 64 outputs, and a thread
// 2x2 pixels and one group of outputs, so that it can pool its own. Inputs pass through shared
// memory half a chunk at a time.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/layer.h"

namespace keenpoint::gpu {

constexpr int kThreads = PortableArgs::kThreads;
constexpr int kWidth = PortableArgs::kWidth;
constexpr int kHeight = PortableArgs::kHeight;
constexpr int kQuads = kWidth * kHeight / 4;
constexpr int kStagedGroups = kGroupsPerChunk / 2;
constexpr int kStaged = kStagedGroups * kGroup;
using Group = Pack<float, kGroup>;

struct PortableShared {
  float inputs[kStaged][kHeight + 2][kWidth + 2];
  GreyTile<kWidth, kHeight> grey;
};

// A 1x1 layer's one row is folded into tiles.
template <int Side>
struct PortableTile {
  KP_INLINE PortableTile(const Block& block, const LayerArg& layer)
      : width(Side == 1 ? kWidth : layer.width),
        cells(layer.width * layer.height),
        left(block.x % divide_up(width, kWidth) * kWidth),
        top(block.x / divide_up(width, kWidth) * kHeight) {}

  // The raster position of a pixel of the tile, or -1 outside the map.
  [[nodiscard]] KP_INLINE s64 cell(int x, int y) const {
    const s64 position = s64{top + y} * width + left + x;
    return static_cast<u32>(left + x) < static_cast<u32>(width) && top + y >= 0 && position < cells
               ? position
               : -1;
  }

  int width;
  s64 cells;
  int left;
  int top;
};

// One group of the first layer, at a pixel that counts from the corner of the tile's inputs.
KP_INLINE Group first_layer(const FirstGroup& group, const GreyTile<kWidth, kHeight>& grey, int x,
                            int y) {
  Group outputs;
  KP_UNROLL
  for (int channel = 0; channel < kGroup; ++channel) {
    float sum = group.activations[channel].bias;
    KP_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) {
      sum = __builtin_fmaf(grey.values[(y + tap / 3) * grey.kPitch + x + tap % 3],
                           group.weights[tap][channel], sum);
    }
    outputs.at[channel] = activate(sum, group.activations[channel]);
  }
  return outputs;
}

template <int Side>
KP_INLINE void stage_inputs(const Block& block, const LayerArg& layer,
                            const PortableTile<Side>& tile, int first_group,
                            PortableShared& shared) {
  constexpr int kSharers = kThreads / kStagedGroups;
  const int group = block.thread / kSharers;
  constexpr int kAcross = kWidth + Side - 1;
  for (int i = block.thread % kSharers; i < kAcross * (kHeight + Side - 1); i += kSharers) {
    const int x = i % kAcross;
    const int y = i / kAcross;
    const s64 cell = tile.cell(x - Side / 2, y - Side / 2);
    Group values{};
    if (cell >= 0 && Side > 1 && layer.first.address != 0) {
      values = first_layer(
          reinterpret_cast<const FirstGroup*>(open(block, layer.first))[first_group + group],
          shared.grey, x, y);
    } else if (cell >= 0) {
      values = reinterpret_cast<const Group*>(
          open(block, layer.in))[(first_group + group) * tile.cells + cell];
    }
    KP_UNROLL
    for (int channel = 0; channel < kGroup; ++channel)
      shared.inputs[group * kGroup + channel][y][x] = values.at[channel];
  }
}

template <int Side>
KP_INLINE void write_outputs(const Block& block, const LayerArg& layer,
                             const PortableTile<Side>& tile, int group, int x, int y, Group* sums) {
  const Activation* const activations = open(block, layer.activations) + group * kGroup;
  Group pooled;
  KP_UNROLL
  for (int i = 0; i < kGroup; ++i) {
    KP_UNROLL
    for (int pixel = 0; pixel < 4; ++pixel)
      sums[pixel].at[i] = activate(sums[pixel].at[i] + activations[i].bias, activations[i]);
    pooled.at[i] = rules::Max(rules::Max(sums[0].at[i], sums[1].at[i]),
                              rules::Max(sums[2].at[i], sums[3].at[i]));
  }
  auto* const groups = reinterpret_cast<Group*>(open(block, layer.out));
  if (layer.pools != 0) {
    if (tile.cell(x + 1, y + 1) < 0) return;
    groups[(s64{group} * (layer.height / 2) + (tile.top + y) / 2) * (layer.width / 2) +
           (tile.left + x) / 2] = pooled;
    return;
  }
  KP_UNROLL
  for (int pixel = 0; pixel < 4; ++pixel) {
    const s64 cell = tile.cell(x + pixel % 2, y + pixel / 2);
    if (cell < 0) continue;
    if (layer.is_planar == 0) {
      groups[group * tile.cells + cell] = sums[pixel];
      continue;
    }
    KP_UNROLL
    for (int i = 0; i < kGroup; ++i) {
      const s64 channel = group * kGroup + i;
      if (channel < layer.outputs)
        reinterpret_cast<float*>(groups)[channel * tile.cells + cell] = sums[pixel].at[i];
    }
  }
}

template <int Side>
KP_INLINE void convolve(const Block& block, const PortableArgs& args, PortableShared& shared) {
  const LayerArg& layer = args.layer;
  const PortableTile<Side> tile(block, layer);
  const int group = block.y * kGroupsPerChunk + block.thread / kQuads;
  const int x = block.thread % (kWidth / 2) * 2;
  const int y = block.thread % kQuads / (kWidth / 2) * 2;
  if (Side > 1 && layer.first.address != 0) {
    shared.grey.load<kThreads>(block.thread, open(block, layer.image), layer.luma, tile.left,
                               tile.top);
  }

  Group sums[4] = {};
  for (int first = 0; first < layer.chunks * kChunk; first += kStaged) {
    block.barrier();
    stage_inputs(block, layer, tile, first / kGroup, shared);
    block.barrier();
    const Group* const weights = reinterpret_cast<const Group*>(open(block, layer.weights)) +
                                 (group * layer.chunks + first / kChunk) * Side * Side * kChunk +
                                 first % kChunk;
    KP_NO_UNROLL
    for (int input = 0; input < kStaged; ++input) {
      KP_UNROLL
      for (int tap = 0; tap < Side * Side; ++tap) {
        const Group weight = weights[tap * kChunk + input];
        KP_UNROLL
        for (int i = 0; i < 4 * kGroup; ++i) {
          const int pixel = i / kGroup;
          float& sum = sums[pixel].at[i % kGroup];
          sum = __builtin_fmaf(
              shared.inputs[input][y + pixel / 2 + tap / Side][x + pixel % 2 + tap % Side],
              weight.at[i % kGroup], sum);
        }
      }
    }
    block.rejoin();
  }
  write_outputs(block, layer, tile, group, x, y, sums);
}

// Blocks along y take one tap of one chunk each.
KP_INLINE void gather_patches(const Block& block, const GatherArgs& args, NoShared& /*shared*/) {
  using Piece = Pack<u32, 4>;
  const int cell = block.x * GatherArgs::kThreads + block.thread;
  if (cell >= args.cells) return;
  const int point = cell / rules::Taps::kCount;
  const int tap = block.y % kTaps;
  int x = -1;
  int y = -1;
  if (static_cast<u32>(point) < *open(block, args.points.size)) {
    const float* const xy = open(block, args.points.xy) + 2 * point;
    const rules::Taps taps(xy[0], xy[1], args.width, args.height, args.taps);
    x = taps.x(cell % rules::Taps::kCount) + tap % 3 - 1;
    y = taps.y(cell % rules::Taps::kCount) + tap / 3 - 1;
  }
  const bool exists = x >= 0 && x < args.width && y >= 0 && y < args.height;
  const int pieces = args.group_bytes / sizeof(Piece);
  const auto* const features = reinterpret_cast<const Piece*>(open(block, args.features));
  auto* const out = reinterpret_cast<Piece*>(open(block, args.out));
  for (int piece = 0; piece < pieces; ++piece) {
    Piece values[kGroupsPerChunk] = {};
    KP_UNROLL
    for (int i = 0; i < kGroupsPerChunk; ++i) {
      const s64 group = block.y / kTaps * kGroupsPerChunk + i;
      if (exists)
        values[i] = features[((group * args.height + y) * args.width + x) * pieces + piece];
    }
    KP_UNROLL
    for (int i = 0; i < kGroupsPerChunk; ++i) {
      out[(s64{block.y * kGroupsPerChunk + i} * args.cells + cell) * pieces + piece] = values[i];
    }
  }
}

KP_LONE_KERNEL(network_3x3, PortableArgs, PortableShared, convolve<3>)
KP_LONE_KERNEL(network_1x1, PortableArgs, PortableShared, convolve<1>)
KP_LONE_KERNEL(network_gather, GatherArgs, NoShared, gather_patches)

}  // namespace keenpoint::gpu
