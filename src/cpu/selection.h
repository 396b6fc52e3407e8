// The selection stage that every detector ends with.
#pragma once

#include <span>

#include "core/backend.h"
#include "cpu/team.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

struct Selected {
  std::span<const rules::Key> keys;  // In their final order.
  u32 found;
};

// Works in place. Unless the plan ranks them, the keys must come in raster order.
Selected select(std::span<rules::Key> keys, Shape shape, const SelectionPlan& plan, Worker& worker);

void write_points(std::span<const rules::Key> keys, int width, HostPoints out);

}  // namespace keenpoint::cpu
