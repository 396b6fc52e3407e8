// The marks of FAST, which ORB starts with too.
#pragma once

#include "gpu/search.h"

namespace keenpoint::gpu {

Marked mark_fast(const Launcher& gpu, const ImageView& image, const FastPlan& plan,
                 const MarksArg& marks);

}  // namespace keenpoint::gpu
