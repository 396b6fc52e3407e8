// The arguments of the kernels that turn SuperPoint's cells into scores, marks and descriptors.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
#include "gpu/kernels/points_arg.h"
#include "rules/plans.h"
#include "rules/superpoint.h"

namespace keenpoint::gpu {

// Values for each cell, with any strides.
struct CellsArg {
  PlaneArg<const u8> plane;
  s64 cell_stride;
  s64 channel_stride;
  s64 group_stride;  // From a channel to the eighth after it.
  PixelType type;
};

// A block takes a tile's cells.
struct ScoresArgs {
  static constexpr int kThreads = 256;
  CellsArg logits;
  PlaneArg<float> scores;
};

// A block takes a tile, and all that its rounds depend on: up to this many pixels around it.
constexpr int kDecodeHalo = 20;
constexpr int kMaxDecodeRadius = 6;

struct DecodeTilesArgs {
  static constexpr int kThreads = 1024;
  CellsArg logits;
  PlaneArg<float> scores;  // Written only at the marks.
  PeakPlan plan;
  MarksArg marks;
};

struct DescribeArgs {
  static constexpr int kThreads = 128;
  static constexpr int kPoints = kThreads / rules::kNormParts;
  CellsArg descriptors;
  // The cells are not a map, but the taps of one point after another. The plane has the map's size.
  int are_taps;
  TapPlan taps;
  PointsArg points;
  ArrayArg<float> out;
};

}  // namespace keenpoint::gpu
