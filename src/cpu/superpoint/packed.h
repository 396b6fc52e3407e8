// SuperPoint's weights in the order in which the CPU reads them.
#pragma once

#include <array>

#include "keenpoint/array.h"
#include "superpoint/model.h"

namespace keenpoint::cpu {

// Winograd's F(6x6, 3x3): 64 products give 36 outputs, in place of 324.
constexpr int kTileSide = 6;
constexpr int kPatchSide = kTileSide + 2;
constexpr int kTileCells = kTileSide * kTileSide;
constexpr int kPatchPoints = kPatchSide * kPatchSide;

// A matrix is stored in panels of this many outputs, each with one row for each input.
constexpr int kPanel = 16;
// Outputs are padded with zeros to a multiple of this, and rows multiplied in groups of that.
constexpr int kOutputMultiple = 64;
constexpr int kRowGroup = 6;

struct PackedLayer {
  LayerSpec spec;
  int padded_outputs;
  // One matrix for a 1x1 layer, one for each tap of the first layer, and otherwise one for each
  // point of the transformed patch.
  Buffer matrices;
  const Layer* plain;

  [[nodiscard]] const float* matrix(int index) const {
    return matrices.address().as<float>() + index * spec.inputs * padded_outputs;
  }
};

using PackedModel = std::array<PackedLayer, kLayers.size()>;

// Made on the first call.
const PackedModel& packed(const Model& model);

}  // namespace keenpoint::cpu
