// The points that a caller passes, in whatever form it has them.
#pragma once

#include "session.h"

namespace keenpoint::python {

// The session's own, of an argument that has points for each image. cv2's become a Keypoints.
nb::object share_of_points(const Session& session, const char* name, nb::handle argument);

// Adjacent float32 pairs where the points live, in an equal share for each image of the session.
Array read_points(const Session& session, const char* name, nb::handle points);

}  // namespace keenpoint::python
