// The last step of the selection, which every detector ends with.
#pragma once

#include <span>

#include "core/point_sink.h"
#include "core/selection_plan.h"
#include "cpu/team.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

// Works in place, and returns the chosen keys in their final order. They must come level by level
// and, unless the plan ranks them, in raster order.
std::span<const rules::Key> select(const Team& team, std::span<rules::Key> keys,
                                   const SelectionPlan& plan);

// Fills the coordinates, the scores and the levels.
void write_points(const Team& team, std::span<const rules::Key> keys, std::span<const Level> levels,
                  const HostPoints& out);

}  // namespace keenpoint::cpu
