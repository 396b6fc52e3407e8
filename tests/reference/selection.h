// Pyramids, and the selection that every detector ends with.
#pragma once

#include <functional>
#include <vector>

#include "reference/reference.h"

namespace keenpoint::reference {

// Ends before the first level with a side under `least_side`. `W` is as in Stages.
template <typename W>
std::vector<Grid<W>> pyramid(const Grid<W>& image, int levels, double scale, int least_side);

struct Candidate {
  int x;
  int y;
  float score;
};

// Gives a level's candidates at the detector's own threshold or, if there is one, at the fallback.
// `allowed` is what `mask` and `avoid` leave of the level.
using Find = std::function<std::vector<Candidate>(int level, std::optional<double> fallback,
                                                  const Grey& allowed)>;

struct Detector {
  std::vector<Shape> levels;
  Find find;
  int margin = 0;
  bool always_ranks = false;
  double scale = 1;
  bool gives_levels = false;
};

Keypoints select(const Detector& detector, const Selection& options, const Surroundings& around);

}  // namespace keenpoint::reference
