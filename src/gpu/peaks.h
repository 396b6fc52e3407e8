// The list of a score map's peaks, which the corner detectors end with too.
#pragma once

#include "core/backend.h"
#include "gpu/destination.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

// A floor that only the device knows: `quality` times each image's greatest score.
struct RelativeFloor {
  ArrayArg<u32> greatest;
  float quality;
};

[[nodiscard]] Destination list_peaks(const Launcher& gpu, const ImageView& scores,
                                     const PeakPlan& plan, RelativeFloor floor,
                                     const SelectionPlan& selection, const PointSink& sink);

}  // namespace keenpoint::gpu
