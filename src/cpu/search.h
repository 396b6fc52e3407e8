// Runs a detector on each level of one image, and gathers the candidates.
#pragma once

#include <span>

#include "core/selection_plan.h"
#include "cpu/candidates.h"
#include "cpu/pyramid.h"

namespace keenpoint::cpu {

using Detector = Task<const Team&, const ImageView&, Candidates&>;

// Builds the pyramid as it goes. Returns those that `found` counts, level by level.
std::span<rules::Key> search(const Team& team, const Pyramid& pyramid, const SelectionPlan& plan,
                             int image, Detector detector);

}  // namespace keenpoint::cpu
