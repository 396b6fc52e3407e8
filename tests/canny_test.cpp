#include <algorithm>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

MapCall canny_with(CannyOptions options) {
  return [=](Context& context, const auto& image, const auto& out) {
    canny(context, image, out, options);
  };
}

std::ptrdiff_t edge_count(const Grey& edges) { return std::ranges::count(edges.values, 255); }

// Returns the number of edge pixels.
std::ptrdiff_t expect_reference(const Grey& image, const CannyOptions& options) {
  const Grey edges = reference::canny(image, options);
  expect_map(image, edges, canny_with(options));
  return edge_count(edges);
}

const Property kCanny("canny", [](Shape shape, Random& random) {
  const int size = random.pick({3, 3, 5, 7});
  const double unit = size == 3 ? 1 : (size == 5 ? 12 : 160);
  const CannyOptions options{
      .low = unit * any_near({-5.0, 0.0, 20.0, 50.0, 50.5, 200.0}, random),
      .high = unit * any_near({50.0, 150.0, 150.0, 400.3, 900.0, 1e12}, random),
      .size = size,
      .norm = random.pick({Norm::l1, Norm::l2})};
  const auto images = any_pictures(shape, random);
  const auto edges =
      map_batch(images, [&](const Grey& image) { return reference::canny(image, options); });
  expect_map(images, edges, random, canny_with(options));
});

TEST(Canny, MatchesTheReference) { for_each_shape(kCanny); }

TEST(Canny, MarksAStepRightUpToTheBorder) {
  const Grey step = Grey(16, 16).fill(8, 0, 16, 16, 255);
  const Grey line = Grey(16, 16).fill(7, 0, 8, 16, 255);
  expect_map(step, line, canny_with({50, 150}));
  expect_map(step, line, canny_with({.low = 1000, .high = 2000, .size = 7}));
}

TEST(Canny, FollowsAWeakEdgeThroughEveryBand) {
  Grey image = Grey(16, 4096).fill(8, 0, 16, 4096, 20);
  for (int y = 0; y < 8; ++y) image.fill(8, y, 16, y + 1, 60 - 5 * y);
  EXPECT_EQ(expect_reference(image, {50, 150}), 4096);
}

TEST(Canny, ClosesTheRingAroundASquare) {
  EXPECT_EQ(expect_reference(Grey(100, 100).fill(25, 25, 35, 35, 255), {100, 200}), 36);
}

TEST(Canny, FollowsASpiralToItsCentre) {
  Grey image = spiral(900, 700);
  EXPECT_GT(expect_reference(image, {50, 150}), 900 * 700 / 5);
  std::ranges::replace_if(image.values, [](int value) { return value > 20; }, 20);
  EXPECT_EQ(expect_reference(image, {50, 150}), 0);
}

TEST(Canny, LinksDenseTanglesFromFewSeeds) {
  const Grey image = noise(700, 500);
  EXPECT_GT(expect_reference(image, {0, 1250}), 1000);
  EXPECT_GT(expect_reference(image, {500, 1200}), 0);
}

TEST(Canny, OnlyLosesEdgesAsThresholdsRise) {
  Random random(3);
  for (int round = 0; round < 30; ++round) {
    const Grey image = any_picture(120, 80, random);
    Grey before(120, 80);
    Grey after(120, 80);
    const double low = random.between(0, 100);
    canny(default_context(), image.view(), before.out(), {low, 200});
    canny(default_context(), image.view(), after.out(), {low + random.between(0, 100), 300});
    EXPECT_TRUE(std::ranges::equal(before.values, after.values, std::greater_equal()));
  }
}

}  // namespace
}  // namespace keenpoint::test
