// The arguments of SuperPoint's layers, which all three kinds of kernel share.
//
// A feature map is planes of 8 channels, a group: [group][y][x][8]. Its values are f16 for tensor
// cores, and otherwise f32. A layer reads its inputs in chunks of 64 channels, each tap by tap, so
// a 3x3 layer's weights also serve a 1x1 layer on gathered patches.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/points_arg.h"
#include "rules/superpoint.h"

namespace keenpoint::gpu {

constexpr int kGroup = 8;
constexpr int kChunk = 64;
constexpr int kGroupsPerChunk = kChunk / kGroup;
constexpr int kTaps = 9;

// What ends a channel: max(sum + bias, least) scale + shift.
struct alignas(16) Activation {
  float bias;
  float least;
  float scale;
  float shift;
};

// One group of the first layer, for the portable kernel.
struct alignas(16) FirstGroup {
  float weights[kTaps][kGroup];
  Activation activations[kGroup];
};

// The first layer for tensor cores. They weigh only each neighbour's difference from the centre,
// which leaves the pixels' common brightness to f32.
struct TensorFirstLayer {
  // Grey is scaled so that the differences of 8-bit pixels are exact in f16.
  static constexpr float kWhite = 255.0F / 256;

  struct alignas(16) Channel {
    float bias;
    float centre;  // The sum of all nine weights.
    float scale;
    float shift;
  };

  Half neighbours[kChunk][kTaps - 1];
  Channel channels[kChunk];
};

// Blocks along y take 64 outputs each.
struct LayerArg {
  // If `first` is given, the inputs are what the first layer makes of the image.
  ArrayArg<const u8> first;
  PlaneArg<const u8> image;
  LumaPlan luma;

  ArrayArg<const u8> in;
  int width;  // A 1x1 layer sees one long row.
  int height;
  int chunks;
  int outputs;
  int pools;
  ArrayArg<const u8> weights;
  ArrayArg<const Activation> activations;

  ArrayArg<u8> out;
  int is_planar;  // The output is not a feature map, but a plane of f32 for each channel.
};

// Weights are f32: [output group][chunk][tap][input][8 outputs].
struct PortableArgs {
  static constexpr int kThreads = 256;
  static constexpr int kWidth = 16;
  static constexpr int kHeight = 8;
  LayerArg layer;
};

// Weights are f16: [64 outputs][chunk][tap][input group][row][8 inputs]. In each 16 rows, the even
// outputs come before the odd ones, so that a thread ends up with two neighbours.
struct TensorArgs {
  static constexpr int kThreads = 128;
  static constexpr int kWidth = 8;
  static constexpr int kHeight = 16;
  static constexpr int kPointwiseCells = 64;
  LayerArg layer;
};

constexpr int kChunkWeightBytes = kTaps * kChunk * kChunk * 2;

// The same weights. A block stays for many tiles, which its teams of 128 threads take in turn.
template <int Height, int Teams>
struct HopperArgs {
  static constexpr int kThreads = 128 * Teams;
  static constexpr int kHeight = Height;
  static constexpr int kTeams = Teams;
  // Beside the weights.
  static constexpr int kTeamBytes =
      (kGroupsPerChunk * 16 * (10 * (Height + 2) + 2) + 4 * 12 * (Height + 4) + 127) / 128 * 128;
  LayerArg layer;
  int batch;
};

// Copies the 3x3 features around each tap of each point into one cell of a 1x1 layer's inputs.
struct GatherArgs {
  static constexpr int kThreads = 256;
  ArrayArg<const u8> features;
  int width;
  int height;
  int group_bytes;
  TapPlan taps;
  PointsArg points;
  int cells;
  ArrayArg<u8> out;
};

}  // namespace keenpoint::gpu
