// Made-up pictures.
#pragma once

#include "support/grid.h"
#include "support/random.h"

namespace keenpoint::test {

Grey noise(int width, int height, std::uint64_t seed = 1);
Grey checkerboard(int width, int height, int square);

// One faint square spiral with a single bright spot, at its outer end. Under Canny 50/150 the whole
// of its outline hangs on that spot.
Grey spiral(int width, int height);

// Any of several kinds, among them some full of ties and some with the greatest gradients.
Grey any_picture(int width, int height, Random& random);

// Repeats a picture, mirrored at each seam, or crops it.
Grey mirror_tiled(const Grey& picture, int width, int height);

}  // namespace keenpoint::test
