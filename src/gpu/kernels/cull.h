// The arguments of the kernels that drop keys for which their cell or level has no place.
#pragma once

#include "gpu/kernels/list_arg.h"

namespace keenpoint::gpu {

struct CullArgs {
  static constexpr int kThreads = 256;
  ListArg list;  // The keys that stay go from its first array to its second.
  CellGrid cells;
  u32 most_places;      // Of a cell or a level.
  ArrayArg<u32> bests;  // That many for each. Zeros at first.
};

}  // namespace keenpoint::gpu
