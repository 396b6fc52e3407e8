// The arithmetic of SuperPoint's layers. A pixel is its channels, side by side and aligned.
#pragma once

#include <array>
#include <cstddef>

#include "core/workspace.h"
#include "cpu/superpoint/packed.h"

namespace keenpoint::cpu {

// The first pixel of each row of a tile's 8x8 inputs.
using Patch = std::array<const float*, kPatchSide>;
// Where each of a tile's outputs goes, in raster order: 6x6 of them, or 3x3 if the layer pools.
using Places = std::array<float*, kTileCells>;

// A few tiles of one 3x3 layer, which share each pass over its weights.
struct TileBlock {
  TileBlock(Workspace& scratch, const PackedLayer& packed_layer, int count);

  void put(int tile, const Patch& patch) const;
  // Once all tiles are in.
  void multiply() const;
  void get(int tile, const Places& places) const;

  const PackedLayer& layer;
  int tiles;
  // There is a row for each tile at each point. A point's products take the place of the inputs of
  // the point before it, so that one block of memory holds both.
  std::ptrdiff_t row_pitch;
  std::ptrdiff_t point_pitch;
  float* values;
};

// The first layer, at the 8x8 pixels in the middle of 10x10 grey ones.
void first_layer(const PackedLayer& layer, const float* grey, float* out);

// A 1x1 layer's sums, before their bias. `rows` is a multiple of kRowGroup.
void multiply_rows(const PackedLayer& layer, const float* in, int rows, float* out);

}  // namespace keenpoint::cpu
