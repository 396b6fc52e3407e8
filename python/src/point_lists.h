// Runs a detector and hands its points to Python.
#pragma once

#include <functional>

#include "session.h"

namespace keenpoint::python {

// Called by the session's work, perhaps twice.
using Detect = std::function<void(Context&, const ImageView&, const PointsOutput&)>;

struct ListForm {
  std::optional<std::int64_t> max_points;
  // For points with descriptors, the image that they lie in: matchers want its size.
  std::optional<Shape> described;
};

// A Keypoints, or a list of them for a batch.
nb::object exact_points(Session& session, const Detect& detect, const ListForm& form);

// A PaddedKeypoints.
nb::object padded_points(Session& session, const Detect& detect, const ListForm& form);

}  // namespace keenpoint::python
