// Sub-pixel positions. They are near the reference's, and every engine gives the same bytes.

#include <cstring>

#include "harness/any_type.h"
#include "reference/features.h"
#include "support/photos.h"

namespace keenpoint::test {
namespace {

TEST(Refine, IsNearTheReferenceOnPhotos) {
  for (const int radius : {2, 5, 11}) {
    const Grey& image = photos().front().grey;
    const Grid<float> values = convert<float>(image);
    const Keypoints corners =
        shi_tomasi(image.view(), {.selection = {.max_points = 1000 / radius, .min_distance = 5}});
    const std::vector<Point> refined = refine(image.view(), corners.xy, {radius});
    std::size_t settled = 0;
    for (std::size_t i = 0; i < refined.size(); ++i) {
      const std::optional<Point> exact = reference::refine(values, corners.xy[i], radius);
      if (!exact) continue;
      ++settled;
      EXPECT_LE(std::hypot(refined[i].x - exact->x, refined[i].y - exact->y), 0.02)
          << "radius " << radius << ", corner " << i;
    }
    EXPECT_GT(settled, refined.size() / 3);
  }
}

TEST(Refine, FindsTheCrossingOfACheckerboard) {
  const std::vector<Point> start{{38, 41}};
  for (int radius = 3; radius <= kMaxRefineRadius; ++radius) {
    const std::vector<Point> refined = refine(checkerboard(80, 80, 40).view(), start, {radius});
    EXPECT_NEAR(refined[0].x, 39.5, 0.01) << radius;
    EXPECT_NEAR(refined[0].y, 39.5, 0.01) << radius;
  }
}

TEST(Refine, LeavesAPointThatHasNoCornerOrIsOffTheImage) {
  const Grey step = Grey(40, 40).fill(20, 0, 40, 40, 255);
  const std::vector<Point> start{{5.25F, 7}, {19, 20}, {-0.1F, 3},
                                 {3, 40},    {NAN, 2}, {2, INFINITY}};
  on_every_engine([&](Context& context) {
    std::vector<Point> xy = start;
    refine(context, step.view(), xy, xy);
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(xy)), std::as_bytes(std::span(start))));
  });
}

const Property kRefine("refine", OneIn{5}, [](Shape shape, Random& random) {
  shape.channels = random.pick({1, 1, 3, 4});
  const RefineOptions options{random.pick({1, 3, 5, 5, random.between(1, 16), kMaxRefineRadius})};
  with_any_type(random, [&]<typename T>(T) {
    const Batch<T> images = any_pictures_of<T>(shape, random);
    std::vector<Point> all;
    std::vector<Point> expected;
    for (const Grid<T>& image : images) {
      std::vector<Point> own(10);
      const auto within = [&](int size) {
        return static_cast<float>(random.between(0, 4 * size - 1)) / 4;
      };
      for (Point& point : own) point = {within(shape.width), within(shape.height)};
      std::ranges::copy(own, std::back_inserter(all));
      std::ranges::copy(refine(image.view(), own, options), std::back_inserter(expected));
    }
    on_every_engine([&](Context& context) {
      const Placed in = Placed::input(context, images, random);
      const PlacedArray xy(context, all, random);
      const PlacedArray other(context, all, random);
      const PlacedArray<Point>& out = random.one_in(2) ? xy : other;
      refine(context, in.view(), xy.view(), out.view(), options);
      EXPECT_EQ(out.read(), expected);
    });
  });
});

TEST(Refine, GivesTheSameBytesOnEveryEngineUpToTheEdgesOfAnyImage) {
  Random random(1);
  for (int round = 0; round < (tests_few() ? 10 : 60) && !HasFailure(); ++round) {
    const int longest = random.pick({3, 30, 140});
    const Shape shape{random.between(1, longest), random.between(1, longest), 1,
                      random.pick({1, 2})};
    SCOPED_TRACE(testing::Message() << "round " << round);
    kRefine(shape, random);
  }
}

}  // namespace
}  // namespace keenpoint::test
