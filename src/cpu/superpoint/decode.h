// From one image's cells to its scores and its points' descriptors.
#pragma once

#include <span>

#include "core/backend.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

void score_cells(const Team& team, const ImageView& logits, const MutableImageView& scores);

// `cells` is Cells::descriptors.
void describe_points(const Team& team, const ImageView& cells, const Model* model,
                     const TapPlan& plan, std::span<const Point> points, float* out);

}  // namespace keenpoint::cpu
