// Work for the tests of contexts and faults.
#pragma once

#include <vector>

#include "keenpoint/keenpoint.h"
#include "support/grid.h"

namespace keenpoint::test {

// The results of one call of each kind.
struct Results {
  static constexpr int kCalls = 7;

  explicit Results(Shape shape)
      : edges(shape.width, shape.height), binary(edges), response(shape.width, shape.height) {}

  void compute(Context& context, const Grey& image, int level) {
    canny(context, image.view(), edges.out(), {level * 1.0, level * 3.0});
    threshold(context, image.view(), binary.out(), {.level = LevelMethod::otsu, .max_value = 2.5});
    corner_response(context, image.view(), response.out(), {CornerMethod::shi_tomasi});
    fast(context, image.view(), corners, {.threshold = level * 1.0});
    shi_tomasi(context, image.view(), features,
               {.selection = {.max_points = 200, .min_distance = 4}});
    orb(context, image.view(), described, {.selection = {.max_points = 50}});
    refined.resize(described.size());
    refine(context, image.view(), described.xy, refined);
  }

  friend bool operator==(const Results&, const Results&) = default;

  Grey edges;
  Grey binary;
  Grid<float> response;
  Keypoints corners;
  Keypoints features;
  Keypoints described;
  std::vector<Point> refined;
};

inline Results results_on_the_cpu(const Grey& image, int level) {
  Results results(image.shape());
  results.compute(default_context(), image, level);
  return results;
}

}  // namespace keenpoint::test
