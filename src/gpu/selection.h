// The last step of the selection, which every detector ends with.
#pragma once

#include "gpu/destination.h"
#include "gpu/pyramid.h"
#include "gpu/search.h"

namespace keenpoint::gpu {

// ORB ranks its candidates by this response of the pixels, in place of their scores.
struct Rescoring {
  const Pyramid& pyramid;
  const ResponsePlan& response;
};

[[nodiscard]] Destination select(const Launcher& gpu, const SelectionPlan& plan,
                                 const PointSink& sink, Marker mark,
                                 const Rescoring* rescoring = nullptr);

}  // namespace keenpoint::gpu
