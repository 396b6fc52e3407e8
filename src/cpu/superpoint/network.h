// SuperPoint's network on one image.
#pragma once

#include "core/backend.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

// Room for a batch of the backbone's features, which have a margin of zeros.
MutableImageView take_features(Workspace& workspace, Shape cells);

void run_backbone(const Team& team, const Model& model, const ImageView& image,
                  const LumaPlan& luma, const MutableImageView& features);

constexpr u32 kNoSlot = ~0U;

// Writes each cell's outputs at its slot of `out`, which is its raster position unless `slots` has
// one for each cell. Tiles that hold only kNoSlot cost nothing.
void run_head(const Team& team, const Model& model, int head, const ImageView& features,
              const u32* slots, float* out);

}  // namespace keenpoint::cpu
