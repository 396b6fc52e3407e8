// The mask that a selection's `mask` and `avoid` make for one level of one image.
#pragma once

#include <optional>

#include "core/selection_plan.h"
#include "cpu/plane.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

// It may take the scratch memory of the team's lead.
std::optional<Plane<const u8>> level_mask(const Team& team, const SelectionPlan& plan, int image,
                                          int level);

}  // namespace keenpoint::cpu
