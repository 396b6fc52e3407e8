// ORB and the sub-pixel refinement, with their angles and steps in double precision.
#pragma once

#include <string>

#include "reference/reference.h"

namespace keenpoint::reference {

// Without angles and descriptors.
Keypoints orb_points(const Grey& image, const OrbOptions& options, const Surroundings& around = {});

double orb_angle(const Grid<std::int64_t>& level, int x, int y);

// A character for each bit: 0, 1, or ? where a turned offset is too near a half to tell.
std::string orb_bits(const Grid<std::int64_t>& level, int x, int y, double angle);

// Nothing for a point that is still wandering after 20 steps, where rounding decides its place.
std::optional<Point> refine(const Grid<float>& image, Point start, int radius);

}  // namespace keenpoint::reference
