// The keywords that all detectors share.
#pragma once

#include <optional>
#include <string>

#include "session.h"
#include "words.h"

// The arguments that make a Choice with `max_points`, and then those of a Where.
#define KP_CHOICE_PARAMETERS                                                         \
  double min_distance, nb::handle mask, std::optional<int> border, nb::handle avoid, \
      std::optional<int> cell, std::optional<int> per_cell,                          \
      std::optional<double> fallback_threshold, bool padded, KP_WHERE_PARAMETERS
#define KP_CHOICE_KEYWORDS                                                                        \
  "min_distance"_a = 0.0, "mask"_a = nb::none(), "border"_a = nb::none(), "avoid"_a = nb::none(), \
  "cell"_a = nb::none(), "per_cell"_a = nb::none(), "fallback_threshold"_a = nb::none(),          \
  "padded"_a = false, KP_WHERE_KEYWORDS
#define KP_CHOICE                                                                              \
  Choice({max_points, min_distance, {}, border, {}, cell, per_cell, fallback_threshold}, mask, \
         avoid, padded, {layout, device, context})

namespace keenpoint::python {

using MaxPoints = std::optional<std::int64_t>;

struct Choice {
  Selection selection;  // Without the next two.
  nb::handle mask;
  nb::handle avoid;
  bool padded;
  Where where;
};

inline std::string with_selection(const std::string& text) {
  return text + R"(

Of equal neighbours, `ties` keeps the "last" in raster order, "all", or with "strict" none. Points
are dropped in the `border` outermost pixels, where `mask` is 0, and nearer than `min_distance` to
one of `avoid`: (N, 2) coordinates or Keypoints, and for a batch one such for each image. A square
of `cell` pixels that is left empty takes the points at the lower `fallback_threshold`. All are then
ranked by falling score, kept `min_distance` apart, and cut to the best `per_cell` of each square
and the best `max_points`.

Returns Keypoints, or a list of them for a batch. With `padded=True`, which needs `max_points`, it
returns PaddedKeypoints and a GPU never waits for the host.)";
}

}  // namespace keenpoint::python
