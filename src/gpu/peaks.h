// The marks of a score map's peaks, which the corner detectors end with too.
#pragma once

#include "gpu/search.h"

namespace keenpoint::gpu {

Marked mark_peaks(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan,
                  RelativeFloor floor, const MarksArg& marks);

}  // namespace keenpoint::gpu
