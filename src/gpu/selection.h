// The selection stage that every detector ends with.
#pragma once

#include "core/backend.h"
#include "gpu/destination.h"
#include "gpu/kernels/marks_arg.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

MarksArg make_marks(const Launcher& gpu, Shape shape, const SelectionPlan& plan);

// The most candidates that suppression at this radius can leave.
u32 most_peaks(Shape shape, int radius, TieRule ties);

// `scores` is u8 or f32 and is read only at the marks, of which an image has up to `most_marks`.
[[nodiscard]] Destination select(const Launcher& gpu, const MarksArg& marks,
                                 const ImageView& scores, u32 most_marks, const SelectionPlan& plan,
                                 const PointSink& sink);

}  // namespace keenpoint::gpu
